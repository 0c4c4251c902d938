#include <unistd.h>

#include "check.h"
#include "cli/cli.h"
#include "table/row.h"
#include "table/table.h"

#define BYTES(literal) literal, sizeof(literal) - 1
#define CLEAN "opcode\tmode\tvalue\nADD\tlatency\t1.5\nSUB\tuops\t2\n"

/* The table as exg writes it, followed by the error if there is one. Valid until the next call. */
static const char *rewritten(const char *bytes, size_t length)
{
	static char *text;
	struct exg_table_reader *in =
		exg_table_open_input(exg_input_from_memory("t", bytes, length));
	struct exg_error error;
	struct exg_row *row;
	enum exg_read result;

	free(text);

	FILE *stream = open_memstream(&text, &length);
	struct exg_table_writer *out = exg_table_writer_new(stream);

	while ((result = exg_table_read(in, &row, &error)) == EXG_READ_OK)
		exg_table_write(out, row);
	if (result == EXG_READ_FAILED)
		fputs(error.text, stream);
	fclose(stream);
	exg_table_writer_free(out);
	exg_table_close(in);
	return text;
}

static const char *rewritten_text(const char *text)
{
	return rewritten(text, strlen(text));
}

static void saved_tables_read_like_the_clean_one(void)
{
	static const char *const tables[] = {
		CLEAN,
		"\xef\xbb\xbfopcode\tmode\tvalue\r\nADD\tlatency\t1.5\r\nSUB\tuops\t2",
		"opcode\tmode\tvalue\rADD\tlatency\t1.5\rSUB\tuops\t2\r",
		"\nRun of Monday, second try\ncpu\tznver3\n\n OPCODE \tMode\tVALUE\n\n ADD\t "
		"LATENCY \t1.5\xc2\xa0\n\t\t\n# fine\nSUB\tUops\t2\n\n",
		"opcode\tmode\tvalue\nADD\tlatency\t1.5\n\xef\xbb\xbfSecond "
		"file\nopcode;mode;value\nSUB;uops;2\n",
		"opcode,mode,value\nADD,latency,1.5\nopcode\tmode\tvalue\nSUB\tuops\t2\n",
		"Title,,,\n,,,\nopcode,mode,value,\nADD,latency,\"1,5\",\n\"SUB\" , uops,2,\n",
		"sep=;\n\"opcode\";\"mode\";\"value\"\n\"ADD\";\"latency\";1,5\nSUB;uops;2",
		"\"opcode\"\t\"mode\"\t\"value\"\n\"ADD\"\t\"latency\"\t1,"
		"5\n\"SUB\"\t\"uops\"\t2\n",
		"Opcode Name,mode,value\nADD,latency,1.5\nSUB,uops,2\n",
		"opcode,mode,value\nIntegers,,\nADD,latency,1.5\nSUB,uops,2\nTotal,,3.5\n",
		"opcode;mode;value\nADD;latency;1,5\n;Average:;1,5\nRun of "
		"Monday;;\nopcode;mode;value\nSUB;uops;2\n",
	};

	for (size_t i = 0; i < EXG_COUNT(tables); i++)
		CHECK_TEXT(rewritten_text(tables[i]), CLEAN);
}

static void utf16_reads_with_or_without_its_mark(void)
{
	for (int form = 0; form < 4; form++) {
		bool big = form & 1, marked = form & 2;
		struct exg_buffer file = {0};

		if (marked)
			exg_buffer_puts(&file, big ? "\xfe\xff" : "\xff\xfe");
		for (const char *at = CLEAN; *at; at++) {
			if (*at == '\n')
				exg_buffer_add(&file, big ? "\0\r" : "\r\0", 2);
			exg_buffer_add(&file, (char[]){big ? '\0' : *at, big ? *at : '\0'}, 2);
		}
		CHECK_TEXT(rewritten(file.data, file.length), CLEAN);
		exg_buffer_free(&file);
	}
	CHECK_TEXT(rewritten(BYTES("\xff\xfe"
	                           "a\0s\0m\0\n\0\xff\xfe\xb5\0\x3d\xd8\x00\xde\n\0\x3d\xd8\n\0")),
	           "asm\n\u00b5\U0001f600\nt:3: the file begins as UTF-16, but this line is not; "
	           "save it as UTF-8");
}

static void text_stays_as_it_was(void)
{
	static const char *const cases[][2] = {
		{"asm\tx\na\\tb\\nc\\\\n\t\"q\"\n", "asm\tx\na\\tb\\nc\\\\n\t\"q\"\n"},
		{"asm\tx\nC:\\dir\t1,5\n", "asm\tx\nC:\\\\dir\t1,5\n"},
		{"asm\n\xb5op \x80 \xc2\xb5\n", "asm\n\xb5op \x80 \xc2\xb5\n"},
		{"name\tvalue\n\xa3\xf3"
	         "d\xbc \u00e0\t\xa0"
	         "1.5\xa0\n",
	         "name\tvalue\n\xa3\xf3"
	         "d\xbc \u00e0\t1.5\n"},
		{"name,value\nC:\\temp\\new.s,1\n", "name\tvalue\nC:\\\\temp\\\\new.s\t1\n"},
		{"name\tfunction\tvalue\nhex\tvalue\t1\n#1\t\t2\n",
	         "name\tfunction\tvalue\nhex\tvalue\t1\n#1\t\t2\n"},
		{"opcode,value\n#A,1\n# one, two, \"three\nB,2\n", "opcode\tvalue\nB\t2\n"},
		{"Time, s;value\n1;2,5\n", "Time, s\tvalue\n1\t2.5\n"},
		{"value\n1,5\nopcode,value\nA,2\n", "value\n1.5\nopcode\tvalue\nA\t2\n"},
		{"value\t1\t2\n0\t0\t0\nvalue\t3\t4\n5\t5\t5\n",
	         "value\t1\t2\n0\t0\t0\nvalue\t3\t4\n5\t5\t5\n"},
		{"asm,x\n\"a, \"\"b\"\"\nc\",1\n", "asm\tx\na, \"b\"\\nc\t1\n"},
		{"cluster_id,opcode_name,config\nNoise,A,'=a\\n\n",
	         "cluster\topcode\tconfig\nnoise\tA\t=a\\\\n\n"},
		{"name\tstatus\tasm\nvalue\tOK\tmov opcode, value\n",
	         "name\tstatus\tasm\nvalue\tok\tmov opcode, value\n"},
		{"id\tvalue\nA\t1\nopcode\tx\nB\tC\nopcode\tx\nD\tE\n",
	         "id\tvalue\nA\t1\nopcode\tx\nB\tC\nD\tE\n"},
		{"id\tvalue\nA\t1\nopcode;7\nB;8\n", "id\tvalue\nA\t1\nopcode\t7\nB\t8\n"},
		{"id\tvalue\nA\t1\nopcode\t7\t\nB\t8\n", "id\tvalue\nA\t1\nopcode\t7\nB\t8\n"},
		{"name\tvalue\nA\t1\nopcode\tx\t\nB\tC\n", "name\tvalue\nA\t1\nopcode\tx\nB\tC\n"},
		{"name,mode,value\nsum,,1\nmy loop,,\n",
	         "name\tmode\tvalue\nsum\t\t1\nmy loop\t\t\n"},
		{"id\tvalue\nhex\t-.5\n", "id\tvalue\nhex\t-.5\n"},
		{",value\n0,1\n", "column1\tvalue\n0\t1\n"},
		{"value\tWatts\n1\t2\nwatts\tvalue\n3\t4\n",
	         "value\tWatts\n1\t2\nWatts\tvalue\n3\t4\n"},
	};

	for (size_t i = 0; i < EXG_COUNT(cases); i++)
		CHECK_TEXT(rewritten_text(cases[i][0]), cases[i][1]);
}

static void bad_tables_name_their_line_and_cause(void)
{
	static const char *const cases[][2] = {
		{"\n \n", "t: the input is empty"},
		{"opcode\tvalue\n", "t: the table has a header but no rows"},
		{"opcode\tvalue\nA\t1\nB", "A\t1\nt:3: the last line is cut short"},
		{"opcode\tvalue\nA\nB\t1\n", "t:2: this row has 1 cell, but the header has 2"},
		{"opcode\tvalue\nA\t1\t2\n", "t:2: this row has 3 cells"},
		{"opcode,value\nA,1,5\n", "decimal commas"},
		{"opcode,value\nA,\"1,000\"\n",
	         "t:2: '1,000' may have a decimal comma or a thousands"},
		{"hex\tweight\n90\t1,200\n", "t:2: '1,200' may have a decimal comma"},
		{"opcode,value\n\"A,1\nB,2\n", "t:2: a quote opens here"},
		{"opcode,value\nA\"B,1\n", "t:2: a quote stands inside a cell"},
		{"value\tVALUE\n1\t2\n", "t:1: two columns are named 'value'"},
		{"ADD\t1\nopcode\tvalue\nsub\t2\n", "t:1: this row stands above the header"},
		{"A\tlatency\t1\n# note\nopcode\tmode\tvalue\nC\tuops\t2\n",
	         "t:1: this row stands above"},
		{"Title\nA\tuops\t1\tx\nMore\nopcode,value\nC,2\n", "t:2: this row stands above"},
		{"1,5\nvalue\n2\n", "t:1: this row stands above"},
		{"c3\nhex\n90\n", "t:1: this row stands above"},
		{"A\tx\ty\nopcode\tname\tnote\nB\tx\ty\n", "t:1: this row stands above"},
		{"A\t\t1\nopcode\tname\tvalue\nB\tx\t2\n", "t:1: this row stands above"},
		{"opcode\tvalue\nA\t1\n2\nvalue\n3\n", "t:3: this row stands above"},
		{"ADD\t1\n", "t:1: the header is missing"},
		{"ADD32rr\tlatency\tok\taddl %ecx, %eax\n", "t:1: the header is missing"},
		{"addl %ecx, %eax\t1.00\n", "(sed -u 1q; grep WORD)"},
		{"opcode value\nADD 1\n", "separated by tabs"},
		{"f:\n\tcall\tvalue\n\taddl %eax, %eax\n",
	         "this is assembly; pipe it through exg-asm"},
		{"---\nmode: latency\n", "this is YAML; pipe it through exg-yaml"},
		{"hex;sizes\n4,801E+11;3\n", "t:2: hex '4,801E+11' is not the whole machine code"},
		{"hex,sizes\n480100000000,3\n", "spreadsheet"},
		{"hex\n105\n", "spreadsheet"},
	};

	for (size_t i = 0; i < EXG_COUNT(cases); i++)
		if (!strstr(rewritten_text(cases[i][0]), cases[i][1]))
			CHECK_TEXT(rewritten_text(cases[i][0]), cases[i][1]);
	CHECK(strstr(rewritten(BYTES("\x7f"
	                             "ELF\2\1\1\0\0\0")),
	             "t:1: this is binary data") != NULL);
}

static struct exg_buffer warnings;

static void keep_warning(const char *text)
{
	exg_buffer_printf(&warnings, "%.30s;", text);
}

static void doubtful_lines_get_a_warning(void)
{
	exg_on_warning(keep_warning);
	CHECK_TEXT(rewritten_text("opcode\tvalue\nA\t1"), "opcode\tvalue\nA\t1\n");
	CHECK_TEXT(rewritten_text("opcode,value\nA,1"), "opcode\tvalue\nA\t1\n");
	CHECK_TEXT(rewritten_text("Runs\t5\n" CLEAN), CLEAN);
	exg_on_warning(NULL);
	CHECK_TEXT(exg_buffer_text(&warnings),
	           "t:2: the last line has no newl;t:1: this line above the heade;");
}

static void a_file_to_resume_says_what_to_cut_and_whether_rows_may_follow(void)
{
	static const struct {
		const char *bytes;
		size_t length, rows, cut;
		const char *format;
	} cases[] = {
		{BYTES(CLEAN), 2, 0, "TSV"},
		{BYTES(CLEAN "MUL\tuops\t1"), 2, 10, "TSV"},
		{BYTES(CLEAN "\t"), 2, 1, "TSV"},
		{BYTES("opcode\tvalue\rA\t1\rB"), 1, 1, "TSV"},
		{BYTES("opc"), 0, 3, "TSV"},
		{BYTES("opcode\tna"), 0, 9, "TSV"},
		{BYTES("opcode,value\nA,1\n"), 1, 0, "CSV"},
		{BYTES("\xff\xfe"), 0, 0, "UTF-16"},
	};

	for (size_t i = 0; i < EXG_COUNT(cases); i++) {
		struct exg_table_reader *in = exg_table_open_input(
			exg_input_from_memory("t", cases[i].bytes, cases[i].length));
		struct exg_error error;
		struct exg_row *row;
		size_t rows = 0;

		exg_table_distrust_open_line(in);
		while (exg_table_read(in, &row, &error) == EXG_READ_OK)
			rows++;
		CHECK(rows == cases[i].rows && exg_table_cut_bytes(in) == cases[i].cut);
		CHECK_TEXT(exg_table_foreign_format(in) ?: "TSV", cases[i].format);
		exg_table_close(in);
	}
}

/* For each row, a letter that it shares with its repeats. */
static const char *repeats_in(const char *text)
{
	static char letters[16];
	struct exg_table_reader *in =
		exg_table_open_input(exg_input_from_memory("t", text, strlen(text)));
	struct exg_buffer key = {0};
	struct exg_map keys = {0};
	struct exg_error error;
	struct exg_row *row;
	size_t count = 0;

	for (; exg_table_read(in, &row, &error) == EXG_READ_OK; exg_buffer_clear(&key)) {
		exg_row_identity(row, &key);
		letters[count++] = (char)('a' + exg_map_add(&keys, key.data, key.length));
	}
	letters[count] = '\0';
	exg_buffer_free(&key);
	exg_map_free(&keys);
	exg_table_close(in);
	return letters;
}

static void other_code_is_another_thing_unless_it_was_generated(void)
{
	CHECK_TEXT(repeats_in("opcode,name,hex,regs\nADD,.L3,01c8,\nadd,.L3,01C8,\nADD,.L3,01c1,\n"
	                      "ADD,.L3,01c8,rax=01\nADD,.L4,01c8,\n"),
	           "aabcd");
	CHECK_TEXT(repeats_in("opcode,config,hex\nADD,x,01c8\nADD,x,01c1\nADD,y,01c8\n"), "aab");
	CHECK_TEXT(repeats_in("hex\nc3\n90\nc3\n"), "aba");
	CHECK_TEXT(repeats_in("opcode,name,code\nADD,f,0x1\nADD,f,0x2\nADD,f,0x1\n"), "aba");
}

static void any_bytes_become_valid_utf8(void)
{
	CHECK_TEXT(exg_valid_utf8("a\u00b5\u20ac\U0001f600"), "a\u00b5\u20ac\U0001f600");
	CHECK_TEXT(exg_valid_utf8("\xb5op\xe2\x82"), "\ufffdop\ufffd\ufffd");
	CHECK_TEXT(exg_valid_utf8("\xc0\xaf"), "\ufffd\ufffd");
	CHECK_TEXT(exg_valid_utf8("\xed\xa0\x80"), "\ufffd\ufffd\ufffd");
	CHECK_TEXT(exg_valid_utf8("\xf4\x90\x80\x80"), "\ufffd\ufffd\ufffd\ufffd");
}

/* Names that look like columns, numbers, comments or quotes must not cost a row. */
static void random_rows_read_back_as_written(void)
{
	static const char *const words[] = {"value", "hex",   "opcode", "dst",       "count", "#",
	                                    "\"a\"", "a,b;c", "1",      "a\\tb\\\\", "\xb5",  ""};
	static const char *const headers[] = {"name\tvalue\n", "name\tconfig\tvalue\n",
	                                      "config\tname\tvalue\n",
	                                      "name\tfunction\tnote\tvalue\n"};
	struct exg_buffer table = {0};
	unsigned seed = 1;

	for (size_t part = 0; part < 400; part++) {
		const char *header = headers[part % EXG_COUNT(headers)];

		exg_buffer_puts(&table, header);
		for (int rows = 1 + rand_r(&seed) % 5; rows--;) {
			for (const char *tab = header; (tab = strchr(tab + 1, '\t'));)
				exg_buffer_printf(&table, "%s\t",
				                  words[rand_r(&seed) % EXG_COUNT(words)]);
			exg_buffer_printf(&table, "%d\n", rand_r(&seed) % 10);
		}
	}
	CHECK(exg_equal(rewritten_text(table.data), table.data));
	exg_buffer_free(&table);
}

static void progress_has_a_time_left_only_when_the_length_is_known(void)
{
	char text[80];

	exg_progress_text(text, sizeof text, 2, 1200, 39000);
	CHECK_TEXT(text, "1200 of 40200 rows, 600/s, 1:05 left");
	exg_progress_text(text, sizeof text, 2, 1200, 0);
	CHECK_TEXT(text, "1200 rows, 600/s");
}

static void limits_are_named(void)
{
	struct exg_buffer file = {0};

	exg_buffer_puts(&file, "value");
	for (unsigned i = 0; i < EXG_MAX_COLUMNS; i++)
		exg_buffer_printf(&file, "\tc%u", i);
	CHECK_TEXT(rewritten_text(file.data), "t:1: more columns than the limit of 1024");
	exg_buffer_clear(&file);
	exg_buffer_puts(&file, "value\n");
	for (unsigned i = 0; i < 2 * EXG_MAX_COLUMNS; i++)
		exg_buffer_putc(&file, '\t');
	exg_buffer_puts(&file, "1\n");
	CHECK(exg_starts_with(rewritten_text(file.data), "t:2: this row has 1025 or more cells"));
	exg_buffer_set(&file, "value\n%*s\n", (int)EXG_MAX_LINE_BYTES + 1, "1");
	CHECK_TEXT(rewritten_text(file.data), "t:2: this line is longer than the limit of 16 MiB");
	exg_buffer_free(&file);
}

/* Whatever the sizes in which a pipe delivers the bytes, a row is ready just when it is whole. */
static void rows_are_ready_as_they_arrive(void)
{
	static const char file[] = "\xef\xbb\xbf"
				   "Title\r\nvalue\r\n\r\n1\r\n\xef\xbb\xbfvalue\r\n2\r\n";
	struct exg_buffer seen = {0};
	struct exg_error error;
	struct exg_row *row;
	char path[32];
	int ends[2];

	if (!CHECK(pipe(ends) == 0))
		return;
	snprintf(path, sizeof path, "/dev/fd/%d", ends[0]);

	struct exg_table_reader *in = exg_table_open(1, (char *[]){path});

	for (const char *at = file, *last = ""; *at; last = at++) {
		CHECK(write(ends[1], at, 1) == 1);
		if (exg_table_ready(in) && CHECK(exg_table_read(in, &row, &error) == EXG_READ_OK))
			exg_buffer_printf(&seen, "%s after %c;", exg_row_get(row, EXG_COL_VALUE),
			                  *last);
	}
	CHECK_TEXT(exg_buffer_text(&seen), "1 after 1;2 after 2;");
	close(ends[1]);
	CHECK(exg_table_read(in, &row, &error) == EXG_READ_END);
	close(ends[0]);
	exg_table_close(in);
	exg_buffer_free(&seen);
}

static void kinds_of_input_are_told_apart(void)
{
	static const struct {
		const char *text;
		enum exg_input_kind kind;
	} cases[] = {
		{" \n", EXG_INPUT_EMPTY},
		{"Timings\n\nOpcode;Value\n", EXG_INPUT_TABLE},
		{"# EXG-SNIPPET opcode=HLT mode=latency\n", EXG_INPUT_ASSEMBLY},
		{"add eax, value\n", EXG_INPUT_ASSEMBLY},
		{"# notes\nmode: uops\n", EXG_INPUT_YAML},
		{"4801c8\n", EXG_INPUT_UNKNOWN},
	};

	for (size_t i = 0; i < EXG_COUNT(cases); i++) {
		struct exg_input *input =
			exg_input_from_memory("t", cases[i].text, strlen(cases[i].text));
		struct exg_error error;
		struct exg_line line;

		CHECK(exg_input_kind(input) == cases[i].kind);
		CHECK(exg_input_line(input, &line, &error) == EXG_READ_OK && line.at.line == 1 &&
		      exg_starts_with(cases[i].text, line.text));
		exg_input_close(input);
	}
}

static void rows_keep_their_cells_through_changes_and_copies(void)
{
	struct exg_row *row = exg_row_new(), *stored = exg_row_new();
	exg_column extra = exg_column_named("Extra");
	struct exg_store store = {0};

	exg_row_set(row, extra, "kept");
	for (int i = 0; i < 1000; i++) {
		exg_row_setf(row, EXG_COL_ASM, "%0*d", i, i);
		exg_row_set(row, EXG_COL_HEX, exg_row_get(row, EXG_COL_ASM));
		CHECK_TEXT(exg_row_get(row, EXG_COL_HEX), exg_row_get(row, EXG_COL_ASM));
	}
	exg_row_add_note(row, "a page");
	exg_row_add_note(row, "page");
	exg_row_add_note(row, "a page");

	struct exg_row *copy = exg_row_copy(row);

	exg_row_free(row);
	exg_store_add(&store, copy);
	exg_store_get(&store, 0, stored);
	CHECK(exg_row_width(stored) == 4 && exg_row_column(stored, 0) == exg_column_named("EXTRA"));
	CHECK_TEXT(exg_row_get(stored, extra), "kept");
	CHECK_TEXT(exg_row_get(stored, EXG_COL_NOTE), "a page; page");
	exg_store_free(&store);
	exg_row_free(copy);
	exg_row_free(stored);
}

int main(void)
{
	RUN(saved_tables_read_like_the_clean_one);
	RUN(utf16_reads_with_or_without_its_mark);
	RUN(text_stays_as_it_was);
	RUN(bad_tables_name_their_line_and_cause);
	RUN(doubtful_lines_get_a_warning);
	RUN(a_file_to_resume_says_what_to_cut_and_whether_rows_may_follow);
	RUN(other_code_is_another_thing_unless_it_was_generated);
	RUN(any_bytes_become_valid_utf8);
	RUN(random_rows_read_back_as_written);
	RUN(progress_has_a_time_left_only_when_the_length_is_known);
	RUN(limits_are_named);
	RUN(rows_are_ready_as_they_arrive);
	RUN(kinds_of_input_are_told_apart);
	RUN(rows_keep_their_cells_through_changes_and_copies);
	return finish();
}
