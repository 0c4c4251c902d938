/* fork.c: a model that was made for another core is not patched, but copied. The copy has its own
 * name for everything that the file defines, and X86.td gives it to one CPU. */
#include "fit/patch/plan.h"

#include <unistd.h>

#include "cpu/cpu.h"

#define MODEL "Model"

bool exg_check_model_is_own(const struct exg_patch *patch, struct exg_error *error)
{
	const struct exg_cpu *made_for = exg_cpu_of_model(patch->model_name);
	const char *name = patch->records.built_in->cpu;

	if (exg_equal(name, patch->request->input->cases.items[0].row->sample.cpu))
		name = patch->measured_cpu;
	return !made_for || exg_equal(made_for->core, exg_cpu_named(name)->core) ||
	       exg_fail(error,
	                "%s only borrows %s, which was made for %s, and a patch would spoil it for "
	                "that core; give it a model of its own with --fork NAME",
	                name, patch->model_name, made_for->core);
}

/* Zn5 for Znver5, LC for LionCove. */
static const char *abbreviated(const struct exg_patch *patch, const char *name)
{
	const bool one_word = !strpbrk(name + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ");
	EXG_SCOPED(buffer) letters = {0};

	for (size_t i = 0; name[i]; i++)
		if (!i || !islower((unsigned char)name[i]) || (i == 1 && one_word))
			exg_buffer_putc(&letters, name[i]);
	return exg_pooled(patch->texts, letters.data);
}

/* False when the new name is taken. */
static bool add_name(const struct exg_patch *patch, const char *old)
{
	struct exg_fork *fork = patch->fork;
	const int lead = (int)strspn(old, "_");
	const char *name = old + lead;

	if (!exg_map_is_new(&fork->old_names, old))
		return true;
	name += exg_starts_nocase(name, patch->prefix) ? strlen(patch->prefix) : 0;
	name = exg_equal(old, patch->model_name)
	               ? fork->model
	               : exg_textf(patch, "%.*s%s%s", lead, old, fork->prefix, name);
	while (!exg_map_is_new(&fork->new_names, name))
		name = exg_textf(patch, "%s_", name);
	return !exg_td_defines(patch->records.td, name);
}

/* Resources are added by name too, since a foreach may paste theirs together. */
static bool add_defined_names(const struct exg_patch *patch, const char *code)
{
	const struct exg_model *model = patch->records.built_in;
	bool all_free = true, defines = false;

	for (size_t length; *code; code += length ? length : 1) {
		EXG_AUTOFREE char *word = exg_strndup(code, length = exg_syntax_word_length(code));

		if (length && defines)
			all_free &= add_name(patch, word);
		if (length || *code > ' ')
			defines = length && exg_has_word("def defm defvar class multiclass", word);
	}
	for (unsigned i = 1; i < model->raw.resource_count; i++)
		all_free &= add_name(patch, model->resources[i].raw.name);
	return all_free;
}

/* git am warns of a space that ends a line, and of a blank line that ends a file. */
static bool is_needless_space(const char *text)
{
	return exg_equal(text, "\n\n") || (*text == ' ' && text[strspn(text, " ")] == '\n');
}

void exg_fork_rename(const struct exg_fork *fork, const char *text, struct exg_buffer *out)
{
	for (size_t length, number; *text; text += length) {
		length = exg_syntax_word_length(text);
		if (fork && length && exg_map_find(&fork->old_names, text, length, &number))
			exg_buffer_puts(out, fork->new_names.items[number].bytes);
		else if (is_needless_space(text))
			length = 1;
		else
			exg_buffer_add(out, text, length += !length);
	}
}

/* The length of the comment that opens LLVM's files with their name and licence. */
static size_t banner_length(const char *text)
{
	const char *end = exg_starts_with(text, "//=") ? strstr(text, "\n//===") : NULL;

	return end ? (size_t)(end - text) + 1 + strcspn(end + 1, "\n") + 1 : 0;
}

char *exg_fork_text(const struct exg_patch *patch, const char *text)
{
	const size_t banner = banner_length(text), first_line = strcspn(text, "\n");
	const char *model = patch->model_name, *name = patch->request->fork, *owner;
	const size_t stem = strlen(model) - (exg_ends_with(model, MODEL) ? strlen(MODEL) : 0);
	EXG_AUTOFREE char *code = exg_syntax_code(text);
	EXG_SCOPED(buffer) out = {0};

	add_defined_names(patch, code);
	if (banner) {
		exg_buffer_printf(&out, "//=- %s - X86 %s Scheduling ", patch->fork->file_name,
		                  name);
		while (out.length + strlen("-*- tablegen -*-=//") < first_line)
			exg_buffer_putc(&out, '-');
		exg_buffer_printf(&out, "-*- tablegen -*-=//%.*s//\n", (int)(banner - first_line),
		                  text + first_line);
	}
	exg_buffer_printf(&out,
	                  "// The model of %s. It began as a copy of %s, whose comments it\n"
	                  "// keeps, as it does each resource and cost that was not measured.\n",
	                  patch->fork->cpu, patch->file_name);
	text += banner;
	/* The heading says whose model the file holds. */
	if ((owner = memmem(text, strspn(code + banner, " \n"), model, stem))) {
		exg_buffer_printf(&out, "%.*s%s", (int)(owner - text), text, name);
		text = owner + stem;
	}
	exg_fork_rename(patch->fork, text, &out);
	return exg_wrap_new_lines("", out.data);
}

/* The def of a Processor, with the fork's model and that first argument. Proc<...> has no model,
 * and ProcModel<...> has it second. */
static const char *restated(const struct exg_patch *patch, const struct exg_td_file *file,
                            struct exg_extent def, const char *name)
{
	EXG_AUTOFREE struct exg_extents arguments = exg_syntax_list(file->code, def, '<');
	const struct exg_extent *argument = arguments.items;

	if (arguments.count < 2)
		return "";
	const bool has_model = exg_ends_with(exg_text_at(patch, file->text, argument[1]), MODEL);
	const struct exg_extent class = {def.start,
	                                 exg_syntax_brackets(file->code, def, '<').start};

	return exg_textf(patch, "%s%s<%s, %s%s", exg_text_at(patch, file->text, class),
	                 has_model ? "" : MODEL,
	                 name ? name : exg_text_at(patch, file->text, argument[0]),
	                 patch->fork->model,
	                 exg_text_at(patch, file->text,
	                             (struct exg_extent){argument[has_model].end, def.end}));
}

/* The foreach that gives the def its name, up to the end of its body; none for a def by itself. */
static struct exg_extent loop_around(const char *code, struct exg_extent def)
{
	struct exg_extent loop = {0}, found;

	if (code[exg_syntax_brackets(code, def, '<').start + 1] == '"')
		return loop;
	for (struct exg_extent rest = {0, def.start};
	     (found = exg_syntax_find(code, rest, "foreach")).end; rest.start = found.end)
		loop = found;
	found = exg_syntax_brackets(code, (struct exg_extent){loop.end, def.start}, '{');
	return (struct exg_extent){loop.start, found.end ? found.end : def.end};
}

/* LLVM spells some CPUs both with - and with _. */
static bool names_cpu(const char *quoted, const char *cpu)
{
	for (quoted++; *cpu; cpu++, quoted++)
		if (*quoted != *cpu && !(strchr("-_", *quoted) && strchr("-_", *cpu)))
			return false;
	return *quoted == '"';
}

/* `like` is the CPU's own Processor, or the one from which a new CPU takes its features. A CPU
 * that shares a foreach with others leaves it, and gets a def after it. */
static void register_fork(const struct exg_patch *patch, const struct exg_td_value *like)
{
	struct exg_fork *fork = patch->fork;
	EXG_SCOPED(td_file) file = exg_td_file_of(patch->main_text);
	const struct exg_extent def =
		exg_syntax_statement(file.code, exg_td_locate(patch->records.td, like).offset);
	const struct exg_extent loop = loop_around(file.code, def);
	const struct exg_extent list = exg_syntax_brackets(file.code, loop, '[');
	const char *include = strstr(file.text, patch->file_name);
	EXG_AUTOFREE struct exg_extents names = exg_syntax_list(file.code, loop, '[');
	EXG_SCOPED(buffer) others = {0};
	EXG_SCOPED(buffer) defs = {0};

	EXG_EACH (each, &names) {
		const char *name = exg_text_at(patch, file.text, *each);

		if (names_cpu(name, fork->cpu))
			exg_buffer_printf(&defs, "%s\n", restated(patch, &file, def, name));
		else
			exg_buffer_put_item(&others, ", ", name);
	}
	if (fork->cpu_is_new)
		exg_buffer_printf(
			&defs, "%s\n",
			restated(patch, &file, def, exg_textf(patch, "\"%s\"", fork->cpu)));
	else if (others.length)
		exg_td_file_replace(&file, exg_inside(list), others.data);
	else
		exg_td_file_replace(&file, def, restated(patch, &file, def, NULL));
	if (fork->cpu_is_new || others.length)
		exg_td_file_insert(&file, exg_td_file_next_line(&file, MAX(loop.end, def.end)),
		                   exg_buffer_text(&defs));
	if (include)
		exg_td_file_insert(&file,
		                   exg_td_file_next_line(&file, (size_t)(include - file.text)),
		                   exg_textf(patch, "include \"%s\"\n", fork->file_name));

	EXG_AUTOFREE char *edited = exg_td_file_edited(&file);
	EXG_AUTOFREE char *wrapped = exg_wrap_new_lines(file.text, edited);

	fork->main_text = exg_pooled(patch->texts, wrapped);
}

/* A name that stands for many CPUs keeps its model, and the fork's name becomes that of a new one.
 * Returns the Processor that the fork's CPU is to be like, or NULL if that name is taken. */
static const struct exg_td_value *choose_cpu(const struct exg_patch *patch)
{
	const char *base = patch->records.built_in->cpu;
	const char *name = *patch->measured_cpu ? patch->measured_cpu : base;
	const bool is_vague = exg_equal(name, "generic") || exg_starts_with(name, "x86-64");
	EXG_SCOPED(buffer) cpu = {0};
	const struct exg_td_value *own;

	name = is_vague ? patch->request->fork : name;
	exg_buffer_put_cased(&cpu, name, strlen(name), tolower);
	patch->fork->cpu = exg_pooled(patch->texts, cpu.data);
	if ((own = exg_records_find(&patch->records, "Processor", cpu.data)))
		return is_vague ? NULL : own;
	patch->fork->cpu_is_new = true;
	return exg_records_find(&patch->records, "Processor", base);
}

static bool names_are_free(const struct exg_patch *patch, const char *prefix)
{
	exg_map_free(&patch->fork->old_names);
	exg_map_free(&patch->fork->new_names);
	patch->fork->prefix = prefix;
	return add_defined_names(patch, patch->file.code);
}

bool exg_fork_make(struct exg_patch *patch, struct exg_error *error)
{
	const char *name = patch->request->fork;
	const struct exg_td_value *like = choose_cpu(patch);
	struct exg_fork *fork = patch->fork;

	fork->model = exg_textf(patch, "%s" MODEL, name);
	fork->file_name = exg_textf(patch, "X86Sched%s%s.td",
	                            strstr(patch->file_name, "Schedule") ? "ule" : "", name);
	if (!like ||
	    !(names_are_free(patch, abbreviated(patch, name)) || names_are_free(patch, name)) ||
	    access(exg_textf(patch, "%s/%s", patch->target_dir, fork->file_name), F_OK) == 0)
		return exg_fail(error,
		                "--fork %s: the checkout uses that name already; pick another",
		                name);
	if (patch->cpus.count == 1 && exg_equal(patch->cpus.items->bytes, fork->cpu))
		return exg_fail(error, "%s has %s to itself; leave out --fork", fork->cpu,
		                patch->model_name);
	exg_map_free(&patch->cpus);
	exg_map_is_new(&patch->cpus, fork->cpu);
	register_fork(patch, like);
	return true;
}
