/* fork.c: a model that was made for another core is not patched, but copied. The copy has its own
 * name for everything that the file defines, and X86.td gives it to one CPU. */
#include "fit/patch/plan.h"

#include <unistd.h>

#include "cpu/cpu.h"

#define MODEL "Model"

bool exg_check_model_is_own(const struct exg_patch_plan *plan, struct exg_error *error)
{
	const char *model = exg_td_text(plan->records.model), *name = plan->records.built_in->cpu;
	const struct exg_cpu *made_for = exg_cpu_of_model(model);

	if (exg_equal(name, plan->request->cases->items[0].row->sample.cpu))
		name = plan->measured_cpu;
	return !made_for || exg_equal(made_for->core, exg_cpu_named(name)->core) ||
	       exg_fail(error,
	                "%s only borrows %s, which was made for %s, and a patch would spoil it for "
	                "that core; give it a model of its own with --fork NAME",
	                name, model, made_for->core);
}

/* Zn5 for Znver5, LC for LionCove. */
static void abbreviate(const char *name, struct exg_buffer *out)
{
	const bool one_word = !strpbrk(name + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ");

	for (size_t i = 0; name[i]; i++)
		if (!i || !islower((unsigned char)name[i]) || (i == 1 && one_word))
			exg_buffer_putc(out, name[i]);
}

/* False when the new name is taken. */
static bool add_name(struct exg_fork *fork, const struct exg_patch_plan *plan, const char *prefix,
                     const char *old)
{
	const size_t known = fork->old_names.count, lead = strspn(old, "_");
	const size_t old_prefix = strlen(plan->prefix);
	struct exg_buffer name = {0};
	bool is_free;

	if (exg_map_add(&fork->old_names, old, strlen(old)) < known)
		return true;
	if (exg_equal(old, exg_td_text(plan->records.model)))
		exg_buffer_puts(&name, fork->model);
	else
		exg_buffer_printf(&name, "%.*s%s%s", (int)lead, old, prefix,
		                  old + lead +
		                          (strncasecmp(old + lead, plan->prefix, old_prefix)
		                                   ? 0
		                                   : old_prefix));
	is_free = !exg_td_defines(plan->records.td, name.data);
	while (exg_map_add(&fork->new_names, name.data, name.length) < known)
		exg_buffer_putc(&name, '_');
	exg_buffer_free(&name);
	return is_free;
}

static bool add_defined_names(struct exg_fork *fork, const struct exg_patch_plan *plan,
                              const char *code)
{
	bool all_free = true, defines = false;

	for (size_t length; *code; code += length ? length : 1) {
		char *word = exg_strndup(code, length = exg_syntax_word_length(code));

		if (length && defines)
			all_free &= add_name(fork, plan, fork->prefix.data, word);
		if (length || *code > ' ')
			defines = length && exg_has_word("def defm defvar class multiclass", word);
		free(word);
	}
	return all_free;
}

/* Resources are added by name too, since a foreach may paste theirs together. */
static bool choose_names(struct exg_fork *fork, const struct exg_patch_plan *plan)
{
	const struct exg_model *model = plan->records.built_in;
	bool all_free;

	exg_map_free(&fork->old_names);
	exg_map_free(&fork->new_names);
	all_free = add_defined_names(fork, plan, plan->file.code);
	for (unsigned i = 1; i < model->raw.resource_count; i++)
		all_free &= add_name(fork, plan, fork->prefix.data, model->resources[i].raw.name);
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

char *exg_fork_text(struct exg_fork *fork, const struct exg_patch_plan *plan, const char *text)
{
	const size_t banner = banner_length(text), first_line = banner ? strcspn(text, "\n") : 0;
	const char *model = exg_td_text(plan->records.model), *owner;
	const size_t stem = strlen(model) - (exg_ends_with(model, MODEL) ? strlen(MODEL) : 0);
	char *code = exg_syntax_code(text), *wrapped;
	struct exg_buffer out = {0};

	add_defined_names(fork, plan, code);
	if (banner) {
		exg_buffer_printf(&out, "//=- %s - X86 %s Scheduling ", fork->file_name,
		                  plan->request->fork);
		while (out.length + strlen("-*- tablegen -*-=//") < first_line)
			exg_buffer_putc(&out, '-');
		exg_buffer_printf(&out, "-*- tablegen -*-=//%.*s//\n", (int)(banner - first_line),
		                  text + first_line);
	}
	exg_buffer_printf(&out,
	                  "// The model of %s. It began as a copy of %s, whose comments it\n"
	                  "// keeps, as it does each resource and cost that was not measured.\n",
	                  fork->cpu, plan->file_name);
	text += banner;
	/* The heading says whose model the file holds. */
	if ((owner = memmem(text, strspn(code + banner, " \n"), model, stem))) {
		exg_buffer_printf(&out, "%.*s%s", (int)(owner - text), text, plan->request->fork);
		text = owner + stem;
	}
	exg_fork_rename(fork, text, &out);
	wrapped = exg_wrap_new_lines("", out.data);
	exg_buffer_free(&out);
	free(code);
	return wrapped;
}

/* The def of a Processor, for the fork's model; and for the names, unless that is NULL. */
static char *restate_def(const struct exg_fork *fork, const struct exg_td_value *cpu,
                         const char *def, const char *name)
{
	struct exg_td_file file = exg_td_file_of(def);
	const struct exg_extent brackets = exg_syntax_brackets(file.code, file.whole, '<');
	const struct exg_extent model =
		exg_syntax_find(file.code, brackets, exg_td_text(exg_td_field(cpu, "SchedModel")));
	struct exg_extents arguments = exg_syntax_items(file.code, brackets);
	struct exg_buffer first = {0};
	char *text;

	if (name)
		exg_buffer_printf(&first, "\"%s\"", name);
	if (name && arguments.count)
		exg_td_file_replace(&file, arguments.items[0], first.data);
	if (model.end) {
		exg_td_file_replace(&file, model, fork->model);
	} else if (arguments.count) { /* Proc<...> has no model, and ProcModel<...> one. */
		exg_buffer_clear(&first);
		exg_buffer_printf(&first, ", %s", fork->model);
		exg_td_file_insert(&file, brackets.start, MODEL);
		exg_td_file_insert(&file, arguments.items[0].end, first.data);
	}
	text = exg_td_file_edited(&file);
	free(arguments.items);
	exg_buffer_free(&first);
	exg_td_file_free(&file);
	return text;
}

/* The foreach that gives the def its name, up to the end of its body; none for a def by itself. */
static struct exg_extent loop_around(const struct exg_td_file *file, struct exg_extent def)
{
	struct exg_extent loop = {0}, found;

	if (file->code[exg_syntax_brackets(file->code, def, '<').start + 1] == '"')
		return loop;
	while ((found = exg_syntax_find(file->code, (struct exg_extent){loop.end, def.start},
	                                "foreach"))
	               .end)
		loop = found;
	found = exg_syntax_brackets(file->code, (struct exg_extent){loop.end, def.start}, '{');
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

/* Takes the CPU's names out of the loop's list, and puts them in `moved`, unless it has no others.
 */
static void leave_loop(struct exg_td_file *file, struct exg_extent loop, const char *cpu,
                       struct exg_map *moved)
{
	const struct exg_extent list = exg_syntax_brackets(file->code, loop, '[');
	struct exg_extents names = exg_syntax_items(file->code, list);
	struct exg_buffer others = {0};

	for (const struct exg_extent *name = names.items; name < names.items + names.count; name++)
		if (names_cpu(file->text + name->start, cpu))
			exg_map_add(moved, file->text + name->start + 1,
			            name->end - name->start - 2);
		else
			exg_buffer_printf(&others, "%s%.*s", others.length ? ", " : "",
			                  (int)(name->end - name->start), file->text + name->start);
	if (others.length)
		exg_td_file_replace(file, (struct exg_extent){list.start + 1, list.end - 1},
		                    others.data);
	else
		exg_map_free(moved);
	exg_buffer_free(&others);
	free(names.items);
}

/* `like` is the CPU's own Processor, or the one from which a new CPU takes its features. */
static void register_fork(struct exg_fork *fork, const struct exg_patch_plan *plan,
                          const struct exg_td_value *like)
{
	struct exg_td_file file = exg_td_file_of(plan->checkout.main_text.data);
	const struct exg_extent def =
		exg_syntax_statement(file.code, exg_td_locate(plan->records.td, like).offset);
	const struct exg_extent loop = loop_around(&file, def);
	char *old = exg_strndup(file.text + def.start, def.end - def.start), *text;
	const char *include = strstr(file.text, plan->file_name);
	struct exg_buffer line = {0};
	struct exg_map moved = {0};

	if (fork->cpu_is_new)
		exg_map_add(&moved, fork->cpu, strlen(fork->cpu));
	else if (loop.end)
		leave_loop(&file, loop, fork->cpu, &moved);
	for (size_t i = 0; i < moved.count || !i; i++) {
		text = restate_def(fork, like, old, moved.count ? moved.items[i].bytes : NULL);
		if (moved.count)
			exg_buffer_printf(&line, "%s\n", text);
		else
			exg_td_file_replace(&file, def, text);
		free(text);
	}
	exg_td_file_insert(&file, exg_td_file_next_line(&file, loop.end ? loop.end : def.end),
	                   exg_buffer_text(&line));
	exg_buffer_set(&line, "include \"%s\"\n", fork->file_name);
	if (include)
		exg_td_file_insert(&file,
		                   exg_td_file_next_line(&file, (size_t)(include - file.text)),
		                   line.data);
	text = exg_td_file_edited(&file);
	fork->main_text = exg_wrap_new_lines(file.text, text);
	free(text);
	free(old);
	exg_buffer_free(&line);
	exg_map_free(&moved);
	exg_td_file_free(&file);
}

static bool has_other_cpu(const struct exg_patch_plan *plan, const char *cpu)
{
	const struct exg_td_value *all = exg_td_records(plan->records.td, "Processor"), *other;

	for (size_t i = 0; (other = exg_td_item(all, i)); i++)
		if (exg_td_field(other, "SchedModel") == plan->records.model &&
		    !exg_equal(exg_td_text(exg_td_field(other, "Name")), cpu))
			return true;
	return false;
}

/* A name that stands for many CPUs keeps its model, and the fork's name becomes that of a new one.
 */
static const struct exg_td_value *choose_cpu(struct exg_fork *fork,
                                             const struct exg_patch_plan *plan)
{
	const char *base = plan->records.built_in->cpu;
	const char *name = *plan->measured_cpu ? plan->measured_cpu : base;
	const bool is_vague = exg_equal(name, "generic") || exg_starts_with(name, "x86-64");
	const struct exg_td_value *own;

	fork->cpu = exg_strdup(is_vague ? plan->request->fork : name);
	for (char *at = fork->cpu; *at; at++)
		*at = (char)tolower((unsigned char)*at);
	own = exg_records_cpu(&plan->records, fork->cpu);
	fork->cpu_is_new = !own;
	if (own)
		return is_vague ? NULL : own;
	return exg_records_cpu(&plan->records, base);
}

bool exg_fork_make(struct exg_fork *fork, const struct exg_patch_plan *plan,
                   struct exg_error *error)
{
	const char *name = plan->request->fork;
	const struct exg_td_value *like = choose_cpu(fork, plan);
	struct exg_buffer model = {0}, file = {0}, path = {0};
	bool is_free;

	exg_buffer_printf(&model, "%s" MODEL, name);
	exg_buffer_printf(&file, "X86Sched%s%s.td",
	                  strstr(plan->file_name, "Schedule") ? "ule" : "", name);
	exg_buffer_printf(&path, "%s/%s", plan->checkout.target_path.data, file.data);
	fork->model = model.data;
	fork->file_name = file.data;
	abbreviate(name, &fork->prefix);
	if (!(is_free = choose_names(fork, plan))) {
		exg_buffer_clear(&fork->prefix);
		exg_buffer_puts(&fork->prefix, name);
		is_free = choose_names(fork, plan);
	}
	is_free = is_free && like && access(path.data, F_OK) != 0;
	exg_buffer_free(&path);
	if (!is_free)
		return exg_fail(error,
		                "--fork %s: the checkout uses that name already; pick another",
		                name);
	if (!has_other_cpu(plan, fork->cpu))
		return exg_fail(error, "%s has %s to itself; leave out --fork", fork->cpu,
		                exg_td_text(plan->records.model));
	register_fork(fork, plan, like);
	return true;
}

void exg_fork_free(struct exg_fork *fork)
{
	exg_map_free(&fork->old_names);
	exg_map_free(&fork->new_names);
	exg_buffer_free(&fork->prefix);
	free(fork->model);
	free(fork->file_name);
	free(fork->cpu);
	free(fork->main_text);
}
