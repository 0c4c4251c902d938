#include "run/run.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "table/row.h"
#include "table/table.h"

/* A generated row's identity leaves out its bytes, which an edit changes too. */
static const struct exg_buffer *key_of(struct exg_resume *resume, const struct exg_row *row,
                                       bool with_code)
{
	uint64_t code = with_code ? exg_row_code(row) : 0;

	exg_buffer_clear(&resume->key);
	exg_row_identity(row, &resume->key);
	exg_buffer_add(&resume->key, &code, sizeof code);
	return &resume->key;
}

static bool add_row(struct exg_resume *resume, const struct exg_row *row, const char *cpu,
                    struct exg_error *error)
{
	static const exg_column measured[] = {EXG_COL_CPU, EXG_COL_STATUS, EXG_COL_VALUE};

	for (size_t i = 0; i < EXG_COUNT(measured); i++)
		if (!exg_row_has(row, measured[i]))
			return exg_fail_at(
				error, exg_row_origin(row),
				"no %s column; --resume takes the output of an earlier exg-run",
				exg_column_name(measured[i]));
	exg_row_free(resume->last);
	resume->last = exg_row_copy(row);
	if (!exg_equal_nocase(exg_row_get(row, EXG_COL_CPU), cpu) ||
	    exg_equal(exg_row_get(row, EXG_COL_STATUS), "noisy"))
		return true;
	/* A table without this column is older, and exg-gen may since have chosen other bytes. */
	const struct exg_buffer *key = key_of(resume, row, exg_row_has(row, EXG_COL_PASS_CYCLES));
	size_t number = exg_map_add(&resume->keys, key->data, key->length);

	if (number == resume->count)
		*EXG_PUSH(resume) = 0;
	resume->items[number]++;
	return true;
}

/* Whether a file without rows holds no more than a run that was interrupted at its header leaves.
 */
static bool is_bare_header(const char *path)
{
	static const char start[] = "opcode\t";
	char text[4096];
	FILE *file = fopen(path, "re");
	size_t length = file ? fread(text, 1, sizeof text - 1, file) : 0;

	if (file)
		fclose(file);
	text[length] = '\0';
	const char *newline = strchr(text, '\n');

	if (strncmp(text, start, MIN(length, sizeof start - 1)) != 0)
		return false;
	if (!newline)
		return strspn(text, "abcdefghijklmnopqrstuvwxyz_\t") == length;
	return strstr(text, "\tcpuid\t") && !strchr(newline + 1, '\n'); /* a cut row may follow */
}

bool exg_resume_load(struct exg_resume *resume, const char *path, const char *cpu,
                     struct exg_error *error)
{
	char *const paths[] = {(char *)path};
	struct exg_table_reader *reader = exg_table_open(1, paths);
	struct exg_row *row;
	enum exg_read status;

	exg_table_distrust_open_line(reader);
	while ((status = exg_table_read(reader, &row, error)) == EXG_READ_OK)
		if (!add_row(resume, row, cpu, error))
			break;
	resume->cut_short = exg_table_was_cut_short(reader);
	resume->cut_bytes = resume->cut_short ? exg_table_cut_bytes(reader) : 0;
	resume->foreign_format = exg_table_foreign_format(reader);
	bool loaded = status == EXG_READ_END || resume->cut_short || exg_table_was_empty(reader);

	exg_table_close(reader);
	if (loaded && !resume->last && !is_bare_header(path))
		return exg_fail(
			error,
			"%s is not empty, and is no table of measured rows; name another file",
			path);
	return loaded;
}

static bool claim(struct exg_resume *resume, const struct exg_buffer *key)
{
	size_t number;

	if (!exg_map_find(&resume->keys, key->data, key->length, &number) || !resume->items[number])
		return false;
	resume->items[number]--;
	return true;
}

bool exg_resume_claim(struct exg_resume *resume, const struct exg_row *row)
{
	return resume->count > 0 && (claim(resume, key_of(resume, row, true)) ||
	                             claim(resume, key_of(resume, row, false)));
}

bool exg_is_same_file(const char *path, int descriptor)
{
	struct stat named, open;

	return stat(path, &named) == 0 && fstat(descriptor, &open) == 0 && S_ISREG(open.st_mode) &&
	       named.st_dev == open.st_dev && named.st_ino == open.st_ino;
}

/* The descriptor stays open, and the lock lasts, until the process ends. */
bool exg_resume_lock(const char *path, struct exg_error *error)
{
	int file = open(path, O_WRONLY | O_CLOEXEC);

	if (file >= 0 && flock(file, LOCK_EX | LOCK_NB) == 0)
		return true;
	if (errno == EWOULDBLOCK)
		return exg_fail(
			error,
			"%s: another run is writing it; wait for that one, or name another file",
			path);
	return exg_fail(error, "%s: cannot lock it: %s", path, strerror(errno));
}

bool exg_resume_append(const struct exg_resume *resume, const char *path, int descriptor,
                       struct exg_error *error)
{
	if (resume->foreign_format)
		return exg_fail(error,
		                "%s is %s, and exg-run writes plain TSV; write to a new file", path,
		                resume->foreign_format);
	off_t size = lseek(descriptor, 0, SEEK_END);
	/* Without a row, all that the file can hold is a header, which will be written again. */
	off_t kept = resume->last ? size - (off_t)resume->cut_bytes : 0;

	return (size >= 0 && (kept == size || ftruncate(descriptor, kept) == 0) &&
	        lseek(descriptor, 0, SEEK_END) >= 0) ||
	       exg_fail(error, "%s: cannot append: %s", path, strerror(errno));
}
