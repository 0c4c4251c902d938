#include "fit/patch/plan.h"

#include <unistd.h>

bool exg_checkout_read(const char *path, struct exg_buffer *text)
{
	FILE *file = fopen(path, "r");
	char chunk[BUFSIZ];
	bool whole;

	if (!file)
		return false;
	while (!feof(file) && !ferror(file))
		exg_buffer_add(text, chunk, fread(chunk, 1, sizeof chunk, file));
	whole = !ferror(file);
	fclose(file);
	return whole;
}

/* -1 when the CMake text does not set it. */
static long setting(const struct exg_buffer *cmake, const char *start)
{
	const char *found = strstr(exg_buffer_text(cmake), start);

	return found ? strtol(found + strlen(start), NULL, 10) : -1;
}

/* Opcodes and costs stay the same through the bug-fix releases of one X.Y. */
static bool check_release(struct exg_checkout *checkout, struct exg_error *error)
{
	/* Before LLVM 19 the version stood in the second. */
	static const char *const files[] = {"../cmake/Modules/LLVMVersion.cmake", "CMakeLists.txt"};
	struct exg_buffer path = {0}, cmake = {0};
	const struct exg_origin at = {checkout->dir, 0};
	char text[256], *dot;
	const long own_major = strtol(EXG_LLVM_VERSION, &dot, 10),
		   own_minor = strtol(dot + 1, NULL, 10);
	long major, minor;

	for (size_t i = 0; i < EXG_COUNT(files); i++) {
		exg_buffer_set(&path, "%s/%s", checkout->llvm_path.data, files[i]);
		exg_checkout_read(path.data, &cmake);
	}
	major = setting(&cmake, "set(LLVM_VERSION_MAJOR ");
	minor = setting(&cmake, "set(LLVM_VERSION_MINOR ");
	exg_buffer_free(&path);
	exg_buffer_free(&cmake);
	if (major < 0 || minor < 0)
		return exg_fail(error,
		                "%s: cannot tell which release of LLVM this is; the checkout needs "
		                "llvm-project's cmake/Modules/LLVMVersion.cmake",
		                checkout->dir);
	if (major == own_major && minor == own_minor)
		return true;
	checkout->is_newer = major > own_major || (major == own_major && minor > own_minor);
	snprintf(text, sizeof text,
	         "it holds LLVM %ld.%ld, but exg was built with LLVM %s%s; build exg with that "
	         "tree's LLVM: make LLVM_CONFIG=path/to/llvm-config",
	         major, minor, EXG_LLVM_VERSION,
	         checkout->is_newer ? ", so opcodes that may differ between them are left out"
	                            : "");
	if (checkout->is_newer)
		exg_warn_at(at, text);
	return checkout->is_newer || exg_fail_at(error, at, "%s", text);
}

bool exg_checkout_open(struct exg_checkout *checkout, const char *dir, struct exg_error *error)
{
	struct exg_buffer *llvm = &checkout->llvm_path;

	*checkout = (struct exg_checkout){.dir = dir, .target = "llvm/lib/Target/X86"};
	if (access(dir, R_OK) != 0)
		return exg_fail(error, "%s: %s; --patch takes a checkout of llvm-project", dir,
		                strerror(errno));
	exg_buffer_printf(llvm, "%s/llvm", dir);
	if (access(llvm->data, F_OK) != 0) {
		exg_buffer_truncate(llvm, strlen(dir));
		checkout->target += strlen("llvm/");
	}
	exg_buffer_printf(&checkout->include_path, "%s/include", llvm->data);
	exg_buffer_printf(&checkout->target_path, "%s/%s", dir, checkout->target);
	exg_buffer_printf(&checkout->main_path, "%s/X86.td", checkout->target_path.data);
	if (!exg_checkout_read(checkout->main_path.data, &checkout->main_text))
		return exg_fail(error,
		                "%s: cannot read llvm/lib/Target/X86/X86.td there: %s; "
		                "--patch takes a checkout of llvm-project",
		                dir, strerror(errno));
	return check_release(checkout, error);
}

void exg_checkout_close(struct exg_checkout *checkout)
{
	exg_buffer_free(&checkout->llvm_path);
	exg_buffer_free(&checkout->target_path);
	exg_buffer_free(&checkout->include_path);
	exg_buffer_free(&checkout->main_path);
	exg_buffer_free(&checkout->main_text);
}

/* X86.td with the text in place of the line that includes the file of that name. */
static void substitute(const char *main_text, const char *name, const char *text,
                       struct exg_buffer *out)
{
	struct exg_buffer line = {0};
	const char *found;

	exg_buffer_printf(&line, "\ninclude \"%s\"", name);
	found = strstr(main_text, line.data);
	if (exg_equal(name, "X86.td"))
		exg_buffer_puts(out, text);
	else if (found)
		exg_buffer_printf(out, "%.*s\n%s\n%s", (int)(found - main_text), main_text, text,
		                  found + line.length);
	exg_buffer_free(&line);
}

struct exg_td *exg_checkout_parse(const struct exg_checkout *checkout,
                                  const struct exg_patched_files *patched, struct exg_error *error)
{
	const char *dirs[] = {checkout->target_path.data, checkout->include_path.data};
	const char *path = checkout->main_path.data;
	struct exg_buffer text = {0};
	struct exg_td *td = NULL;

	if (patched)
		substitute(patched->main_text, patched->name, patched->text, &text);
	if (patched && !text.length)
		exg_fail(error, "%s does not itself include the model's file, %s", path,
		         patched->name);
	else if (!(td = exg_td_parse(patched ? "patched X86.td" : path,
	                             exg_buffer_text(patched ? &text : &checkout->main_text), dirs,
	                             EXG_COUNT(dirs))))
		exg_fail(error, "%s: TableGen refuses it%s", path,
		         patched ? " once patched, which is a fault in exg; leave the change out "
		                   "with --opcode or --top"
		                 : ", as it says above; the checkout needs the whole of "
		                   "llvm/lib/Target/X86 and llvm/include");
	exg_buffer_free(&text);
	return td;
}
