#include "run/resume.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/text.h"
#include "table/table.h"

static const struct exg_buffer *key_of(struct exg_resume *resume, const struct exg_row *row)
{
	static const exg_column identity[] = {EXG_COL_OPCODE, EXG_COL_NAME, EXG_COL_MODE,
	                                      EXG_COL_CONFIG};

	exg_buffer_clear(&resume->key);
	for (size_t i = 0; i < EXG_COUNT(identity); i++) {
		const char *cell = exg_row_get(row, identity[i]);

		exg_buffer_add(&resume->key, cell, strlen(cell) + 1);
	}
	return &resume->key;
}

static bool add_row(struct exg_resume *resume, const struct exg_row *row, const char *cpu,
                    struct exg_error *error)
{
	if (!exg_row_has(row, EXG_COL_CPU))
		return exg_fail_at(
			error, exg_row_origin(row),
			"no cpu column; --resume takes the output of an earlier exg-run");
	exg_row_free(resume->last);
	resume->last = exg_row_copy(row);
	if (!exg_equal_nocase(exg_row_get(row, EXG_COL_CPU), cpu))
		return true;
	const struct exg_buffer *key = key_of(resume, row);
	size_t number = exg_map_add(&resume->keys, key->data, key->length);

	if (number == resume->count)
		*EXG_PUSH(resume) = 0;
	resume->items[number]++;
	return true;
}

/* The length of the file up to the end of its last whole line, and in all. */
static bool measure_file(const char *path, off_t *whole, off_t *all)
{
	FILE *file = fopen(path, "rb");

	*whole = *all = 0;
	if (!file)
		return false;
	for (int byte; (byte = getc_unlocked(file)) != EOF;) {
		++*all;
		if (byte == '\n')
			*whole = *all;
	}
	bool failed = ferror(file);

	return fclose(file) == 0 && !failed;
}

/* A kill may also fall within the very first header. */
static bool is_start_of_header(const char *path)
{
	static const char start[] = "opcode\t";
	char bytes[sizeof start - 1];
	off_t whole, all;
	FILE *file = measure_file(path, &whole, &all) && all && !whole ? fopen(path, "rb") : NULL;

	if (!file)
		return false;
	size_t length = fread(bytes, 1, sizeof bytes, file);

	fclose(file);
	return memcmp(bytes, start, length) == 0;
}

bool exg_resume_load(struct exg_resume *resume, const char *path, const char *cpu,
                     struct exg_error *error)
{
	char *const paths[] = {(char *)path};
	struct exg_table_reader *reader = exg_table_open(1, paths);
	struct exg_row *row;
	enum exg_read status;

	while ((status = exg_table_read(reader, &row, error)) == EXG_READ_OK)
		if (!add_row(resume, row, cpu, error))
			break;
	resume->cut_short =
		exg_table_was_cut_short(reader) ||
		(status == EXG_READ_FAILED && !resume->last && is_start_of_header(path));
	bool loaded = status == EXG_READ_END || resume->cut_short || exg_table_was_empty(reader);

	exg_table_close(reader);
	return loaded;
}

bool exg_resume_claim(struct exg_resume *resume, const struct exg_row *row)
{
	size_t number;

	if (resume->count == 0)
		return false;
	const struct exg_buffer *key = key_of(resume, row);

	if (!exg_map_find(&resume->keys, key->data, key->length, &number) || !resume->items[number])
		return false;
	resume->items[number]--;
	return true;
}

bool exg_is_same_file(const char *path, int descriptor)
{
	struct stat named, open;

	return stat(path, &named) == 0 && fstat(descriptor, &open) == 0 && S_ISREG(open.st_mode) &&
	       named.st_dev == open.st_dev && named.st_ino == open.st_ino;
}

bool exg_resume_append(const struct exg_resume *resume, const char *path, int descriptor,
                       struct exg_error *error)
{
	off_t whole, all;
	bool ready = measure_file(path, &whole, &all);

	/* Without a row, all that the file can hold is a header, which will be written again. */
	if (ready && (!resume->last || resume->cut_short)) {
		whole = all = resume->last ? whole : 0;
		ready = ftruncate(descriptor, whole) == 0;
	}
	return (ready && lseek(descriptor, 0, SEEK_END) >= 0 &&
	        (whole == all || write(descriptor, "\n", 1) == 1)) ||
	       exg_fail(error, "%s: cannot append: %s", path, strerror(errno));
}
