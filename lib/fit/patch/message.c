/* message.c: what a reviewer asks of a patch. Every value in it is read from the patched records,
 * and so is the diff's. */
#include "fit/patch/plan.h"

#include "cpu/cpu.h"

/* The width of a commit message, and how much of each kind one change shows, to fit a screen. */
enum { WIDTH = 72, MOST_EDITS = 3, MOST_ROWS = 4, MOST_NAMES = 3, MOST_TESTS = 4 };

/* Appends the text as a paragraph, and empties it. Cells of the user's table may be in it, so no
 * control character gets through. */
static void add_paragraph(struct exg_buffer *text, const char *first, const char *indent,
                          struct exg_buffer *out)
{
	size_t column = strlen(first) - (*first == '\n');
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

static void add_name(struct exg_map *names, const char *name)
{
	exg_map_add(names, name, strlen(name));
}

/* Appends "A, B and C", or "A, B and 7 more", and empties the names. */
static void add_names(struct exg_map *names, size_t most, struct exg_buffer *out)
{
	const size_t shown = names->count > most ? most - (most > 1) : names->count;

	for (size_t i = 0; i < shown; i++)
		exg_buffer_printf(out, "%s%s",
		                  !i                      ? ""
		                  : i + 1 == names->count ? " and "
		                                          : ", ",
		                  names->items[i].bytes);
	if (shown < names->count)
		exg_buffer_printf(out, " and %zu more", names->count - shown);
	exg_map_free(names);
}

struct exg_messenger exg_messenger_open(const struct exg_patch_plan *plan,
                                        const struct exg_fork *fork)
{
	const struct exg_td_value *all = exg_td_records(plan->records.td, "Processor"), *cpu;
	struct exg_messenger messenger = {
		.plan = plan,
		.fork = fork,
		.block_cycles = exg_alloc(plan->request->weights->timed.count + 1, sizeof(double))};

	if (fork)
		exg_buffer_puts(&messenger.cpus, fork->cpu);
	for (size_t i = 0; !fork && (cpu = exg_td_item(all, i)); i++)
		if (exg_td_field(cpu, "SchedModel") == plan->records.model) {
			exg_buffer_join(&messenger.cpus, " ", "%s",
			                exg_td_text(exg_td_field(cpu, "Name")));
		}
	messenger.tests = exg_mca_tests_read(&plan->checkout, messenger.cpus.data);
	return messenger;
}

void exg_messenger_close(struct exg_messenger *messenger)
{
	exg_buffer_free(&messenger->cpus);
	exg_mca_tests_free(&messenger->tests);
	free(messenger->block_cycles);
}

static const char *model_name(const struct exg_messenger *messenger)
{
	return messenger->fork ? messenger->fork->model
	                       : exg_td_text(messenger->plan->records.model);
}

static void add_machine(const struct exg_messenger *messenger, struct exg_buffer *out)
{
	const struct exg_patch_plan *plan = messenger->plan;
	const struct exg_cases *cases = plan->request->cases;
	const char *cpu = plan->measured_cpu, *title = exg_cpu_named(cpu)->title;
	const char *cpuid = cases->items[0].row->sample.cpuid;
	char *cpus = exg_strdup(messenger->cpus.data), *rest = cpus;
	struct exg_buffer text = {0};
	struct exg_map others = {0};
	bool counted = false;

	for (size_t i = 0; i < cases->count; i++)
		counted |= exg_equal(cases->items[i].row->sample.method, "pmu");
	exg_buffer_printf(&text, "The costs were measured on %s", *cpu ? cpu : "an unnamed CPU");
	if (*title || *cpuid)
		exg_buffer_printf(&text, " (%s%s%s%s)", title, *title && *cpuid ? ", " : "",
		                  *cpuid ? "CPUID " : "", cpuid);
	exg_buffer_printf(&text,
	                  ", %s, and fitted by exg " EXG_VERSION " to LLVM " EXG_LLVM_VERSION ".",
	                  counted ? "with hardware counters" : "by timing");
	for (const char *name; !messenger->fork && (name = strsep(&rest, " "));)
		if (!exg_equal(name, cpu))
			add_name(&others, name);
	if (others.count) {
		exg_buffer_puts(&text, " These CPUs share the model, and were not measured: ");
		add_names(&others, SIZE_MAX, &text);
		exg_buffer_putc(&text, '.');
	}
	add_paragraph(&text, "\n", "", out);
	free(cpus);
}

/* A branch that gets other costs. */
struct move {
	const char *opcode;
	const struct exg_branch *branch;
	double weight;
	bool is_own; /* the change asks for it; else an edited class takes it along */
};

struct moves {
	struct move *items;
	size_t count, capacity;
};

static size_t first_edit_of(const struct exg_rw *rw, size_t first)
{
	for (size_t i = 0; i < rw->parts.count; i++)
		first = first_edit_of(rw->parts.items[i], first);
	return rw->change < first ? rw->change : first;
}

static bool is_in(const struct exg_commit *commit, size_t change)
{
	return commit->first <= change && change < commit->end;
}

/* The change of the commit under which the branch's new costs are told. */
static size_t told_under(const struct exg_commit *commit, const struct exg_branch *branch)
{
	size_t change = branch->change;

	for (unsigned i = 0; branch->change >= commit->end && i < branch->old.write_count; i++)
		change = first_edit_of(branch->writes[i], change);
	return is_in(commit, change) ? change : commit->first;
}

static int own_and_commonest_first(const void *left, const void *right)
{
	const struct move *a = left, *b = right;

	if (a->is_own != b->is_own)
		return EXG_COMPARE(b->is_own, a->is_own);
	return a->weight != b->weight ? EXG_COMPARE(b->weight, a->weight)
	                              : strcmp(a->opcode, b->opcode);
}

static struct moves moves_of(const struct exg_patch_plan *plan, const struct exg_commit *commit,
                             size_t change)
{
	struct moves moves = {0};

	for (size_t i = 0; i < plan->records.opcodes.count; i++)
		for (size_t k = 0; k < plan->opcodes[i].branches.count; k++) {
			const struct exg_branch *branch = &plan->opcodes[i].branches.items[k];

			if (told_under(commit, branch) == change &&
			    exg_costs_differences(&branch->before, &branch->wanted))
				*EXG_PUSH(&moves) = (struct move){
					plan->records.opcodes.items[i].name, branch,
					plan->opcodes[i].weight, branch->change == change};
		}
	if (moves.count)
		qsort(moves.items, moves.count, sizeof *moves.items, own_and_commonest_first);
	return moves;
}

static bool is_measured(const struct move *move)
{
	return move->branch->cases.count || move->branch->change != EXG_NO_CHANGE;
}

static void add_part(const struct exg_model *model, const struct exg_costs *costs,
                     enum exg_cost_part part, struct exg_buffer *out)
{
	const size_t start = out->length;

	exg_costs_write(model, costs, part, out);
	if (out->length == start)
		exg_buffer_puts(out, "none");
}

/* " (three-part address): latency 2 instead of 1; uops 2 instead of 1." */
static void describe_move(const struct exg_model *model, const struct exg_branch *branch,
                          struct exg_buffer *out)
{
	const char *separator = ": ";

	if (branch->when.predicate)
		exg_buffer_printf(out, " (%s)", exg_condition_name(branch->when));
	for (size_t i = 0; i < EXG_COUNT(exg_cost_columns); i++) {
		const enum exg_cost_part part = exg_cost_columns[i].part;

		if (!(exg_costs_differences(&branch->before, &branch->wanted) & part))
			continue;
		exg_buffer_printf(out, "%s%s ", separator, exg_cost_columns[i].name);
		add_part(model, &branch->wanted, part, out);
		exg_buffer_puts(out, " instead of ");
		add_part(model, &branch->before, part, out);
		separator = "; ";
	}
	exg_buffer_putc(out, '.');
}

/* A sentence for each of the first kinds of move, and one for all the others. */
static void add_moves(const struct exg_model *model, const struct moves *moves,
                      struct exg_buffer *text)
{
	struct exg_map kinds = {0}, opcodes[MOST_EDITS + 1] = {0}, unmeasured = {0};

	for (const struct move *move = moves->items; move < moves->items + moves->count; move++) {
		struct exg_buffer kind = {0};
		size_t number;

		if (!is_measured(move)) {
			add_name(&unmeasured, move->opcode);
			continue;
		}
		describe_move(model, move->branch, &kind);
		number = exg_map_add(&kinds, kind.data, kind.length);
		add_name(&opcodes[number < MOST_EDITS ? number : MOST_EDITS], move->opcode);
		exg_buffer_free(&kind);
	}
	for (size_t i = 0; i <= MOST_EDITS && i < kinds.count; i++) {
		exg_buffer_separate(text, " ");
		add_names(&opcodes[i], MOST_NAMES, text);
		exg_buffer_puts(text,
		                i < MOST_EDITS ? kinds.items[i].bytes : ": as the diff shows.");
	}
	if (unmeasured.count) {
		exg_buffer_puts(text, " Not measured, and changed with their class: ");
		add_names(&unmeasured, MOST_NAMES, text);
		exg_buffer_putc(text, '.');
	}
	exg_map_free(&kinds);
}

static void describe_row(const struct exg_judged *row, double old, double new,
                         struct exg_buffer *text)
{
	const struct exg_sample *sample = &row->sample;

	exg_buffer_printf(text, "%s %s%s%s: measured %s%.2f", sample->opcode,
	                  exg_mode_name(sample->mode), *sample->label ? " " : "", sample->label,
	                  sample->upper && !row->expected.trial.helper ? "at most " : "",
	                  sample->value);
	if (*sample->ports)
		exg_buffer_printf(text, " on %s", sample->ports);
	if (old != new)
		exg_buffer_printf(text, ", old model %.2f, new %.2f", old, new);
}

/* Shows the first rows that the change mends, and the command that measures them again. */
static void add_evidence(const struct exg_commit *commit, const struct moves *moves,
                         const char *indent, struct exg_buffer *out)
{
	struct exg_buffer text = {0}, shown = {0};
	size_t rows = 0;

	for (const struct move *move = moves->items; move < moves->items + moves->count; move++) {
		const size_t rows_before = rows;

		for (size_t i = 0; i < move->branch->cases.count; i++) {
			const struct exg_case *measured = move->branch->cases.items[i];
			const struct exg_retrial old = exg_retrial_under(commit->before, measured);
			const struct exg_retrial new = exg_retrial_under(commit->after, measured);

			if (!exg_disagrees(old.verdict) ||
			    (exg_disagrees(new.verdict) && new.value == old.value) ||
			    rows++ >= MOST_ROWS)
				continue;
			describe_row(measured->row, old.value, new.value, &text);
			add_paragraph(&text, *indent ? "   * " : "* ", *indent ? "     " : "  ",
			              out);
		}
		if (rows_before < MOST_ROWS && (rows > rows_before || !shown.length) &&
		    !strstr(exg_buffer_text(&shown), move->opcode))
			exg_buffer_printf(&shown, "%s%s", shown.length ? "," : "", move->opcode);
	}
	if (rows > MOST_ROWS)
		exg_buffer_printf(out, "%s* and %zu more\n", indent, rows - MOST_ROWS);
	if (shown.length)
		exg_buffer_printf(out,
		                  "%sTo measure it again:\n%s  exg-gen --opcode %s | exg-asm | "
		                  "exg-run | exg-report\n",
		                  indent, indent, shown.data);
	exg_buffer_free(&shown);
}

static struct exg_map classes_edited(const struct exg_messenger *messenger, size_t change)
{
	const struct exg_rws *all = &messenger->plan->records.all;
	struct exg_map names = {0};

	for (size_t i = 0; i < all->count; i++)
		if (all->items[i]->change == change &&
		    exg_costs_differences(&all->items[i]->stock, &all->items[i]->costs)) {
			struct exg_buffer name = {0};

			exg_fork_rename(messenger->fork, all->items[i]->name, &name);
			add_name(&names, name.data);
			exg_buffer_free(&name);
		}
	return names;
}

/* In a whole patch, each change has its number in the fit, which is its rank in the report. */
static void add_change(const struct exg_messenger *messenger, const struct exg_commit *commit,
                       size_t change, struct exg_buffer *out)
{
	const struct exg_patch_plan *plan = messenger->plan;
	const char *indent = plan->request->series ? "" : "   ";
	const char *caveat = plan->changes.items[change]->caveat;
	struct exg_map classes = classes_edited(messenger, change);
	struct moves moves = moves_of(plan, commit, change);
	struct exg_buffer text = {0};

	if (!moves.count && !classes.count)
		return;
	if (*indent)
		exg_buffer_printf(&text, "%td.",
		                  plan->changes.items[change] - plan->request->fit->changes.items +
		                          1);
	add_moves(commit->after, &moves, &text);
	if (classes.count) {
		exg_buffer_puts(&text, text.length ? " This corrects " : "This corrects ");
		add_names(&classes, 2 * MOST_NAMES, &text);
		exg_buffer_putc(&text, '.');
	}
	if (caveat)
		exg_buffer_printf(&text, " Note that %s.", caveat);
	add_paragraph(&text, "\n", indent, out);
	if (!*indent)
		exg_buffer_putc(out, '\n');
	add_evidence(commit, &moves, indent, out);
	free(moves.items);
}

static void add_outdated_tests(const struct exg_messenger *messenger,
                               const struct exg_commit *commit, struct exg_buffer *out)
{
	struct exg_map names = exg_mca_tests_outdated(&messenger->tests, messenger->plan, commit);
	struct exg_buffer text = {0}, files = {0};

	if (!names.count && messenger->tests.exist) {
		exg_buffer_puts(out, "\nIt outdates none of llvm-mca's tests.\n");
		return;
	}
	for (size_t i = 0; names.count <= MOST_TESTS && i < names.count; i++)
		exg_buffer_printf(&files, " \\\n    llvm/" EXG_MCA_TESTS "/%s",
		                  names.items[i].bytes);
	if (!files.length) {
		exg_buffer_puts(&files, " \\\n    $(grep -rlE -e '-mcpu=(");
		for (const char *at = messenger->cpus.data; *at; at++)
			exg_buffer_putc(&files, *at == ' ' ? '|' : *at);
		exg_buffer_puts(&files, ")( |$)' llvm/" EXG_MCA_TESTS ")");
	}
	exg_buffer_puts(&text, names.count ? "This outdates llvm-mca's tests "
	                                   : "The checkout has none of llvm-mca's tests");
	add_names(&names, 2 * MOST_TESTS, &text);
	exg_buffer_puts(&text, ". With llvm-mca rebuilt, renew them by:");
	add_paragraph(&text, "\n", "", out);
	exg_buffer_printf(out,
	                  "  llvm/utils/update_mca_test_checks.py \\\n"
	                  "    --llvm-mca-binary build/bin/llvm-mca%s\n",
	                  files.data);
	exg_buffer_free(&files);
}

/* git am would take "[X86]" for a part of "[PATCH]", and drop it. */
static void add_subject(const struct exg_messenger *messenger, const struct exg_commit *commit,
                        struct exg_buffer *out)
{
	const struct exg_patch_plan *plan = messenger->plan;
	struct exg_map names = {0};
	struct moves moves = {0};

	exg_buffer_puts(out, plan->request->series ? "X86: " : "[X86] ");
	if (commit->forks) {
		exg_buffer_printf(out, "Give %s a scheduling model of its own\n",
		                  messenger->fork->cpu);
		return;
	}
	if (!plan->request->series) {
		exg_buffer_printf(out, "Correct %s from measurements\n", model_name(messenger));
		return;
	}
	if (commit->first == commit->end)
		add_name(&names, "IssueWidth");
	else if (!(names = classes_edited(messenger, commit->first)).count)
		moves = moves_of(plan, commit, commit->first);
	for (size_t i = 0; i < moves.count; i++)
		add_name(&names, moves.items[i].opcode);
	exg_buffer_puts(out, "Correct ");
	add_names(&names, 1, out);
	if (moves.count && moves.items[0].branch->when.predicate)
		exg_buffer_printf(out, " (%s)", exg_condition_name(moves.items[0].branch->when));
	exg_buffer_printf(out, " in %s\n", model_name(messenger));
	free(moves.items);
}

static void add_model_changes(const struct exg_messenger *messenger,
                              const struct exg_commit *commit, struct exg_buffer *out)
{
	const struct exg_fork *fork = messenger->fork;
	const unsigned old = commit->before->raw.issue_width, new = commit->after->raw.issue_width;
	struct exg_buffer text = {0};

	if (commit->forks)
		exg_buffer_printf(
			&text, "%s starts as a copy of %s, and is for %s alone%s.", fork->model,
			exg_td_text(messenger->plan->records.model), fork->cpu,
			fork->cpu_is_new ? ", a new name for -mcpu, which host detection and "
					   "clang do not know yet"
					 : "");
	if (old != new)
		exg_buffer_printf(
			&text,
			"%sIssueWidth goes from %u to %u, the most uops that the core was "
			"measured to take in a cycle.",
			text.length ? " " : "", old, new);
	if (text.length)
		add_paragraph(&text, "\n", "", out);
	if (old != new)
		exg_buffer_puts(out, "To measure it again:\n"
		                     "  exg-gen --opcode NOOP | exg-asm | exg-run | exg-report\n");
}

static void add_omissions(const struct exg_patch_plan *plan, const struct exg_commit *commit,
                          struct exg_buffer *out)
{
	struct exg_map reasons = {0};

	for (size_t i = 0; i < plan->omissions.count; i++)
		if (is_in(commit, plan->omissions.items[i].change))
			add_name(&reasons, plan->omissions.items[i].why);
	if (reasons.count)
		exg_buffer_puts(out, "\nLeft out:\n");
	for (size_t k = 0; k < reasons.count; k++) {
		struct exg_buffer text = {0};
		struct exg_map opcodes = {0};

		for (size_t i = 0; i < plan->omissions.count; i++)
			if (is_in(commit, plan->omissions.items[i].change) &&
			    exg_equal(plan->omissions.items[i].why, reasons.items[k].bytes))
				add_name(&opcodes, plan->omissions.items[i].opcode);
		add_names(&opcodes, SIZE_MAX, &text);
		exg_buffer_printf(&text, ": %s", reasons.items[k].bytes);
		add_paragraph(&text, "   ", "     ", out);
	}
	exg_map_free(&reasons);
}

void exg_write_message(struct exg_messenger *messenger, const struct exg_commit *commit,
                       struct exg_buffer *out)
{
	const bool in_series = messenger->plan->request->series;
	struct exg_buffer text = {0};

	add_subject(messenger, commit, out);
	add_model_changes(messenger, commit, out);
	if (in_series && commit->first < commit->end)
		add_change(messenger, commit, commit->first, out);
	if (!in_series || !commit->forks) {
		add_machine(messenger, out);
		exg_describe_effect(messenger->plan, commit, messenger->block_cycles, &text);
		add_paragraph(&text, "\n", "", out);
	}
	add_outdated_tests(messenger, commit, out);
	for (size_t i = commit->first; !in_series && i < commit->end; i++)
		add_change(messenger, commit, i, out);
	add_omissions(messenger->plan, commit, out);
}
