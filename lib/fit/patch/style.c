/* style.c: costs and opcodes as TableGen, with the names that the model has for things. */
#include "fit/patch/plan.h"

/* A longer list of opcodes is written as patterns, if each stands for this many on average. */
enum { MOST_NAMES = 12, NAMES_A_PATTERN = 3 };

bool exg_same_operation(const char *opcode, const char *other)
{
	return exg_equal(exg_operation_of(opcode).text, exg_operation_of(other).text);
}

/* The text for one of the write's resources, which may be an alias: Zn3Divider for Zn3ALU0. A
 * multiclass adds resources only in front of those that it is given. */
static struct exg_extent spelling_in(const struct exg_patch_plan *plan, const struct exg_rw *write,
                                     unsigned position)
{
	const char *code = plan->file.code;
	struct exg_extents given =
		exg_syntax_items(code, exg_syntax_brackets(code, write->statement, '['));
	const struct exg_rw *plain = write->plain ? write->plain : write;
	const size_t from_end = write->listed_count - position;
	struct exg_extent found = {0};

	if (given.count == plain->listed_count && from_end <= given.count &&
	    plain->listed[given.count - from_end] == write->listed[position])
		found = given.items[given.count - from_end];
	free(given.items);
	return found;
}

struct hold_lists {
	const struct exg_patch_plan *plan;
	struct exg_costs left; /* not yet listed */
	struct exg_buffer resources, cycles;
	unsigned count;
	bool several_cycles;
};

static void list_resource(struct hold_lists *lists, unsigned listed, struct exg_extent spelling)
{
	const struct exg_patch_plan *plan = lists->plan;
	const unsigned resource = exg_records_first_alike(&plan->records, listed);
	const unsigned cycles = exg_costs_cycles_on(&lists->left, resource);

	if (!cycles)
		return;
	exg_costs_hold(&lists->left, resource, 0);
	exg_buffer_separate(&lists->resources, ", ");
	if (spelling.end)
		exg_buffer_add(&lists->resources, plan->file.text + spelling.start,
		               spelling.end - spelling.start);
	else
		exg_buffer_puts(&lists->resources,
		                plan->records.built_in->resources[listed].raw.name);
	exg_buffer_join(&lists->cycles, ", ", "%u", cycles);
	lists->count++;
	lists->several_cycles |= cycles > 1;
}

static void list_like(struct hold_lists *lists, const struct exg_rw *like)
{
	for (unsigned i = 0; like && i < like->listed_count; i++)
		list_resource(lists, like->listed[i], spelling_in(lists->plan, like, i));
	for (size_t i = 0; like && i < like->parts.count; i++)
		list_like(lists, like->parts.items[i]);
}

/* Models name the same pipes by their job: Zn3FPFMul01, Zn3FPVAdd01, Zn3FPAES01. The opcode gets
 * the name that its operation has elsewhere, with its alias; else one that claims no job, or the
 * commonest. */
static void list_as_for_similar(struct hold_lists *lists, unsigned resource, size_t opcode)
{
	const struct exg_records *records = &lists->plan->records;
	const struct exg_td_opcode *opcodes = records->opcodes.items;
	unsigned best = resource;
	size_t most_users = 0;

	for (size_t i = 0; i < records->all.count; i++) {
		const struct exg_rw *rw = records->all.items[i];
		unsigned at = 0;

		while (at < rw->listed_count &&
		       exg_records_first_alike(records, rw->listed[at]) != resource)
			at++;
		for (size_t k = 0; at < rw->listed_count && k < rw->users.count; k++) {
			if (exg_same_operation(opcodes[opcode].name,
			                       opcodes[rw->users.items[k]].name)) {
				list_resource(lists, rw->listed[at],
				              spelling_in(lists->plan, rw, at));
				return;
			}
			if (k == most_users) {
				most_users++;
				best = rw->listed[at];
			}
		}
	}
	for (unsigned i = records->built_in->raw.resource_count; i-- > resource;)
		if (exg_records_first_alike(records, i) == resource &&
		    strstr(records->built_in->resources[i].raw.name, "Misc"))
			best = i;
	list_resource(lists, best, (struct exg_extent){0});
}

/* The model's field from which the write's latency is derived, as in Znver3Model.VecLoadLatency. */
static struct exg_extent base_latency_of(const struct exg_patch_plan *plan,
                                         const struct exg_rw *write)
{
	struct exg_extent found;
	char access[128];

	snprintf(access, sizeof access, "%s.", exg_td_text(plan->records.model));
	found = exg_syntax_find(plan->file.code, write->statement, access);
	if (!found.end && write->plain)
		found = exg_syntax_find(plan->file.code,
		                        exg_multiclass_of(&plan->file, write->statement), access);
	for (size_t i = 0; !found.end && i < write->parts.count; i++)
		found = base_latency_of(plan, write->parts.items[i]);
	return found;
}

static void write_latency(const struct exg_patch_plan *plan, int latency, const struct exg_rw *like,
                          struct exg_write_text *text)
{
	const struct exg_extent base = like ? base_latency_of(plan, like) : (struct exg_extent){0};
	const char *model = exg_td_text(plan->records.model), *name = plan->file.code + base.end;
	char *field = exg_strndup(name, base.end ? exg_syntax_word_length(name) : 0);
	const int value = (int)exg_td_number(exg_td_field(plan->records.model, field));

	if (!exg_ends_with(field, "Latency") || latency < value)
		snprintf(text->latency, sizeof text->latency, "%d", latency);
	else if (latency == value)
		snprintf(text->latency, sizeof text->latency, "%s.%s", model, field);
	else
		snprintf(text->latency, sizeof text->latency, "!add(%s.%s, %d)", model, field,
		         latency - value);
	free(field);
}

struct exg_write_text exg_write_text_of(const struct exg_patch_plan *plan,
                                        const struct exg_costs *costs, const struct exg_rw *like,
                                        size_t opcode)
{
	struct hold_lists lists = {.plan = plan, .left = *costs};
	struct exg_write_text text = {0};

	list_like(&lists, like);
	text.same_resources = like && lists.count == like->listed_count && !lists.left.hold_count;
	for (unsigned i = 0; i < costs->hold_count; i++)
		if (exg_costs_cycles_on(&lists.left, costs->holds[i].resource))
			list_as_for_similar(&lists, costs->holds[i].resource, opcode);
	snprintf(text.resources, sizeof text.resources, "[%s]", exg_buffer_text(&lists.resources));
	snprintf(text.cycles, sizeof text.cycles, "[%s]", exg_buffer_text(&lists.cycles));
	write_latency(plan, costs->latency[0], like, &text);
	text.one_cycle_each = !lists.several_cycles;
	exg_buffer_free(&lists.resources);
	exg_buffer_free(&lists.cycles);
	return text;
}

static int by_text(const void *left, const void *right)
{
	return strcmp(*(const char *const *)left, *(const char *const *)right);
}

/* A line that is too long is wrapped later. */
void exg_write_instrw(const struct exg_patch_plan *plan, const char *list,
                      const struct exg_opcode_set *opcodes, struct exg_buffer *out)
{
	const char **names = exg_alloc(opcodes->count, sizeof *names);
	struct exg_buffer patterns = {0};

	for (size_t i = 0; i < opcodes->count; i++)
		names[i] = plan->records.opcodes.items[opcodes->items[i]].name;
	qsort((void *)names, opcodes->count, sizeof *names, by_text);
	exg_buffer_printf(out, "def : InstRW<[%s], ", list);
	if (opcodes->count > MOST_NAMES &&
	    NAMES_A_PATTERN * exg_instregex_write(names, opcodes->count, &patterns) <=
	            opcodes->count)
		for (char *rest = patterns.data, *one; *(one = strsep(&rest, "\n"));)
			exg_buffer_printf(out, "%s \"%s\"",
			                  one == patterns.data ? "(instregex" : ",", one);
	else
		for (size_t i = 0; i < opcodes->count; i++)
			exg_buffer_printf(out, "%s %s", i ? "," : "(instrs", names[i]);
	exg_buffer_puts(out, ")>;");
	exg_buffer_free(&patterns);
	free((void *)names);
}
