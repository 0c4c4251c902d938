#include "fit/patch/plan.h"

#include <unistd.h>

char *exg_checkout_read(const char *path)
{
	FILE *file = fopen(path, "r");
	char *line = NULL, *text = NULL;
	size_t size = 0;

	if (!file)
		return NULL;
	if (getdelim(&line, &size, '\0', file) >= 0)
		text = exg_strdup(line);
	free(line);
	fclose(file);
	return text;
}

/* A part of the checkout's version, or -1. Before LLVM 19 it stood in the second file. */
static long version_part(const struct exg_patch *patch, const char *part)
{
	static const char *const files[] = {"../cmake/Modules/LLVMVersion.cmake", "CMakeLists.txt"};
	const char *setting = exg_textf(patch, "set(LLVM_VERSION_%s ", part);

	EXG_EACH_OF (file, files) {
		EXG_AUTOFREE char *cmake =
			exg_checkout_read(exg_textf(patch, "%s/%s", patch->llvm_dir, *file));
		const char *found = cmake ? strstr(cmake, setting) : NULL;

		if (found)
			return strtol(found + strlen(setting), NULL, 10);
	}
	return -1;
}

/* Opcodes and costs stay the same through the bug-fix releases of one X.Y. */
static bool check_release(struct exg_patch *patch, struct exg_error *error)
{
	const long major = version_part(patch, "MAJOR"), minor = version_part(patch, "MINOR");
	const char *release = exg_textf(patch, "%ld.%ld.", major, minor);

	if (major < 0 || minor < 0)
		return exg_fail(error,
		                "%s: cannot tell which release of LLVM this is; the checkout needs "
		                "llvm-project's cmake/Modules/LLVMVersion.cmake",
		                patch->request->checkout);
	if (exg_starts_with(EXG_LLVM_VERSION, release))
		return true;
	patch->is_newer = strverscmp(release, EXG_LLVM_VERSION) > 0;
	exg_fail(error,
	         "%s: it holds LLVM %ld.%ld, but exg was built with LLVM %s%s; build exg with that "
	         "tree's LLVM: make LLVM_CONFIG=path/to/llvm-config",
	         patch->request->checkout, major, minor, EXG_LLVM_VERSION,
	         patch->is_newer ? ", so opcodes that may differ between them are left out" : "");
	if (patch->is_newer)
		exg_warn("%s", error->text);
	return patch->is_newer;
}

bool exg_checkout_open(struct exg_patch *patch, struct exg_error *error)
{
	const char *dir = patch->request->checkout, *llvm = exg_textf(patch, "%s/llvm", dir);
	EXG_AUTOFREE char *text = NULL;

	if (access(dir, R_OK) != 0)
		return exg_fail(error, "%s: %s; --patch takes a checkout of llvm-project", dir,
		                strerror(errno));
	patch->llvm_dir = access(llvm, F_OK) == 0 ? llvm : dir;
	patch->target_dir = exg_textf(patch, "%s/lib/Target/X86", patch->llvm_dir);
	if (!(text = exg_checkout_read(exg_textf(patch, "%s/X86.td", patch->target_dir))))
		return exg_fail(error,
		                "%s: cannot read llvm/lib/Target/X86/X86.td there: %s; "
		                "--patch takes a checkout of llvm-project",
		                dir, strerror(errno));
	patch->main_text = exg_pooled(patch->texts, text);
	return check_release(patch, error);
}

/* X86.td with the text in place of the line that includes the model's file; or NULL. */
static const char *substitute(const struct exg_patch *patch, const char *text)
{
	const char *name = patch->fork ? patch->fork->file_name : patch->file_name;
	const char *main_text = patch->fork ? patch->fork->main_text : patch->main_text;
	const char *line = exg_textf(patch, "\ninclude \"%s\"", name),
		   *found = strstr(main_text, line);

	if (!found)
		return exg_equal(name, "X86.td") ? text : NULL;
	return exg_textf(patch, "%.*s\n%s\n%s", (int)(found - main_text), main_text, text,
	                 found + strlen(line));
}

struct exg_td *exg_checkout_parse(const struct exg_patch *patch, const char *patched,
                                  struct exg_error *error)
{
	const char *dirs[] = {patch->target_dir, exg_textf(patch, "%s/include", patch->llvm_dir)};
	const char *path = exg_textf(patch, "%s/X86.td", patch->target_dir);
	const char *text = patched ? substitute(patch, patched) : patch->main_text;
	struct exg_td *td = NULL;

	if (!text)
		exg_fail(error, "%s does not itself include the model's file, %s", path,
		         patch->file_name);
	else if (!(td = exg_td_parse(patched ? "patched X86.td" : path, text, dirs,
	                             EXG_COUNT(dirs))))
		exg_fail(error, "%s: TableGen refuses it%s", path,
		         patched ? " once patched, which is a fault in exg; leave the change out "
		                   "with --opcode or --top"
		                 : ", as it says above; the checkout needs the whole of "
		                   "llvm/lib/Target/X86 and llvm/include");
	return td;
}
