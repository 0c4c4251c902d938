#include "fit/patch/description.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "model/simulate.h"

/* The width of a commit message, and how many measurements one change shows. */
enum { WIDTH = 72, MOST_ROWS = 6 };

/* Appends the text as a paragraph, and empties it. Cells of the user's table may be in it, so no
 * control character gets through. */
static void add_paragraph(struct exg_buffer *text, const char *first, const char *indent,
                          struct exg_buffer *out)
{
	size_t column = strlen(first);
	bool started = false;

	exg_buffer_puts(out, first);
	for (size_t i = 0; i < text->length; i++)
		if (iscntrl((unsigned char)text->data[i]))
			text->data[i] = ' ';
	for (const char *word = exg_buffer_text(text); *word; word += strspn(word, " ")) {
		size_t length = strcspn(word, " ");

		if (started && column + 1 + length > WIDTH) {
			exg_buffer_printf(out, "\n%s", indent);
			column = strlen(indent);
		} else if (started) {
			exg_buffer_putc(out, ' ');
			column++;
		}
		exg_buffer_add(out, word, length);
		column += length;
		word += length;
		started = true;
	}
	exg_buffer_putc(out, '\n');
	exg_buffer_free(text);
}

static void add_sharing_cpus(const struct exg_records *records, struct exg_buffer *out)
{
	const struct exg_td_value *all = exg_td_records(records->td, "Processor"), *cpu;
	struct exg_buffer names = {0}, text = {0};

	for (size_t i = 0; (cpu = exg_td_item(all, i)); i++) {
		const char *name = exg_td_text(exg_td_field(cpu, "Name"));

		if (exg_td_field(cpu, "SchedModel") != records->model ||
		    exg_equal(name, records->built_in->cpu))
			continue;
		exg_buffer_separate(&names, ", ");
		exg_buffer_puts(&names, name);
	}
	if (names.length)
		exg_buffer_printf(&text, "These CPUs share the model, and were not measured: %s.",
		                  names.data);
	else
		exg_buffer_puts(&text, "No other CPU shares the model.");
	add_paragraph(&text, "\n", "", out);
	exg_buffer_free(&names);
}

static struct exg_model *patched_model(const struct exg_patch_plan *plan, const struct exg_fit *fit)
{
	struct exg_error error;
	struct exg_model *model = exg_model_open(fit->model->cpu, &error);

	model->raw.issue_width = fit->issue_width;
	for (size_t i = 0; i < fit->changes.count; i++) {
		const struct exg_change *change = &fit->changes.items[i];

		for (size_t k = 0; k < change->opcodes.count; k++)
			if (!exg_patch_plan_omits(plan, &change->opcodes.items[k]))
				exg_model_mend(model, change->opcodes.items[k].example,
				               change->when, &change->costs);
	}
	return model;
}

/* Every this many blocks are simulated. An instruction takes the two models about 0.5 ms. */
static size_t sampling_step(const struct exg_weights *weights)
{
	const size_t most_instructions = 20000;
	size_t instructions = 0;

	for (size_t i = 0; i < weights->timed.count; i++)
		instructions += weights->timed.items[i].body.count;
	return 1 + instructions / most_instructions;
}

static void add_error_on_real_code(const struct exg_patch_plan *plan, const struct exg_fit *fit,
                                   const struct exg_weights *weights, struct exg_buffer *out)
{
	struct exg_model *patched = patched_model(plan, fit);
	struct exg_buffer text = {0};
	double before = 0, after = 0, old, new;
	size_t count = 0, step = sampling_step(weights);

	for (size_t i = 0; i < weights->timed.count; i += step) {
		const struct exg_timed_block *block = &weights->timed.items[i];

		if ((*block->cpu && !exg_equal(block->cpu, fit->model->cpu)) ||
		    exg_simulate_pass(fit->model, &block->body, &old) ||
		    exg_simulate_pass(patched, &block->body, &new))
			continue;
		before += fabs(old - block->cycles) / block->cycles;
		after += fabs(new - block->cycles) / block->cycles;
		count++;
	}
	if (count)
		exg_buffer_printf(
			&text,
			"On %zu measured block%s of real code, llvm-mca's mean error goes from "
			"%.1f%% to %.1f%%.",
			count, count == 1 ? "" : "s", 100 * before / (double)count,
			100 * after / (double)count);
	else
		exg_buffer_printf(&text,
		                  "The error on real code is not known: none of the blocks "
		                  "was measured on %s.",
		                  fit->model->cpu);
	if (count && step > 1)
		exg_buffer_printf(&text,
		                  " They are one in %zu of all; exg-report --summary --simulate "
		                  "takes the rest too.",
		                  step);
	add_paragraph(&text, "\n", "", out);
	exg_model_close(patched);
}

static void add_row(const struct exg_case *measured, struct exg_buffer *out)
{
	const struct exg_judged *row = measured->row;
	const struct exg_sample *sample = &row->sample;
	struct exg_buffer text = {0};

	exg_buffer_printf(&text, "%s %s%s%s: measured %s%.2f%s%s, old model %.2f, new %.2f",
	                  sample->opcode, exg_mode_name(sample->mode), *sample->label ? " " : "",
	                  sample->label, sample->upper ? "at most " : "", sample->value,
	                  *sample->ports ? " on " : "", sample->ports, row->expected.value,
	                  measured->fitted.expected);
	add_paragraph(&text, "   - ", "     ", out);
}

/* Shows the first rows that the old costs got wrong. Appends their opcodes to `shown`. */
static void add_evidence(const struct exg_patch_plan *plan, const struct exg_change *change,
                         struct exg_buffer *shown, struct exg_buffer *out)
{
	size_t rows = 0;

	for (size_t i = 0; i < change->opcodes.count; i++) {
		const struct exg_fitted_opcode *opcode = &change->opcodes.items[i];
		const size_t before = rows;

		for (size_t k = 0; k < opcode->case_count && !exg_patch_plan_omits(plan, opcode);
		     k++)
			if (exg_disagrees(opcode->cases[k]->row->verdict) && rows++ < MOST_ROWS)
				add_row(opcode->cases[k], out);
		if (before < MOST_ROWS && (rows > before || !i)) {
			exg_buffer_separate(shown, ",");
			exg_buffer_puts(shown, exg_opcode_name(opcode->opcode));
		}
	}
	if (rows > MOST_ROWS)
		exg_buffer_printf(out, "   - and %zu more\n", rows - MOST_ROWS);
}

/* Returns how many of the change's opcodes the patch has. */
static size_t count_included(const struct exg_patch_plan *plan, const struct exg_change *change)
{
	size_t count = 0;

	for (size_t i = 0; i < change->opcodes.count; i++)
		count += !exg_patch_plan_omits(plan, &change->opcodes.items[i]);
	return count;
}

static void add_change(const struct exg_patch_plan *plan, const struct exg_change *change,
                       size_t number, struct exg_buffer *out)
{
	struct exg_buffer text = {0}, shown = {0};

	exg_buffer_putc(out, '\n');
	exg_buffer_printf(&text, "%zu. %s: %s", number, change->title, change->summary);
	add_paragraph(&text, "", "   ", out);
	add_evidence(plan, change, &shown, out);
	exg_buffer_printf(out, "   exg-gen --opcode %s | exg-asm | exg-run | exg-report\n",
	                  exg_buffer_text(&shown));
	exg_buffer_free(&shown);
}

static void add_omissions(const struct exg_patch_plan *plan, struct exg_buffer *out)
{
	if (plan->omissions.count)
		exg_buffer_puts(out, "\nLeft out:\n");
	for (size_t i = 0; i < plan->omissions.count; i++)
		exg_buffer_printf(out, "   %s: %s\n",
		                  exg_opcode_name(plan->omissions.items[i].opcode->opcode),
		                  plan->omissions.items[i].why);
}

void exg_describe_patch(const struct exg_patch_plan *plan, const struct exg_fit *fit,
                        const struct exg_weights *weights, struct exg_buffer *out)
{
	struct exg_buffer text = {0};
	size_t number = 0;

	exg_buffer_printf(out, "[X86] Correct %s from measurements\n",
	                  exg_td_text(plan->records.model));
	exg_buffer_printf(&text,
	                  "This changes the costs of %zu opcode%s to what exg " EXG_VERSION
	                  " measured on %s, against LLVM " EXG_LLVM_VERSION
	                  ". Each change below ends with the command that measures it again.",
	                  plan->order.count, plan->order.count == 1 ? "" : "s", fit->model->cpu);
	if (fit->issue_width != fit->model->raw.issue_width)
		exg_buffer_printf(&text,
		                  " IssueWidth goes from %u to %u, the most uops that the core "
		                  "was measured to take in a cycle.",
		                  fit->model->raw.issue_width, fit->issue_width);
	add_paragraph(&text, "\n", "", out);
	add_sharing_cpus(&plan->records, out);
	if (weights && weights->timed.count)
		add_error_on_real_code(plan, fit, weights, out);
	for (size_t i = 0; i < fit->changes.count; i++)
		if (count_included(plan, &fit->changes.items[i]))
			add_change(plan, &fit->changes.items[i], ++number, out);
	add_omissions(plan, out);
}
