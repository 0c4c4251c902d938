/* programs.c: what diff and git do for a patch. */
#include "fit/patch/plan.h"

#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

/* Standard input, output and error, and a second input. */
enum { FILES = 4 };

/* Appends its output. Returns its exit status, or -1 if it cannot be run. */
static int run(const char *const *command, const char *input, const char *second_input,
               struct exg_buffer *out)
{
	const char *const texts[FILES] = {input, "", "", second_input};
	posix_spawn_file_actions_t actions;
	int files[FILES], status = -1;
	bool ready = true;
	char chunk[BUFSIZ];
	ssize_t length;
	pid_t child;

	posix_spawn_file_actions_init(&actions);
	for (int i = 0; i < FILES; i++) {
		length = (ssize_t)strlen(texts[i]);
		files[i] = memfd_create("exg-fit", MFD_CLOEXEC);
		ready &= pwrite(files[i], texts[i], (size_t)length, 0) == length;
		posix_spawn_file_actions_adddup2(&actions, files[i], i);
	}
	if (ready && posix_spawnp(&child, *command, &actions, NULL, (char **)command, environ) == 0)
		waitpid(child, &status, 0);
	for (off_t at = 0; (length = pread(files[STDOUT_FILENO], chunk, sizeof chunk, at)) > 0;
	     at += length)
		exg_buffer_add(out, chunk, (size_t)length);
	for (int i = 0; i < FILES; i++)
		close(files[i]);
	posix_spawn_file_actions_destroy(&actions);
	return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

/* git apply takes paths from where it runs, and git am from the top of the repository. Under a
 * "diff --git" line, the first would skip the file in silence when it runs in llvm/. */
bool exg_add_diff(const struct exg_patch *patch, const char *name, const char *old, const char *new,
                  struct exg_buffer *out, struct exg_error *error)
{
	const char *dir = patch->request->checkout;
	const bool from_top =
		patch->llvm_dir != dir ||
		(patch->request->series && access(exg_textf(patch, "%s/.git", dir), F_OK) != 0);
	const char *path = exg_textf(patch, "%slib/Target/X86/%s", from_top ? "llvm/" : "", name);
	const char *before = old ? exg_textf(patch, "--label=a/%s", path) : "--label=/dev/null";
	const char *after = exg_textf(patch, "--label=b/%s", path);
	const char *command[] = {"diff", "-au", before, after, "-", "/dev/fd/3", NULL};

	return run(command, old ? old : "", new, out) == 1 ||
	       exg_fail(error, "diff failed or is missing; --patch needs it on the PATH");
}

const char *exg_git_author(const struct exg_patch *patch)
{
	const char *command[] = {"git", "-C", patch->request->checkout, "var", "GIT_AUTHOR_IDENT",
	                         NULL};
	EXG_SCOPED(buffer) ident = {0};

	if (run(command, "", "", &ident) != 0 || !ident.length)
		return "exg-fit <exg-fit@localhost>";
	return exg_textf(patch, "%.*s>", (int)strcspn(ident.data, ">"), ident.data);
}
