#include "report/sheet.h"

#include <csv.h>
#include <string.h>

#include "base/text.h"
#include "report/fields.h"

static bool needs_quotes(const char *text)
{
	return strpbrk(text, ",;\"\t\r\n") || *text == ' ' || exg_ends_with(text, " ");
}

/* An apostrophe keeps a spreadsheet from running the text as a formula. */
void exg_csv_text(FILE *out, const char *text, bool first)
{
	struct exg_buffer guarded = {0};

	if (!first)
		putc_unlocked(',', out);
	if (!*text)
		return;
	if (strspn(text + strspn(text, " "), "=+-@\t\r\n")) {
		exg_buffer_printf(&guarded, "'%s", text);
		text = guarded.data;
	}
	if (needs_quotes(text))
		csv_fwrite(out, text, strlen(text));
	else
		fputs_unlocked(text, out);
	exg_buffer_free(&guarded);
}

static void add_cell(struct exg_sheet *sheet, const char *text)
{
	const struct exg_sheet_column *column = &sheet->columns[sheet->column];
	const bool first = sheet->column++ == 0, last = sheet->column == sheet->column_count;

	if (sheet->report->options.format == EXG_REPORT_JSON) {
		if (first)
			exg_json_open(&sheet->json, NULL, '{', true);
		if (column->is_number)
			exg_json_literal(&sheet->json, column->name, *text ? text : "null");
		else
			exg_json_text(&sheet->json, column->name, text);
		if (last)
			exg_json_close(&sheet->json, '}');
	} else {
		if (column->is_number)
			fprintf(sheet->report->out, "%s%s", first ? "" : ",", text);
		else
			exg_csv_text(sheet->report->out, text, first);
		if (last)
			putc('\n', sheet->report->out);
	}
	sheet->column %= sheet->column_count;
}

void exg_sheet_begin(struct exg_sheet *sheet)
{
	if (sheet->report->options.format != EXG_REPORT_JSON) {
		for (size_t i = 0; i < sheet->column_count; i++)
			add_cell(sheet, sheet->columns[i].name);
		return;
	}
	sheet->json.out = sheet->report->out;
	exg_json_open(&sheet->json, NULL, '{', false);
	exg_json_text(&sheet->json, "llvm", EXG_LLVM_VERSION);
	exg_json_open(&sheet->json, sheet->name, '[', false);
}

void exg_sheet_text(struct exg_sheet *sheet, const char *text)
{
	add_cell(sheet, text);
}

void exg_sheet_number(struct exg_sheet *sheet, double number, int decimals)
{
	add_cell(sheet, exg_number_text(number, decimals, &sheet->number));
}

void exg_sheet_end(struct exg_sheet *sheet)
{
	if (sheet->report->options.format == EXG_REPORT_JSON) {
		exg_json_close(&sheet->json, ']');
		exg_json_close(&sheet->json, '}');
	}
	exg_buffer_free(&sheet->number);
}
