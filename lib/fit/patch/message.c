/* message.c: what a reviewer asks of a patch. Every value in it is read from the patched records,
 * and so is the diff's. */
#include "fit/patch/plan.h"

#include "cpu/cpu.h"

/* The width of a commit message, and how much of each kind one change shows, to fit a screen. */
enum { WIDTH = 72, MOST_EDITS = 3, MOST_ROWS = 4, MOST_NAMES = 3, MOST_TESTS = 4 };

struct message {
	const struct exg_patch *patch;
	const struct exg_commit *commit;
	const char *model;  /* the one that is patched */
	const char *indent; /* of a change's lines */
	struct exg_buffer *out;
};

/* A branch that gets other costs. */
struct move {
	const struct exg_td_opcode *opcode;
	const struct exg_branch *branch;
	bool is_own; /* the change asks for it; else an edited class takes it along */
};

struct moves {
	struct move *items;
	size_t count, capacity;
};

/* Goes on with the line at hand, and breaks it where it gets too long. Cells of the user's table
 * may be in the text, so no control character gets through. */
static void fill_lines(struct exg_buffer *out, const char *indent, const char *text)
{
	size_t column = strlen(strrchr(out->data, '\n') + 1), length;

	for (const char *space = ""; *text;
	     text += length + strspn(text + length, " "), space = " ") {
		length = strcspn(text, " ");
		if (*space && column + 1 + length > WIDTH) {
			exg_buffer_putc(out, '\n');
			column = 0;
			space = indent;
		}
		exg_buffer_puts(out, space);
		for (size_t i = 0; i < length; i++)
			exg_buffer_putc(out, iscntrl((unsigned char)text[i]) ? ' ' : text[i]);
		column += strlen(space) + length;
	}
	exg_buffer_putc(out, '\n');
}

static void add_paragraph(const struct message *message, const char *text)
{
	exg_buffer_putc(message->out, '\n');
	fill_lines(message->out, "", text);
}

/* "A, B and C", or "A, B and 7 more". Empties the names. */
static const char *listed(const struct exg_patch *patch, struct exg_map *names, size_t most)
{
	const size_t shown = names->count > most ? most - (most > 1) : names->count;
	EXG_SCOPED(buffer) text = {0};

	for (size_t i = 0; i < shown; i++)
		exg_buffer_put_item(&text, i + 1 == names->count ? " and " : ", ",
		                    names->items[i].bytes);
	if (shown < names->count)
		exg_buffer_printf(&text, " and %zu more", names->count - shown);
	exg_map_free(names);
	return exg_pooled(patch->texts, exg_buffer_text(&text));
}

static void add_machine(const struct message *message)
{
	const struct exg_patch *patch = message->patch;
	const struct exg_cases *cases = &patch->request->input->cases;
	const char *cpu = patch->measured_cpu, *title = exg_cpu_named(cpu)->title;
	const char *cpuid = cases->items[0].row->sample.cpuid;
	EXG_SCOPED(buffer) text = {0};
	struct exg_map others = {0};
	bool counted = false;

	EXG_EACH (measured, cases)
		counted |= exg_equal(measured->row->sample.method, "pmu");
	EXG_EACH (name, &patch->cpus)
		if (!patch->fork && !exg_equal(name->bytes, cpu))
			exg_map_is_new(&others, name->bytes);
	exg_buffer_printf(&text, "The costs were measured on %s", *cpu ? cpu : "an unnamed CPU");
	if (*title || *cpuid)
		exg_buffer_printf(&text, " (%s%s%s%s)", title, *title && *cpuid ? ", " : "",
		                  *cpuid ? "CPUID " : "", cpuid);
	exg_buffer_printf(&text,
	                  ", %s, and fitted by exg " EXG_VERSION " to LLVM " EXG_LLVM_VERSION ".",
	                  counted ? "with hardware counters" : "by timing");
	if (others.count)
		exg_buffer_printf(&text, " These CPUs share the model, and were not measured: %s.",
		                  listed(patch, &others, SIZE_MAX));
	add_paragraph(message, text.data);
}

static size_t first_edit_of(const struct exg_rw *rw, size_t first)
{
	EXG_EACH (part, &rw->parts)
		first = first_edit_of(*part, first);
	return MIN(rw->change, first);
}

/* The change of the commit under which the branch's new costs are told. */
static size_t told_under(const struct exg_commit *commit, const struct exg_branch *branch)
{
	size_t change = branch->change;

	for (unsigned i = 0; branch->change >= commit->end && i < branch->old.write_count; i++)
		change = first_edit_of(branch->writes[i], change);
	return commit->first <= change && change < commit->end ? change : commit->first;
}

static int own_and_commonest_first(const void *left, const void *right)
{
	const struct move *a = left, *b = right;
	int order = EXG_COMPARE(b->is_own, a->is_own);

	if (order || (order = EXG_COMPARE(b->opcode->weight, a->opcode->weight)))
		return order;
	return strcmp(a->opcode->name, b->opcode->name);
}

static struct moves moves_of(const struct message *message, size_t change)
{
	struct moves moves = {0};

	EXG_EACH (opcode, &message->patch->records.opcodes)
		EXG_EACH (branch, &opcode->branches)
			if (told_under(message->commit, branch) == change &&
			    !exg_same_costs(&branch->before, &branch->wanted))
				*EXG_PUSH(&moves) =
					(struct move){opcode, branch, branch->change == change};
	if (moves.count)
		qsort(moves.items, moves.count, sizeof *moves.items, own_and_commonest_first);
	return moves;
}

/* " (three-part address)", or "". */
static const char *condition_of(const struct exg_patch *patch, const struct exg_branch *branch)
{
	return branch->when.predicate ? exg_textf(patch, " (%s)", exg_condition_name(branch->when))
	                              : "";
}

/* A sentence for each of the first kinds of move, and one for all the others. */
static void describe_moves(const struct exg_patch *patch, const struct moves *moves,
                           struct exg_buffer *text)
{
	struct exg_map opcodes[MOST_EDITS + 1] = {0}, unmeasured = {0};
	EXG_SCOPED(map) kinds = {0};

	EXG_EACH (move, moves) {
		EXG_SCOPED(buffer) kind = {0};
		size_t number;

		if (!move->branch->cases.count && move->branch->change == EXG_NO_CHANGE) {
			exg_map_is_new(&unmeasured, move->opcode->name);
			continue;
		}
		exg_buffer_printf(&kind, "%s: ", condition_of(patch, move->branch));
		exg_word_edits(patch->records.built_in, move->opcode->built_in,
		               &move->branch->before, &move->branch->wanted, &kind);
		number = exg_map_add(&kinds, kind.data, kind.length);
		exg_map_is_new(&opcodes[MIN(number, MOST_EDITS)], move->opcode->name);
	}
	for (size_t i = 0; i <= MOST_EDITS && i < kinds.count; i++)
		exg_buffer_join(text, " ", "%s%s.", listed(patch, &opcodes[i], MOST_NAMES),
		                i < MOST_EDITS ? kinds.items[i].bytes : ": as the diff shows");
	if (unmeasured.count)
		exg_buffer_join(text, " ", "Not measured, and changed with their class: %s.",
		                listed(patch, &unmeasured, MOST_NAMES));
}

static void add_row(const struct message *message, const struct exg_judged *row, double old,
                    double new)
{
	const struct exg_sample *sample = &row->sample;
	EXG_SCOPED(buffer) text = {0};

	exg_buffer_printf(&text, "%s %s%s%s: measured %s%.2f", sample->opcode,
	                  exg_mode_name(sample->mode), *sample->label ? " " : "", sample->label,
	                  exg_is_bound(row) ? "at most " : "", sample->value);
	if (*sample->ports)
		exg_buffer_printf(&text, " on %s", sample->ports);
	if (old != new)
		exg_buffer_printf(&text, ", old model %.2f, new %.2f", old, new);
	exg_buffer_printf(message->out, "%s* ", message->indent);
	fill_lines(message->out, exg_textf(message->patch, "%s  ", message->indent), text.data);
}

/* Shows the first rows that the change mends, and the command that measures them again. */
static void add_evidence(const struct message *message, const struct moves *moves)
{
	const char *indent = message->indent;
	EXG_SCOPED(buffer) shown = {0};
	size_t rows = 0;

	EXG_EACH (move, moves) {
		const size_t rows_before = rows;

		EXG_EACH (measured, &move->branch->cases) {
			const struct exg_retrial old =
				exg_retrial_under(message->commit->before, *measured);
			const struct exg_retrial new =
				exg_retrial_under(message->commit->after, *measured);
			const double value = (*measured)->row->sample.value;

			if (exg_disagrees(old.verdict) &&
			    (!exg_disagrees(new.verdict) ||
			     fabs(new.value - value) < fabs(old.value - value)) &&
			    rows++ < MOST_ROWS)
				add_row(message, (*measured)->row, old.value, new.value);
		}
		if (rows_before < MOST_ROWS && (rows > rows_before || !shown.length) &&
		    !strstr(exg_buffer_text(&shown), move->opcode->name))
			exg_buffer_put_item(&shown, ",", move->opcode->name);
	}
	if (rows > MOST_ROWS)
		exg_buffer_printf(message->out, "%s* and %zu more\n", indent, rows - MOST_ROWS);
	if (shown.length)
		exg_buffer_printf(message->out,
		                  "%sTo measure it again:\n%s  exg-gen --opcode %s | exg-asm | "
		                  "exg-run | exg-report\n",
		                  indent, indent, shown.data);
}

static struct exg_map classes_edited(const struct exg_patch *patch, size_t change)
{
	struct exg_map names = {0};

	EXG_EACH (rw, &patch->records.all)
		if ((*rw)->change == change && !exg_same_costs(&(*rw)->stock, &(*rw)->costs)) {
			EXG_SCOPED(buffer) name = {0};

			exg_fork_rename(patch->fork, (*rw)->name, &name);
			exg_map_is_new(&names, name.data);
		}
	return names;
}

/* In a whole patch, each change has its number in the fit, which is its rank in the report. */
static void add_change(const struct message *message, size_t number)
{
	const struct exg_patch *patch = message->patch;
	const struct exg_change *change = patch->changes.items[number];
	struct exg_map classes = classes_edited(patch, number);
	EXG_AUTOFREE struct moves moves = moves_of(message, number);
	EXG_SCOPED(buffer) text = {0};

	if (!moves.count && !classes.count)
		return;
	if (!patch->request->series)
		exg_buffer_printf(&text, "%td.", change - patch->request->fit->changes.items + 1);
	describe_moves(patch, &moves, &text);
	if (classes.count)
		exg_buffer_join(&text, " ", "This corrects %s.",
		                listed(patch, &classes, 2 * MOST_NAMES));
	if (change->caveat)
		exg_buffer_printf(&text, " Note that %s.", change->caveat);
	if (change->goes_with_width)
		exg_buffer_puts(&text,
		                " It keeps the measured throughput under the new IssueWidth.");
	exg_buffer_putc(message->out, '\n');
	fill_lines(message->out, message->indent, text.data);
	exg_buffer_puts(message->out, patch->request->series ? "\n" : "");
	add_evidence(message, &moves);
}

static void add_outdated_tests(const struct message *message)
{
	const struct exg_patch *patch = message->patch;
	struct exg_map names = exg_mca_tests_outdated(patch, message->commit);
	EXG_SCOPED(buffer) files = {0};

	if (!names.count && patch->has_tests) {
		add_paragraph(message, "It outdates none of llvm-mca's tests.");
		return;
	}
	if (names.count && names.count <= MOST_TESTS) {
		EXG_EACH (name, &names)
			exg_buffer_printf(&files, " \\\n    llvm/" EXG_MCA_TESTS "/%s",
			                  name->bytes);
	} else {
		EXG_EACH (cpu, &patch->cpus)
			exg_buffer_printf(&files, "%s%s",
			                  files.length ? "|" : " \\\n    $(grep -rlE -e '-mcpu=(",
			                  cpu->bytes);
		exg_buffer_puts(&files, ")( |$)' llvm/" EXG_MCA_TESTS ")");
	}
	const char *lead = names.count ? "This outdates llvm-mca's tests "
	                               : "The checkout has none of llvm-mca's tests";

	add_paragraph(message, exg_textf(patch, "%s%s. With llvm-mca rebuilt, renew them by:", lead,
	                                 listed(patch, &names, 2 * MOST_TESTS)));
	exg_buffer_printf(message->out,
	                  "  llvm/utils/update_mca_test_checks.py \\\n"
	                  "    --llvm-mca-binary build/bin/llvm-mca%s\n",
	                  files.data);
}

/* The classes that a commit of a series edits, or else its opcodes. */
static const char *topic_of(const struct message *message)
{
	const struct exg_patch *patch = message->patch;

	if (message->commit->first == message->commit->end)
		return "IssueWidth";
	struct exg_map names = classes_edited(patch, message->commit->first);
	EXG_AUTOFREE struct moves moves = moves_of(message, message->commit->first);

	if (names.count || !moves.count)
		return listed(patch, &names, 1);
	EXG_EACH (move, &moves)
		exg_map_is_new(&names, move->opcode->name);
	return exg_textf(patch, "%s%s", listed(patch, &names, 1),
	                 condition_of(patch, moves.items->branch));
}

/* git am would take "[X86]" for a part of "[PATCH]", and drop it. */
static void add_opening(const struct message *message)
{
	const struct exg_patch *patch = message->patch;
	const struct exg_fork *fork = patch->fork;
	struct exg_buffer *out = message->out;

	exg_buffer_puts(out, patch->request->series ? "X86: " : "[X86] ");
	if (fork && message->commit->forks) {
		exg_buffer_printf(out, "Give %s a scheduling model of its own\n", fork->cpu);
		add_paragraph(message,
		              exg_textf(patch, "%s starts as a copy of %s, and is for %s alone%s.",
		                        fork->model, patch->model_name, fork->cpu,
		                        fork->cpu_is_new ? ", a new name for -mcpu, which host "
		                                           "detection and clang do not know yet"
		                                         : ""));
	} else if (patch->request->series) {
		exg_buffer_printf(out, "Correct %s in %s\n", topic_of(message), message->model);
	} else {
		exg_buffer_printf(out, "Correct %s from measurements\n", message->model);
	}
}

static void add_width(const struct message *message, unsigned old, unsigned new)
{
	if (old == new)
		return;
	add_paragraph(message,
	              exg_textf(message->patch,
	                        "IssueWidth goes from %u to %u, the most uops that the core "
	                        "was measured to take in a cycle. To measure it again:",
	                        old, new));
	exg_buffer_puts(message->out, "  exg-gen --opcode NOOP | exg-asm | exg-run | exg-report\n");
}

/* A line for each reason. */
static void add_omissions(const struct message *message)
{
	const struct exg_patch *patch = message->patch;
	EXG_AUTOFREE struct exg_map *opcodes =
		exg_alloc(patch->omissions.count + 1, sizeof *opcodes);
	EXG_SCOPED(map) reasons = {0};

	EXG_EACH (omission, &patch->omissions)
		if (message->commit->first <= omission->change &&
		    omission->change < message->commit->end)
			exg_map_is_new(&opcodes[exg_map_add(&reasons, omission->why,
			                                    strlen(omission->why))],
			               omission->opcode);
	for (size_t i = 0; i < reasons.count; i++) {
		exg_buffer_puts(message->out, i ? "   " : "\nLeft out:\n   ");
		fill_lines(message->out, "     ",
		           exg_textf(patch, "%s: %s", listed(patch, &opcodes[i], SIZE_MAX),
		                     reasons.items[i].bytes));
	}
}

void exg_write_message(const struct exg_patch *patch, const struct exg_commit *commit,
                       struct exg_buffer *out)
{
	const bool in_series = patch->request->series;
	const struct message message = {patch, commit,
	                                patch->fork ? patch->fork->model : patch->model_name,
	                                in_series ? "" : "   ", out};

	add_opening(&message);
	add_width(&message, commit->before->raw.issue_width, commit->after->raw.issue_width);
	if (in_series && commit->first < commit->end)
		add_change(&message, commit->first);
	if (!in_series || !commit->forks) {
		add_machine(&message);
		add_paragraph(&message, exg_describe_effect(patch, commit));
	}
	add_outdated_tests(&message);
	for (size_t i = commit->first; !in_series && i < commit->end; i++)
		add_change(&message, i);
	add_omissions(&message);
}
