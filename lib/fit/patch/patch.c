#include "fit/patch/patch.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/warning.h"
#include "fit/patch/checkout.h"
#include "fit/patch/description.h"
#include "fit/patch/diff.h"
#include "fit/patch/in_place.h"
#include "fit/patch/overrides.h"

/* What every opcode is to cost, branch by branch. It outlives the records that it came from, since
 * two sets of them at once would double the memory. */
struct expected_costs {
	struct exg_buffer *by_opcode; /* runs of struct exg_costs */
	size_t count;
	unsigned issue_width;
};

static unsigned issue_width_of(const struct exg_records *records)
{
	return (unsigned)exg_td_number(exg_td_field(records->model, "IssueWidth"));
}

static struct expected_costs expected_costs_of(const struct exg_patch_plan *plan)
{
	struct expected_costs all = {.count = plan->records.opcodes.count,
	                             .issue_width = issue_width_of(&plan->records)};

	all.by_opcode = exg_alloc(all.count + 1, sizeof *all.by_opcode);
	for (size_t opcode = 0; opcode < all.count; opcode++) {
		struct exg_branches old = exg_branches_of(&plan->records, opcode);
		const struct exg_branches *branches =
			plan->changed[opcode].count ? &plan->changed[opcode] : &old;

		for (size_t i = 0; i < branches->count; i++)
			exg_buffer_add(&all.by_opcode[opcode], &branches->items[i].wanted,
			               sizeof(struct exg_costs));
		exg_branches_free(&old);
	}
	return all;
}

/* Skips the costs that are the same as those before, since a variant whose branches have come to
 * cost the same is written as a plain write. */
static size_t next_distinct(const struct exg_costs *run, size_t count, size_t at)
{
	while (at + 1 < count && !exg_costs_differences(&run[at], &run[at + 1]))
		at++;
	return at + 1;
}

static bool has_costs(const struct exg_records *records, size_t opcode,
                      const struct exg_buffer *expected)
{
	const struct exg_costs *run = (const void *)expected->data;
	const size_t count = expected->length / sizeof *run;
	struct exg_branches found = exg_branches_of(records, opcode);
	size_t at = 0;
	bool same = !found.count == !count;

	for (size_t i = 0; same && i < found.count; i++) {
		if (i && exg_costs_differences(&found.items[i].old, &found.items[i - 1].old))
			at = next_distinct(run, count, at);
		same = at < count && !exg_costs_differences(&found.items[i].old, &run[at]);
	}
	exg_branches_free(&found);
	return same && next_distinct(run, count, at) >= count;
}

/* Has TableGen resolve the patched text, so that an edit that misfires never reaches the user. */
static bool verify(struct exg_patch_plan *plan, const struct exg_checkout *checkout,
                   const struct exg_model *model, const struct expected_costs *expected,
                   struct exg_error *error)
{
	struct exg_records patched;
	struct exg_buffer text = {0};
	const char *wrong = NULL;
	bool read;

	exg_td_file_edited(&plan->file, plan->file.whole, &text);
	exg_records_free(&plan->records);
	read = exg_records_read(&patched,
	                        exg_checkout_parse(checkout, plan->file_name, text.data, error),
	                        model, error);
	if (read && issue_width_of(&patched) != expected->issue_width)
		wrong = "IssueWidth";
	for (size_t opcode = 0; read && !wrong && opcode < expected->count; opcode++)
		if (!has_costs(&patched, opcode, &expected->by_opcode[opcode]))
			wrong = patched.opcodes.items[opcode].name;
	if (wrong)
		exg_fail(
			error,
			"%s: the patch would not give %s the right costs, since its records have a "
			"form that exg misreads; leave the change out with --opcode or --top",
			plan->file_name, wrong);
	exg_records_free(&patched);
	exg_buffer_free(&text);
	return read && !wrong;
}

static void warn_of_omissions(const struct exg_patch_plan *plan, const char *dir)
{
	const struct exg_omission *first = plan->omissions.items;
	struct exg_buffer text = {0};

	if (!plan->omissions.count)
		return;
	exg_buffer_printf(&text, "left out %s: %s", exg_opcode_name(first->opcode->opcode),
	                  first->why);
	if (plan->omissions.count > 1)
		exg_buffer_printf(&text, "; and %zu more", plan->omissions.count - 1);
	exg_warn_at((struct exg_origin){dir, 0}, text.data);
	exg_buffer_free(&text);
}

static bool write_planned(struct exg_patch_plan *plan, const struct exg_checkout *checkout,
                          const struct exg_fit *fit, const struct exg_weights *weights, FILE *out,
                          struct exg_error *error)
{
	const struct exg_td_style style = exg_td_style_of(plan);
	struct expected_costs expected = expected_costs_of(plan);
	struct exg_buffer description = {0};
	bool sound = true;

	if (fit->issue_width != fit->model->raw.issue_width) {
		expected.issue_width = fit->issue_width;
		exg_edit_issue_width(plan, fit->issue_width);
	}
	exg_edit_agreed_writes(plan, &style);
	exg_add_overrides(plan, &style);
	exg_td_file_sort_edits(&plan->file);
	exg_describe_patch(plan, fit, weights, &description);
	warn_of_omissions(plan, checkout->dir);
	if (!plan->file.edits.count) {
		exg_warn_at((struct exg_origin){checkout->dir, 0}, "there is nothing to change");
	} else if ((sound = verify(plan, checkout, fit->model, &expected, error))) {
		fprintf(out, "%s\n", description.data);
		exg_diff_write(&plan->file, checkout->target, plan->file_name, out);
	}
	for (size_t i = 0; i < expected.count; i++)
		exg_buffer_free(&expected.by_opcode[i]);
	free(expected.by_opcode);
	exg_buffer_free(&description);
	return sound;
}

bool exg_patch_write(const struct exg_fit *fit, const char *dir, const struct exg_weights *weights,
                     FILE *out, struct exg_error *error)
{
	struct exg_patch_plan plan = {0};
	struct exg_checkout checkout;
	bool written =
		exg_checkout_open(&checkout, dir, error) &&
		exg_records_read(&plan.records, exg_checkout_parse(&checkout, NULL, NULL, error),
	                         fit->model, error) &&
		exg_patch_plan_make(&plan, fit, error) &&
		write_planned(&plan, &checkout, fit, weights, out, error);

	exg_patch_plan_free(&plan);
	exg_checkout_close(&checkout);
	return written;
}
