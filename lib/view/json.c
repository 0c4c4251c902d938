/* json.c: Jansson writes the values; this file decides where the lines break. */
#include "view/json.h"

#include "view/writers.h"

/* Fewer digits than a double has, so that 0.1 is not 0.10000000000000001. */
enum { FLAGS = JSON_ENCODE_ANY | JSON_REAL_PRECISION(15) };

json_t *exg_json_string(const char *text)
{
	return json_string_nocheck(text ? exg_valid_utf8(text) : "");
}

json_t *exg_json_real(double number, int decimals)
{
	static const double largest_exact = 0x1p53;
	const double scale = pow(10, decimals);

	if (!isfinite(number))
		return json_null();
	if (fabs(number) >= largest_exact)
		return json_real(number);
	return decimals ? json_real(round(number * scale) / scale + 0.0)
	                : json_integer(llround(number));
}

static int add_bytes(const char *bytes, size_t length, void *out)
{
	exg_buffer_add(out, bytes, length);
	return 0;
}

static void add_string(struct exg_buffer *out, const char *text)
{
	json_t *string = exg_json_string(text);

	json_dump_callback(string, add_bytes, out, FLAGS);
	json_decref(string);
}

/* A view's row stands in a tree as its finished text, behind a NUL, which no other string has. */
static bool is_row(json_t *value)
{
	return json_string_length(value) && !*json_string_value(value);
}

static bool is_object(json_t *value)
{
	return json_is_object(value) || is_row(value);
}

static bool holds_objects(json_t *value)
{
	const char *key;
	json_t *member;

	json_object_foreach (value, key, member)
		if (is_object(member) || is_object(json_array_get(member, 0)))
			return true;
	return is_object(json_array_get(value, 0));
}

static void begin_line(struct exg_buffer *out, bool is_first, int depth)
{
	exg_buffer_printf(out, "%s\n%*s", is_first ? "" : ",", 2 * depth, "");
}

static void add_value(struct exg_buffer *out, json_t *value, int depth)
{
	const char *key;
	json_t *member;
	size_t count = 0;

	if (is_row(value)) {
		exg_buffer_puts(out, json_string_value(value) + 1);
		return;
	}
	if (!holds_objects(value)) {
		json_dump_callback(value, add_bytes, out, FLAGS);
		return;
	}
	exg_buffer_putc(out, json_is_array(value) ? '[' : '{');
	json_array_foreach (value, count, member) {
		begin_line(out, !count, depth + 1);
		add_value(out, member, depth + 1);
	}
	json_object_foreach (value, key, member) {
		begin_line(out, !count++, depth + 1);
		add_string(out, key);
		exg_buffer_puts(out, ": ");
		add_value(out, member, depth + 1);
	}
	begin_line(out, true, depth);
	exg_buffer_putc(out, json_is_array(value) ? ']' : '}');
}

void exg_json_write(FILE *stream, json_t *document)
{
	EXG_SCOPED(buffer) text = {0};

	add_value(&text, document, 0);
	fprintf(stream, "%s\n", text.data);
	json_decref(document);
}

static void open_list(const struct exg_json_list *list)
{
	if (list->name)
		fprintf(list->stream, "{\n  \"llvm\": \"%s\",\n  \"%s\": ", EXG_LLVM_VERSION,
		        list->name);
	putc('[', list->stream);
}

void exg_json_list_add(struct exg_json_list *list, json_t *item)
{
	const int depth = list->name ? 2 : 1;
	EXG_SCOPED(buffer) text = {0};

	if (!list->count)
		open_list(list);
	begin_line(&text, !list->count++, depth);
	add_value(&text, item, depth);
	fwrite(text.data, 1, text.length, list->stream);
	json_decref(item);
}

void exg_json_list_end(struct exg_json_list *list)
{
	if (list->count)
		fputs(list->name ? "\n  " : "\n", list->stream);
	else
		open_list(list);
	fputs(list->name ? "]\n}\n" : "]\n", list->stream);
}

/* A sweep has millions of cells, and nearly all are words that need no escape. */
static void add_cell(struct exg_buffer *out, const char *text)
{
	const char *end = text;

	while (*end >= ' ' && *end <= '~' && *end != '"' && *end != '\\')
		end++;
	if (*end) {
		add_string(out, text);
		return;
	}
	exg_buffer_putc(out, '"');
	exg_buffer_add(out, text, (size_t)(end - text));
	exg_buffer_putc(out, '"');
}

json_t *exg_json_take_row(struct exg_view *view)
{
	struct exg_buffer *out = &view->line;

	exg_buffer_clear(out);
	exg_buffer_putc(out, '\0');
	for (size_t i = 0; i < view->columns.count; i++) {
		const struct exg_view_cell *cell = exg_cell_at(view, 0, i);
		const char *text = exg_cell_text(view, cell);

		exg_buffer_puts(out, i ? ", " : "{");
		add_cell(out, view->columns.items[i].name);
		exg_buffer_puts(out, ": ");
		if (!*text && view->columns.items[i].is_number)
			exg_buffer_puts(out, "null");
		else if (*text && cell->is_number)
			exg_buffer_puts(out, text);
		else
			add_cell(out, text);
	}
	exg_buffer_putc(out, '}');
	view->cells.count = 0;
	exg_buffer_clear(&view->text);
	return json_stringn_nocheck(out->data, out->length);
}
