#include "table/row.h"

struct cell {
	exg_column column;
	uint32_t offset;
};

struct exg_row {
	struct cell *items;
	size_t count, capacity;
	struct exg_buffer text; /* the cells, each with its NUL, and those since replaced */
	size_t replaced_bytes;
	struct exg_origin at;
	uint16_t known_position[EXG_KNOWN_COLUMN_COUNT]; /* plus one, or 0 */
};

struct exg_row *exg_row_new(void)
{
	struct exg_row *row = exg_alloc(1, sizeof *row);

	row->at.file = "row";
	return row;
}

static void *copy_of(const void *bytes, size_t length)
{
	void *copy = exg_realloc(NULL, length, 1);

	return length ? memcpy(copy, bytes, length) : copy;
}

struct exg_row *exg_row_copy(const struct exg_row *row)
{
	struct exg_row *copy = copy_of(row, sizeof *row);

	copy->items = copy_of(row->items, row->count * sizeof *row->items);
	copy->capacity = row->count;
	copy->text.capacity = row->text.length + 1;
	copy->text.data = copy_of(exg_buffer_text(&row->text), copy->text.capacity);
	return copy;
}

void exg_row_free(struct exg_row *row)
{
	if (!row)
		return;
	free(row->items);
	exg_buffer_free(&row->text);
	free(row);
}

void exg_row_reset(struct exg_row *row, struct exg_origin at)
{
	row->count = row->replaced_bytes = 0;
	row->at = at;
	exg_buffer_clear(&row->text);
	memset(row->known_position, 0, sizeof row->known_position);
}

/* This and add_cell run for every cell of every row, and so call nothing while there is room. */
static uint32_t store(struct exg_buffer *cells, const char *text, size_t length)
{
	size_t offset = cells->length;

	if (!cells->data || offset + length + 2 > cells->capacity)
		cells->data = exg_grow(cells->data, &cells->capacity, offset + length + 2, 1);
	if (length)
		memcpy(cells->data + offset, text, length);
	memset(cells->data + offset + length, 0, 2);
	cells->length += length + 1;
	return (uint32_t)offset;
}

static void add_cell(struct exg_row *row, exg_column column, size_t offset)
{
	if (row->count == row->capacity)
		row->items =
			exg_grow(row->items, &row->capacity, row->count + 1, sizeof *row->items);
	row->items[row->count++] = (struct cell){column, (uint32_t)offset};
	if (column < EXG_KNOWN_COLUMN_COUNT)
		row->known_position[column] = (uint16_t)row->count;
}

void exg_row_append(struct exg_row *row, exg_column column, const char *text, size_t length)
{
	add_cell(row, column, store(&row->text, text, length));
}

void exg_row_join(const struct exg_row *row, char terminator, struct exg_buffer *out)
{
	size_t start = out->length;

	if (row->replaced_bytes) {
		for (size_t i = 0; i < row->count; i++) {
			exg_buffer_puts(out, exg_row_cell(row, i));
			exg_buffer_putc(out, terminator);
		}
	} else if (row->count) {
		exg_buffer_add(out, row->text.data, row->text.length);
		for (size_t i = 1; i < row->count; i++)
			out->data[start + row->items[i].offset - 1] = terminator;
		out->data[out->length - 1] = terminator;
	}
}

void exg_row_split(struct exg_row *row, const exg_column *columns, size_t count, const char *cells,
                   size_t length)
{
	exg_buffer_add(&row->text, cells, length);
	for (size_t i = 0, offset = 0; i < count; i++) {
		add_cell(row, columns[i], offset);
		offset += cells[offset] ? strlen(cells + offset) + 1 : 1;
	}
}

bool exg_row_may_hold(const struct exg_row *row, const char *characters)
{
	for (; *characters; characters++)
		if (memchr(exg_buffer_text(&row->text), *characters, row->text.length))
			return true;
	return false;
}

static struct cell *find(const struct exg_row *row, exg_column column)
{
	if (column < EXG_KNOWN_COLUMN_COUNT)
		return row->known_position[column] ? &row->items[row->known_position[column] - 1]
		                                   : NULL;
	for (size_t i = 0; i < row->count; i++)
		if (row->items[i].column == column)
			return &row->items[i];
	return NULL;
}

bool exg_row_has(const struct exg_row *row, exg_column column)
{
	return find(row, column) != NULL;
}

const char *exg_row_get(const struct exg_row *row, exg_column column)
{
	const struct cell *cell = find(row, column);

	return cell ? row->text.data + cell->offset : "";
}

bool exg_row_number(const struct exg_row *row, exg_column column, double *value)
{
	return exg_parse_double(exg_row_get(row, column), value);
}

/* Keeps a row that is changed again and again from growing. */
static void drop_replaced_text(struct exg_row *row)
{
	struct exg_buffer kept = {0};

	for (size_t i = 0; i < row->count; i++) {
		const char *text = exg_row_cell(row, i);

		row->items[i].offset = store(&kept, text, strlen(text));
	}
	exg_buffer_free(&row->text);
	row->text = kept;
	row->replaced_bytes = 0;
}

void exg_row_set(struct exg_row *row, exg_column column, const char *text)
{
	const bool is_own = (uintptr_t)text - (uintptr_t)row->text.data < row->text.length;
	EXG_AUTOFREE char *copy = is_own ? exg_strdup(text) : NULL;
	struct cell *cell = find(row, column);
	const uint32_t offset = store(&row->text, copy ? copy : text, strlen(text));

	if (!cell) {
		add_cell(row, column, offset);
		return;
	}
	row->replaced_bytes += strlen(row->text.data + cell->offset) + 1;
	cell->offset = offset;
	if (row->replaced_bytes > 256 + row->text.length / 2)
		drop_replaced_text(row);
}

void exg_row_setf(struct exg_row *row, exg_column column, const char *format, ...)
{
	EXG_SCOPED(buffer) text = {0};
	va_list args;

	va_start(args, format);
	exg_buffer_vprintf(&text, format, args);
	va_end(args);
	exg_row_set(row, column, text.data);
}

static bool has_note(const char *notes, const char *note)
{
	for (const char *at = notes; (at = strstr(at, note)); at++) {
		const char *end = at + strlen(note);

		if ((at == notes || (at - notes >= 2 && exg_starts_with(at - 2, "; "))) &&
		    (*end == '\0' || exg_starts_with(end, "; ")))
			return true;
	}
	return false;
}

void exg_row_add_note(struct exg_row *row, const char *note)
{
	const char *notes = exg_row_get(row, EXG_COL_NOTE);

	if (*note && !has_note(notes, note))
		exg_row_setf(row, EXG_COL_NOTE, "%s%s%s", notes, *notes ? "; " : "", note);
}

size_t exg_row_width(const struct exg_row *row)
{
	return row->count;
}

exg_column exg_row_column(const struct exg_row *row, size_t position)
{
	return row->items[position].column;
}

const char *exg_row_cell(const struct exg_row *row, size_t position)
{
	return row->text.data + row->items[position].offset;
}

struct exg_origin exg_row_origin(const struct exg_row *row)
{
	return row->at;
}
