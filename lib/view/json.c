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

static void write_and_free(FILE *stream, struct exg_buffer *text)
{
	fwrite(text->data, 1, text->length, stream);
	exg_buffer_free(text);
}

void exg_json_write(FILE *stream, json_t *document)
{
	struct exg_buffer text = {0};

	add_value(&text, document, 0);
	exg_buffer_putc(&text, '\n');
	write_and_free(stream, &text);
	json_decref(document);
}

static void open_list(struct exg_buffer *out, const char *name)
{
	if (name)
		exg_buffer_printf(out, "{\n  \"llvm\": \"%s\",\n  \"%s\": ", EXG_LLVM_VERSION,
		                  name);
	exg_buffer_putc(out, '[');
}

/* Returns the item's depth. */
static int begin_item(struct exg_buffer *out, const char *name, size_t count)
{
	const int depth = name ? 2 : 1;

	if (!count)
		open_list(out, name);
	begin_line(out, !count, depth);
	return depth;
}

static void close_list(struct exg_buffer *out, const char *name, size_t count)
{
	if (count)
		begin_line(out, true, name ? 1 : 0);
	else
		open_list(out, name);
	exg_buffer_puts(out, name ? "]\n}\n" : "]\n");
}

void exg_json_list_add(struct exg_json_list *list, json_t *item)
{
	struct exg_buffer text = {0};

	add_value(&text, item, begin_item(&text, list->name, list->count++));
	write_and_free(list->stream, &text);
	json_decref(item);
}

void exg_json_list_end(struct exg_json_list *list)
{
	struct exg_buffer text = {0};

	close_list(&text, list->name, list->count);
	write_and_free(list->stream, &text);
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

static void add_cells(struct exg_view *view)
{
	struct exg_buffer *out = &view->line;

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
}

void exg_add_json_row(struct exg_view *view)
{
	begin_item(&view->line, view->name, view->rows);
	add_cells(view);
}

json_t *exg_json_take_row(struct exg_view *view)
{
	exg_buffer_clear(&view->line);
	exg_buffer_putc(&view->line, '\0');
	add_cells(view);
	view->cells.count = 0;
	exg_buffer_clear(&view->text);
	return json_stringn_nocheck(view->line.data, view->line.length);
}

void exg_add_json_end(struct exg_view *view)
{
	close_list(&view->line, view->name, view->rows);
}
