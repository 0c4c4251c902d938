/* Runs a script's pipelines in turn. What one keeps for another lies in a file in memory. */
#include "pipeline/stages.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include "table/table.h"

struct script_run {
	const struct exg_script *script;
	int *outputs; /* of each pipeline that has kept one */
	struct exg_error *error;
};

/* Writes the outputs that are kept under any of the names, in the script's order. */
static bool copy_kept(const struct script_run *run, const char *names, int to)
{
	for (size_t i = 0; i < run->script->count; i++) {
		const char *name = run->script->items[i].kept_as;
		ssize_t sent = name && exg_has_word(names, name);

		for (off_t at = 0; sent > 0;)
			sent = sendfile(to, run->outputs[i], &at, 1 << 30);
		if (sent < 0)
			return false;
	}
	return true;
}

static bool has_rows(int output)
{
	char path[32];
	struct exg_error ignored;
	bool found = false;

	snprintf(path, sizeof path, "/proc/self/fd/%d", output);

	struct exg_table_reader *reader = exg_table_open(1, &(char *){path});

	for (struct exg_row *row; !found && exg_table_read(reader, &row, &ignored) == EXG_READ_OK;)
		found = !exg_equal(exg_row_get(row, EXG_COL_STATUS), "error");
	exg_table_close(reader);
	return found;
}

static int run_pipeline(const struct script_run *run, size_t at, const sigset_t *ignored)
{
	const struct exg_pipeline *pipeline = &run->script->items[at];
	const int input = pipeline->inputs ? memfd_create("input", MFD_CLOEXEC) : STDIN_FILENO;
	int output = STDOUT_FILENO;

	if (pipeline->kept_as)
		output = run->outputs[at] = memfd_create(pipeline->kept_as, MFD_CLOEXEC);
	else if (pipeline->appends)
		output = open(pipeline->appends, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
	if (input < 0 || output < 0 ||
	    (pipeline->inputs &&
	     (!copy_kept(run, pipeline->inputs, input) || lseek(input, 0, SEEK_SET)))) {
		exg_fail(run->error, "%s: %s", pipeline->appends ? pipeline->appends : "memory",
		         strerror(errno));
		return -1;
	}

	const int status = exg_stages_run(pipeline, input, output, ignored, run->error);

	if (pipeline->inputs)
		close(input);
	return status;
}

/* The old file stays until the new one is whole. Only its owner may read that, since a recording
 * holds some of a program's data. */
static bool save(const struct script_run *run)
{
	const char *name = run->script->saved_file;
	char *target = realpath(name, NULL);
	struct exg_buffer draft = {0};

	exg_buffer_printf(&draft, "%s.XXXXXX", target ? target : name);

	const int file = mkstemp(draft.data);
	const bool saved = file >= 0 && copy_kept(run, run->script->saved_output, file) &&
	                   fsync(file) == 0 && rename(draft.data, target ? target : name) == 0;

	if (!saved) {
		exg_fail(run->error, "%s: cannot save the run: %s", name, strerror(errno));
		unlink(draft.data);
	}
	if (file >= 0)
		close(file);
	free(target);
	exg_buffer_free(&draft);
	return saved;
}

int exg_script_run(const struct exg_script *script, const sigset_t *ignored,
                   struct exg_error *error)
{
	const struct script_run run = {script, exg_alloc(script->count, sizeof(int)), error};
	bool can_save = false;
	int status = 0;

	for (size_t i = 0; i < script->count; i++) {
		const struct exg_pipeline *pipeline = &script->items[i];
		const int ended = run_pipeline(&run, i, ignored);

		status = ended ? ended : status;
		if (ended < 0 || (ended && !(pipeline->may_fail && has_rows(run.outputs[i]))))
			break;
		can_save |= script->saved_file && pipeline->kept_as &&
		            exg_equal(pipeline->kept_as, script->saved_output);
	}
	if (can_save && !save(&run))
		status = -1;
	for (size_t i = 0; status == 0 && i < script->epilogue.count; i++)
		puts(script->epilogue.items[i]);
	free(run.outputs);
	return status;
}
