/* style.c: costs and opcodes as TableGen, with the names that the model has for things. */
#include "fit/patch/plan.h"

/* A longer list of opcodes is written as patterns, if each stands for this many on average. */
enum { MOST_NAMES = 12, NAMES_A_PATTERN = 3 };

bool exg_serves_operation(const struct exg_rw *write, const char *opcode)
{
	const struct exg_operation operation = exg_operation_of(opcode);

	EXG_EACH (user, &write->users)
		if (exg_equal(exg_operation_of((*user)->name).text, operation.text))
			return true;
	return false;
}

/* The text for one of the write's resources, which may be an alias: Zn3Divider for Zn3ALU0. A
 * multiclass adds resources only in front of those that it is given. */
static const char *spelling_in(const struct exg_patch *patch, const struct exg_rw *write,
                               unsigned position)
{
	EXG_AUTOFREE struct exg_extents given =
		exg_syntax_list(patch->file.code, write->statement, '[');
	const struct exg_rw *plain = write->plain ? write->plain : write;
	const size_t from_end = write->listed_count - position;

	if (given.count == plain->listed_count && from_end <= given.count &&
	    plain->listed[given.count - from_end] == write->listed[position])
		return exg_text_at(patch, patch->file.text, given.items[given.count - from_end]);
	return patch->records.built_in->resources[write->listed[position]].raw.name;
}

/* Models name the same pipes by their job: Zn3FPFMul01, Zn3FPVAdd01, Zn3FPAES01. The opcode gets
 * the name that its operation has elsewhere, with its alias; else one that claims no job, or the
 * commonest. */
static const char *spelling_for(const struct exg_patch *patch, unsigned resource,
                                const char *opcode)
{
	const struct exg_records *records = &patch->records;
	const char *best = records->built_in->resources[resource].raw.name;
	size_t most_users = 0;

	EXG_EACH (rw, &records->all)
		for (unsigned i = 0; i < (*rw)->listed_count; i++) {
			const char *name = records->built_in->resources[(*rw)->listed[i]].raw.name;
			const size_t users = strstr(name, "Misc") ? SIZE_MAX : (*rw)->users.count;

			if (exg_first_alike(records->built_in, (*rw)->listed[i]) != resource)
				continue;
			if (exg_serves_operation(*rw, opcode))
				return spelling_in(patch, *rw, i);
			best = users > most_users ? name : best;
			most_users = MAX(users, most_users);
		}
	return best;
}

struct hold_lists {
	struct exg_costs left; /* not yet listed */
	struct exg_buffer resources, cycles;
	unsigned count;
};

static void list_hold(struct hold_lists *lists, unsigned resource, const char *spelling)
{
	const unsigned cycles = exg_costs_cycles_on(&lists->left, resource);

	if (!cycles)
		return;
	exg_costs_hold(&lists->left, resource, 0);
	exg_buffer_put_item(&lists->resources, ", ", spelling);
	exg_buffer_join(&lists->cycles, ", ", "%u", cycles);
	lists->count++;
}

static void list_like(const struct exg_patch *patch, const struct exg_rw *like,
                      struct hold_lists *lists)
{
	for (unsigned i = 0; i < like->listed_count; i++)
		list_hold(lists, exg_first_alike(patch->records.built_in, like->listed[i]),
		          spelling_in(patch, like, i));
	EXG_EACH (part, &like->parts)
		list_like(patch, *part, lists);
}

/* The model's field from which the write's latency is derived, as in Znver3Model.VecLoadLatency; or
 * "". */
static const char *base_latency_of(const struct exg_patch *patch, const struct exg_rw *write)
{
	const char *code = patch->file.code, *access = exg_textf(patch, "%s.", patch->model_name);
	const struct exg_extent pair =
		write->plain ? exg_multiclass_of(&patch->file, write->statement) : write->statement;
	size_t at = exg_syntax_find(code, write->statement, access).end;
	const char *field = "";

	at = at ? at : exg_syntax_find(code, pair, access).end;
	if (at)
		return exg_textf(patch, "%.*s", (int)exg_syntax_word_length(code + at), code + at);
	EXG_EACH (part, &write->parts)
		field = *field ? field : base_latency_of(patch, *part);
	return field;
}

static const char *latency_text(const struct exg_patch *patch, int latency, const char *field)
{
	const int base = (int)exg_td_number(exg_td_field(patch->records.model, field));

	if (!exg_ends_with(field, "Latency") || latency < base)
		return exg_textf(patch, "%d", latency);
	if (latency == base)
		return exg_textf(patch, "%s.%s", patch->model_name, field);
	return exg_textf(patch, "!add(%s.%s, %d)", patch->model_name, field, latency - base);
}

struct exg_write_text exg_write_text_of(const struct exg_patch *patch,
                                        const struct exg_costs *costs, const struct exg_rw *like,
                                        const char *opcode)
{
	struct hold_lists lists = {.left = *costs};
	struct exg_write_text text;

	if (like)
		list_like(patch, like, &lists);
	text.same_resources = like && lists.count == like->listed_count && !lists.left.hold_count;
	while (lists.left.hold_count)
		list_hold(&lists, lists.left.holds->resource,
		          spelling_for(patch, lists.left.holds->resource, opcode));
	text.resources = exg_textf(patch, "[%s]", exg_buffer_text(&lists.resources));
	text.cycles = exg_textf(patch, "[%s]", exg_buffer_text(&lists.cycles));
	text.latency =
		latency_text(patch, costs->latency[0], like ? base_latency_of(patch, like) : "");
	exg_buffer_free(&lists.resources);
	exg_buffer_free(&lists.cycles);
	return text;
}

static int by_text(const void *left, const void *right)
{
	return strcmp(*(const char *const *)left, *(const char *const *)right);
}

/* A line that is too long is wrapped later. */
const char *exg_instrw_text(const struct exg_patch *patch, const char *list,
                            const struct exg_opcode_set *opcodes)
{
	EXG_AUTOFREE const char **names = exg_alloc(opcodes->count, sizeof *names);
	EXG_SCOPED(buffer) items = {0};

	for (size_t i = 0; i < opcodes->count; i++)
		names[i] = opcodes->items[i]->name;
	qsort((void *)names, opcodes->count, sizeof *names, by_text);
	if (opcodes->count > MOST_NAMES &&
	    NAMES_A_PATTERN * exg_instregex_write(names, opcodes->count, &items) <= opcodes->count)
		return exg_textf(patch, "def : InstRW<[%s], (instregex %s)>;", list, items.data);
	exg_buffer_clear(&items);
	for (size_t i = 0; i < opcodes->count; i++)
		exg_buffer_put_item(&items, ", ", names[i]);
	return exg_textf(patch, "def : InstRW<[%s], (instrs %s)>;", list, items.data);
}
