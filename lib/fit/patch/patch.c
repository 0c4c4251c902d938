/* patch.c: each commit is the difference between two texts of the model's file. Every text is made
 * afresh from the checkout's, with the fit's first so many changes. */
#include "fit/patch/plan.h"

#include "cpu/cpu.h"

/* The model after the commits so far. */
struct progress {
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

static char *text_after(struct exg_patch *patch, size_t changes, unsigned width)
{
	EXG_AUTOFREE char *edited = NULL;

	exg_td_file_drop_edits(&patch->file);
	exg_take_changes(patch, changes);
	if (width != patch->request->fit->model->raw.issue_width)
		exg_edit_issue_width(patch, width);
	exg_edit_writes(patch);
	exg_add_overrides(patch);
	exg_take_out(patch);
	exg_define_added_resources(patch);
	edited = exg_td_file_edited(&patch->file);
	return patch->fork ? exg_fork_text(patch, edited)
	                   : exg_wrap_new_lines(patch->file.text, edited);
}

/* Goes on to that many changes. There is no commit if the text stays as it is. */
static bool add_commit(struct exg_patch *patch, struct progress *so_far, size_t changes,
                       unsigned width, struct exg_error *error)
{
	char *text = text_after(patch, changes, width);
	const struct exg_commit commit = {so_far->changes, changes, !so_far->text, so_far->model,
	                                  exg_patched_model(patch, width)};
	bool added = true;

	if (commit.forks || !exg_equal(text, so_far->text)) {
		struct exg_mail *mail = EXG_PUSH(&patch->mails);

		exg_write_message(patch, &commit, &mail->message);
		added = (!commit.forks ||
		         exg_add_diff(patch, "X86.td", patch->main_text, patch->fork->main_text,
		                      &mail->diff, error)) &&
		        exg_add_diff(patch, patch->fork ? patch->fork->file_name : patch->file_name,
		                     so_far->text, text, &mail->diff, error);
	}
	free(so_far->text);
	exg_model_close(so_far->model);
	*so_far = (struct progress){text, commit.after, changes};
	return added;
}

static bool add_commits(struct exg_patch *patch, struct progress *so_far, struct exg_error *error)
{
	const unsigned old = patch->request->fit->model->raw.issue_width;
	const unsigned new = patch->request->fit->issue_width;
	bool added = true;

	so_far->text = patch->fork ? NULL : exg_strdup(patch->file.text);
	so_far->model = exg_patched_model(patch, old);
	if (!patch->request->series)
		return add_commit(patch, so_far, patch->made, new, error);
	/* New records are named after all the opcodes that they will have in the end. */
	free(text_after(patch, patch->made, new));
	exg_take_changes(patch, 0);
	for (size_t changes = 0; added && changes <= patch->before_width; changes++)
		added = add_commit(patch, so_far, changes, old, error);
	for (size_t changes = patch->before_width; added && changes <= patch->made; changes++)
		added = add_commit(patch, so_far, changes, new, error);
	return added;
}

/* Arms that cost the same as the one before are passed over, since the patch merges such arms. */
static bool has_costs(const struct exg_branches *found, const struct exg_branches *expected)
{
	size_t i = 0, k = 0;

	while (i < found->count && k < expected->count &&
	       exg_same_costs(&found->items[i].old, &expected->items[k].wanted)) {
		const struct exg_costs *costs = &expected->items[k].wanted;

		while (i < found->count && exg_same_costs(&found->items[i].old, costs))
			i++;
		while (k < expected->count && exg_same_costs(&expected->items[k].wanted, costs))
			k++;
	}
	return i == found->count && k == expected->count;
}

/* Has TableGen resolve the patched text, so that an edit that misfires never reaches the user. The
 * first records go before that, as two sets would double the memory. */
static bool verify(struct exg_patch *patch, const char *text, struct exg_error *error)
{
	const struct exg_fork *fork = patch->fork;
	const struct exg_fit *fit = patch->request->fit;
	EXG_SCOPED(records) patched = {.built_in = fit->model, .fork = fork};
	const char *wrong = NULL;

	exg_td_free(patch->records.td);
	patch->records.td = NULL;
	patched.td = exg_checkout_parse(patch, text, error);
	if (!exg_records_read(&patched, fork ? fork->cpu : fit->model->cpu, error))
		return false;
	if (fork && !exg_equal(exg_td_text(patched.model), fork->model))
		wrong = fork->cpu;
	if (fit->issue_width != fit->model->raw.issue_width &&
	    exg_td_number(exg_td_field(patched.model, "IssueWidth")) != fit->issue_width)
		wrong = "IssueWidth";
	EXG_EACH (opcode, &patched.opcodes)
		if (!has_costs(&opcode->branches,
		               &exg_opcode_named(&patch->records, opcode->name)->branches))
			wrong = opcode->name;
	return !wrong ||
	       exg_fail(error,
	                "%s: the patch would not give %s the right costs, since its records have a "
	                "form that exg misreads; leave the change out with --opcode or --top",
	                patch->file_name, wrong);
}

static void warn_of_doubts(const struct exg_patch *patch)
{
	const char *dir = patch->request->checkout, *cpu = patch->records.built_in->cpu;
	const size_t omitted = patch->omissions.count;

	if (!patch->fork && *patch->measured_cpu &&
	    !exg_equal(exg_cpu_named(cpu)->core, exg_cpu_named(patch->measured_cpu)->core))
		exg_warn("%s: the rows are of %s, another core than %s; --fork NAME would leave "
		         "%s's model alone",
		         dir, patch->measured_cpu, cpu, cpu);
	if (omitted)
		exg_warn("%s: left out %s: %s%s", dir, patch->omissions.items->opcode,
		         patch->omissions.items->why,
		         omitted > 1 ? exg_textf(patch, "; and %zu more", omitted - 1) : "");
	if (!patch->mails.count)
		exg_warn("%s: there is nothing to change", dir);
}

static bool prepare(struct exg_patch *patch, struct exg_error *error)
{
	const struct exg_patch_request *request = patch->request;

	if ((request->series && !exg_series_check(request->series, error)) ||
	    !exg_checkout_open(patch, error))
		return false;
	patch->records.td = exg_checkout_parse(patch, NULL, error);
	if (!exg_records_read(&patch->records, request->fit->model->cpu, error) ||
	    !exg_plan_changes(patch, error) ||
	    !(patch->fork ? exg_fork_make(patch, error) : exg_check_model_is_own(patch, error)))
		return false;
	exg_vote_on_classes(patch);
	exg_mca_tests_read(patch);
	return true;
}

static bool write_commits(struct exg_patch *patch, const char *text, FILE *out,
                          struct exg_error *error)
{
	warn_of_doubts(patch);
	if (!patch->mails.count)
		return true;
	if (!verify(patch, text, error))
		return false;
	if (patch->request->series)
		return exg_series_write(patch, out, error);
	fprintf(out, "%s\n%s", patch->mails.items->message.data, patch->mails.items->diff.data);
	return true;
}

static void free_patch(struct exg_patch *patch)
{
	EXG_EACH (mail, &patch->mails) {
		exg_buffer_free(&mail->message);
		exg_buffer_free(&mail->diff);
	}
	free(patch->mails.items);
	free(patch->changes.items);
	free(patch->omissions.items);
	free(patch->tests.items);
	free(patch->block_cycles);
	exg_map_free(&patch->cpus);
	exg_map_free(&patch->new_records);
	exg_map_free(&patch->new_names);
	exg_td_file_free(&patch->file);
	exg_records_free(&patch->records);
}

bool exg_patch_write(const struct exg_patch_request *request, FILE *out, struct exg_error *error)
{
	EXG_SCOPED(map) texts = {0};
	struct exg_fork fork = {0};
	struct exg_patch patch = {
		.request = request,
		.texts = &texts,
		.measured_cpu = measured_cpu(&request->input->cases.items[0].row->sample),
		.records.built_in = request->fit->model,
		.fork = request->fork ? &fork : NULL,
		.block_cycles = exg_alloc(request->weights->timed.count + 1, sizeof(double))};
	struct progress so_far = {0};
	const bool written = prepare(&patch, error) && add_commits(&patch, &so_far, error) &&
	                     write_commits(&patch, so_far.text, out, error);

	free(so_far.text);
	exg_model_close(so_far.model);
	exg_map_free(&fork.old_names);
	exg_map_free(&fork.new_names);
	free_patch(&patch);
	return written;
}
