/* patch.c: each commit is the difference between two texts of the model's file. Every text is made
 * afresh from the checkout's, with the fit's first so many changes. */
#include "fit/patch/plan.h"

#include <unistd.h>

#include "cpu/cpu.h"

struct patcher {
	struct exg_patch_plan plan;
	struct exg_fork own_fork, *fork;
	struct exg_messenger messenger;
	struct exg_commit_texts commits;
	/* After the commits so far. */
	char *text; /* NULL before a fork's file is there */
	struct exg_model *model;
	size_t changes;
};

/* LLVM's name for a CPU is not always that of its core, and older rows have it uncorrected. */
static const char *measured_cpu(const struct exg_sample *sample)
{
	const struct exg_signature signature = {.vendor = exg_cpu_named(sample->cpu)->vendor,
	                                        .eax = (uint32_t)strtoul(sample->cpuid, NULL, 16)};
	const char *name = signature.eax ? exg_cpu_true_name(signature, sample->cpu) : sample->cpu;

	return name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789-_")] ? "" : name;
}

static char *text_after(struct patcher *patcher, size_t changes, unsigned width)
{
	struct exg_patch_plan *plan = &patcher->plan;
	char *edited, *text;

	exg_td_file_drop_edits(&plan->file);
	exg_take_changes(plan, changes);
	if (width != plan->request->fit->model->raw.issue_width)
		exg_edit_issue_width(plan, width);
	exg_edit_writes(plan);
	exg_add_overrides(plan);
	exg_define_added_resources(plan);
	edited = exg_td_file_edited(&plan->file);
	text = patcher->fork ? exg_fork_text(patcher->fork, plan, edited)
	                     : exg_wrap_new_lines(plan->file.text, edited);
	free(edited);
	return text;
}

static const char *file_name(const struct patcher *patcher)
{
	return patcher->fork ? patcher->fork->file_name : patcher->plan.file_name;
}

/* git apply takes paths from where it runs, and git am from the top of the repository. */
static void add_diff(const struct exg_patch_plan *plan, const char *name, const char *old,
                     const char *new, struct exg_buffer *out)
{
	struct exg_buffer path = {0};
	bool below_top;

	exg_buffer_printf(&path, "%s/.git", plan->checkout.dir);
	below_top = plan->request->series && !exg_starts_with(plan->checkout.target, "llvm/") &&
	            access(path.data, F_OK) != 0;
	exg_buffer_set(&path, "%s%s/%s", below_top ? "llvm/" : "", plan->checkout.target, name);
	exg_diff_write(path.data, old, new, out);
	exg_buffer_free(&path);
}

/* Goes on to that many changes. There is no commit if the text stays as it is. */
static void add_commit(struct patcher *patcher, size_t changes, unsigned width)
{
	const struct exg_patch_plan *plan = &patcher->plan;
	char *text = text_after(patcher, changes, width);
	const struct exg_commit commit = {patcher->changes, changes, !patcher->text, patcher->model,
	                                  exg_patched_model(plan, width)};

	if (commit.forks || !exg_equal(text, patcher->text)) {
		struct exg_buffer *out = EXG_PUSH(&patcher->commits);

		exg_write_message(&patcher->messenger, &commit, out);
		exg_buffer_putc(out, '\0');
		if (commit.forks)
			add_diff(plan, "X86.td", plan->checkout.main_text.data,
			         patcher->fork->main_text, out);
		add_diff(plan, file_name(patcher), patcher->text, text, out);
	}
	free(patcher->text);
	exg_model_close(patcher->model);
	patcher->text = text;
	patcher->model = commit.after;
	patcher->changes = changes;
}

static void add_commits(struct patcher *patcher)
{
	const struct exg_patch_request *request = patcher->plan.request;
	const struct exg_fit *fit = request->fit;
	const unsigned stock_width = fit->model->raw.issue_width;
	const size_t count = patcher->plan.made;

	patcher->text = patcher->fork ? NULL : exg_strdup(patcher->plan.file.text);
	patcher->model = exg_patched_model(&patcher->plan, stock_width);
	if (request->series) {
		/* New records are named after all the opcodes that they will have in the end. */
		free(text_after(patcher, count, fit->issue_width));
		exg_take_changes(&patcher->plan, 0);
		for (size_t changes = 0; changes <= patcher->plan.before_width; changes++)
			add_commit(patcher, changes, stock_width);
		for (size_t changes = patcher->changes; changes < count; changes++)
			add_commit(patcher, changes, fit->issue_width);
	}
	add_commit(patcher, count, fit->issue_width);
}

/* Arms that cost the same as the one before are passed over, since the patch merges such arms. */
static bool has_costs(const struct exg_rws *list, const struct exg_branches *expected)
{
	struct exg_branches found = exg_branches_of(list);
	size_t i = 0, k = 0;

	while (i < found.count && k < expected->count) {
		const struct exg_costs *costs = &expected->items[k].wanted;

		if (exg_costs_differences(&found.items[i].old, costs))
			break;
		while (i < found.count && !exg_costs_differences(&found.items[i].old, costs))
			i++;
		while (k < expected->count &&
		       !exg_costs_differences(&expected->items[k].wanted, costs))
			k++;
	}
	i = found.count - i;
	exg_branches_free(&found);
	return !i && k == expected->count;
}

/* Has TableGen resolve the patched text, so that an edit that misfires never reaches the user. The
 * first records go before that, as two sets would double the memory. */
static bool verify(struct patcher *patcher, struct exg_error *error)
{
	struct exg_patch_plan *plan = &patcher->plan;
	const struct exg_fork *fork = patcher->fork;
	const struct exg_patched_files files = {fork ? fork->main_text
	                                             : plan->checkout.main_text.data,
	                                        file_name(patcher), patcher->text};
	struct exg_records patched = {.built_in = plan->records.built_in, .fork = fork};
	const struct exg_fit *fit = plan->request->fit;
	const char *wrong = NULL;
	bool read;

	exg_td_free(plan->records.td);
	plan->records.td = NULL;
	patched.td = exg_checkout_parse(&plan->checkout, &files, error);
	read = exg_records_read(&patched, fork ? fork->cpu : fit->model->cpu, error);
	if (read && fork && !exg_equal(exg_td_text(patched.model), fork->model))
		wrong = fork->cpu;
	if (read && fit->issue_width != fit->model->raw.issue_width &&
	    exg_td_number(exg_td_field(patched.model, "IssueWidth")) != fit->issue_width)
		wrong = "IssueWidth";
	for (size_t i = 0; read && !wrong && i < patched.opcodes.count; i++)
		if (!has_costs(&patched.operands[i].list, &plan->opcodes[i].branches))
			wrong = patched.opcodes.items[i].name;
	if (wrong)
		exg_fail(
			error,
			"%s: the patch would not give %s the right costs, since its records have a "
			"form that exg misreads; leave the change out with --opcode or --top",
			files.name, wrong);
	exg_records_free(&patched);
	return read && !wrong;
}

static void warn_of_doubts(const struct patcher *patcher)
{
	const struct exg_patch_plan *plan = &patcher->plan;
	const struct exg_origin at = {plan->checkout.dir, 0};
	const struct exg_omission *first = plan->omissions.items;
	const char *cpu = plan->records.built_in->cpu;
	struct exg_buffer text = {0};

	if (!patcher->fork && *plan->measured_cpu &&
	    !exg_equal(exg_cpu_named(cpu)->core, exg_cpu_named(plan->measured_cpu)->core)) {
		exg_buffer_printf(
			&text,
			"the rows are of %s, another core than %s; --fork NAME would leave "
			"%s's model alone",
			plan->measured_cpu, cpu, cpu);
		exg_warn_at(at, text.data);
		exg_buffer_clear(&text);
	}
	if (first)
		exg_buffer_printf(&text, "left out %s: %s", first->opcode, first->why);
	if (plan->omissions.count > 1)
		exg_buffer_printf(&text, "; and %zu more", plan->omissions.count - 1);
	if (first)
		exg_warn_at(at, text.data);
	if (!patcher->commits.count)
		exg_warn_at(at, "there is nothing to change");
	exg_buffer_free(&text);
}

static bool prepare(struct patcher *patcher, struct exg_error *error)
{
	struct exg_patch_plan *plan = &patcher->plan;
	const struct exg_patch_request *request = plan->request;

	if ((request->series && !exg_series_check(request->series, error)) ||
	    !exg_checkout_open(&plan->checkout, request->checkout, error))
		return false;
	plan->measured_cpu = measured_cpu(&request->cases->items[0].row->sample);
	plan->records = (struct exg_records){.td = exg_checkout_parse(&plan->checkout, NULL, error),
	                                     .built_in = request->fit->model};
	if (!exg_records_read(&plan->records, request->fit->model->cpu, error) ||
	    !exg_patch_plan_make(plan, error))
		return false;
	if (!request->fork)
		return exg_check_model_is_own(plan, error);
	return exg_fork_make(patcher->fork = &patcher->own_fork, plan, error);
}

static bool write_commits(struct patcher *patcher, FILE *out, struct exg_error *error)
{
	const struct exg_patch_request *request = patcher->plan.request;
	const char *message;

	exg_vote_on_classes(&patcher->plan);
	patcher->messenger = exg_messenger_open(&patcher->plan, patcher->fork);
	add_commits(patcher);
	warn_of_doubts(patcher);
	if (!patcher->commits.count)
		return true;
	if (!verify(patcher, error))
		return false;
	if (request->series)
		return exg_series_write(&patcher->commits, request, out, error);
	message = patcher->commits.items[0].data;
	fprintf(out, "%s\n%s", message, message + strlen(message) + 1);
	return true;
}

bool exg_patch_write(const struct exg_patch_request *request, FILE *out, struct exg_error *error)
{
	struct patcher patcher = {.plan.request = request};
	const bool written = prepare(&patcher, error) && write_commits(&patcher, out, error);

	for (size_t i = 0; i < patcher.commits.count; i++)
		exg_buffer_free(&patcher.commits.items[i]);
	free(patcher.commits.items);
	free(patcher.text);
	exg_model_close(patcher.model);
	exg_messenger_close(&patcher.messenger);
	exg_fork_free(&patcher.own_fork);
	exg_patch_plan_free(&patcher.plan);
	return written;
}
