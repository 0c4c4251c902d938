/* in_place.c: edits to the statements that the model has already. A number that is derived from
 * others stays so, and a Pair multiclass stays one statement. */
#include "fit/patch/plan.h"

/* The values of a write. The multiclasses of nearly all models take the first four in this order,
 * after the write's name; a Pair may take the others, for what its folded form adds. */
enum field { PORTS, LATENCY, CYCLES, UOPS, LOAD_LATENCY, LOAD_UOPS, LOAD_CYCLES, FIELDS };

#define ON_LATENCY "latenc"
#define ON_UOPS "uop microop micro-op"
#define ON_RESOURCES "throughput port pipe resource"

static const struct {
	const char *parameter, *let, *words;
} fields[FIELDS] = {
	[PORTS] = {"ExePorts", NULL, ON_RESOURCES},
	[LATENCY] = {"Lat", "Latency", ON_LATENCY},
	[CYCLES] = {"Res", "ReleaseAtCycles", ON_RESOURCES},
	[UOPS] = {"UOps", "NumMicroOps", ON_UOPS},
	[LOAD_LATENCY] = {"LoadLat", NULL, ON_LATENCY},
	[LOAD_UOPS] = {"LoadUOps", NULL, ON_UOPS},
	[LOAD_CYCLES] = {"LoadRes", NULL, ON_RESOURCES},
};

/* The multiclass for one write that all x86 models share. */
#define PLAIN_MULTICLASS "defm : X86WriteRes <"

/* How a defm takes each field. */
struct parameters {
	size_t position[FIELDS]; /* among the arguments; 0 for a field that it does not take */
	int otherwise[FIELDS];   /* the default of a number */
	bool usual;              /* they are the first four, and perhaps some of the others */
};

static struct parameters parameters_of(const struct exg_td_file *file, struct exg_extent defm)
{
	EXG_AUTOFREE struct exg_extents list =
		exg_syntax_list(file->code, exg_multiclass_of(file, defm), '<');
	const bool plain = exg_syntax_find(file->code, defm, PLAIN_MULTICLASS).end;
	struct parameters found = {.usual = true};

	for (enum field field = PORTS; field < FIELDS; field++) {
		EXG_EACH (item, &list) {
			const size_t value = exg_syntax_find(file->code, *item, "=").end;

			if (!exg_syntax_find(file->code, *item, fields[field].parameter).end)
				continue;
			found.position[field] = (size_t)(item - list.items);
			found.otherwise[field] =
				value ? (int)strtol(file->code + value, NULL, 10) : 0;
		}
		if (field <= UOPS && plain)
			found.position[field] = field + 1;
		found.usual &= field > UOPS || found.position[field] == field + 1;
	}
	return found;
}

/* By how much each number of the statement moves. False when the folded write of a Pair has other
 * costs than any numbers would give it. */
static bool find_moves(const struct exg_patch *patch, const struct exg_rw *write, int moves[FIELDS])
{
	const struct exg_rw *folded = write->folded;
	struct exg_costs carried;
	unsigned load;

	memset(moves, 0, FIELDS * sizeof *moves);
	moves[LATENCY] = write->costs.latency[0] - write->stock.latency[0];
	moves[UOPS] = (int)write->costs.uops - (int)write->stock.uops;
	if (!folded)
		return true;
	carried = folded->stock;
	if (!exg_costs_add_work(&carried, &write->costs, 1) ||
	    !exg_costs_add_work(&carried, &write->stock, -1))
		return false;
	moves[LOAD_LATENCY] = folded->costs.latency[0] - carried.latency[0] - moves[LATENCY];
	moves[LOAD_UOPS] = (int)folded->costs.uops - (int)carried.uops;
	/* The load's resource is the last of those that the multiclass puts in front. */
	if (folded->listed_count > write->listed_count) {
		load = exg_first_alike(
			patch->records.built_in,
			folded->listed[folded->listed_count - write->listed_count - 1]);
		moves[LOAD_CYCLES] = (int)exg_costs_cycles_on(&folded->costs, load) -
		                     (int)exg_costs_cycles_on(&carried, load);
		if (exg_costs_cycles_on(&folded->costs, load))
			exg_costs_hold(&carried, load, exg_costs_cycles_on(&folded->costs, load));
	}
	return folded->costs.uops >= write->costs.uops &&
	       folded->costs.latency[0] >= write->costs.latency[0] &&
	       !(exg_costs_differences(&carried, &folded->costs) & EXG_COST_RESOURCES);
}

static bool is_defm(const struct exg_td_file *file, struct exg_extent statement)
{
	return exg_starts_with(file->code + statement.start, "defm");
}

bool exg_can_edit(const struct exg_patch *patch, const struct exg_rw *write)
{
	const struct exg_td_file *file = &patch->file;
	struct parameters parameters;
	int moves[FIELDS];

	for (const struct exg_rw *rw = write; rw; rw = rw->folded)
		if (!rw->statement.end || rw->kind != EXG_RW_COSTS || rw->is_read)
			return false;
	if (!is_defm(file, write->statement))
		return exg_syntax_find(file->code, write->statement, ": SchedWriteRes < [").end ||
		       exg_syntax_find(file->code, write->statement, ": WriteRes <").end;
	parameters = parameters_of(file, write->statement);
	if (!parameters.usual || !find_moves(patch, write, moves))
		return false;
	for (enum field field = LOAD_LATENCY; field < FIELDS; field++)
		if (moves[field] && !parameters.position[field])
			return false;
	return true;
}

/* How far an expression moves by itself, as !add(Other.Latency, 4) does when Other is edited. */
static int carried_move(const struct exg_patch *patch, struct exg_extent expression)
{
	const char *code = patch->file.code;
	int move = 0;

	for (size_t at = expression.start, length; at < expression.end; at += length + 1) {
		length = exg_syntax_word_length(code + at);
		for (size_t i = 0; code[at + length] == '.' && i < patch->records.all.count; i++) {
			const struct exg_rw *rw = patch->records.all.items[i];
			const char *name = exg_td_text(rw->record), *field = code + at + length + 1;

			if (strlen(name) != length || !exg_starts_with(code + at, name))
				continue;
			if (exg_starts_with(field, fields[LATENCY].let))
				move += rw->costs.latency[0] - rw->stock.latency[0];
			if (exg_starts_with(field, fields[UOPS].let))
				move += (int)rw->costs.uops - (int)rw->stock.uops;
		}
	}
	return move;
}

/* The expression plus the amount: !add(A, 1) less one is A. */
static const char *sum_of(const struct exg_patch *patch, struct exg_extent expression, int amount)
{
	const char *code = patch->file.code;
	EXG_AUTOFREE struct exg_extents terms = {0};
	EXG_SCOPED(buffer) named = {0};
	size_t named_count = 0;

	if (exg_starts_with(code + expression.start, "!add("))
		terms = exg_syntax_list(code, expression, '(');
	else
		*EXG_PUSH(&terms) = expression;
	EXG_EACH (term, &terms) {
		char *end;

		amount += (int)strtol(code + term->start, &end, 10);
		if (end == code + term->end)
			continue;
		exg_buffer_put_item(&named, ", ", exg_text_at(patch, patch->file.text, *term));
		named_count++;
	}
	if (!named_count)
		return exg_textf(patch, "%d", amount);
	if (!amount)
		return exg_textf(patch, named_count > 1 ? "!add(%s)" : "%s", named.data);
	if (amount < 0 && named_count == 1)
		return exg_textf(patch, "!sub(%s, %d)", named.data, -amount);
	return exg_textf(patch, "!add(%s, %d)", named.data, amount);
}

/* One field of a statement that is being edited. */
struct field_edit {
	struct exg_extent given; /* its text; none when it is left to its default */
	const char *words;       /* by which a comment may speak of it */
	bool changes;
	const char *list; /* the new value of a list, else NULL */
	int old, move;    /* of a number */
};

/* Gives the field its new value, and returns that as text. */
static const char *fill(struct exg_patch *patch, struct exg_extent statement,
                        const struct field_edit *slot)
{
	const int amount = slot->move - carried_move(patch, slot->given);
	const char *value = slot->list;

	if (!value)
		value = slot->given.end ? sum_of(patch, slot->given, amount)
		                        : exg_textf(patch, "%d", slot->old + slot->move);
	if (slot->given.end && (slot->list ? slot->changes : amount))
		exg_td_file_replace(&patch->file, slot->given, value);
	if (slot->changes)
		exg_drop_stale_comments(
			&patch->file, statement, slot->given.end ? slot->given.end : statement.end,
			(struct exg_changed_value){slot->words, slot->list ? -1 : slot->old});
	return value;
}

/* Sets the def's `let NAME`, or adds one. A def without a body gets the line for the one
 * that it is about to get. */
static void set_let(struct exg_patch *patch, struct exg_extent def, const char *name,
                    struct field_edit slot)
{
	const char *let = exg_textf(patch, "let %s = ", name),
		   *end = patch->file.text + def.end - 1, *value;
	const size_t start = exg_syntax_find(patch->file.code, def, let).end;

	if (start)
		slot.given =
			(struct exg_extent){start, start + strcspn(patch->file.code + start, ";")};
	value = fill(patch, def, &slot);
	if (start || !slot.changes)
		return;
	exg_td_file_insert(&patch->file, def.end - 1,
	                   exg_textf(patch, end[-1] == '\n' || *end == ';' ? "  %s%s;\n" : "%s%s; ",
	                             let, value));
}

static void edit_def(struct exg_patch *patch, struct exg_extent def,
                     struct field_edit slots[FIELDS])
{
	const bool needs_body =
		patch->file.text[def.end - 1] == ';' &&
		(slots[LATENCY].changes || slots[CYCLES].changes || slots[UOPS].changes);

	slots[PORTS].given = exg_syntax_brackets(patch->file.code, def, '[');
	fill(patch, def, &slots[PORTS]);
	if (needs_body) {
		exg_td_file_insert(&patch->file, def.end - 1, " {\n");
		exg_td_file_replace(&patch->file, (struct exg_extent){def.end - 1, def.end}, "}");
	}
	for (enum field field = LATENCY; field <= UOPS; field++)
		set_let(patch, def, fields[field].let, slots[field]);
}

static void edit_defm(struct exg_patch *patch, struct exg_extent defm,
                      struct field_edit slots[FIELDS])
{
	const struct exg_extent brackets = exg_syntax_brackets(patch->file.code, defm, '<');
	const struct parameters parameters = parameters_of(&patch->file, defm);
	EXG_AUTOFREE struct exg_extents given = exg_syntax_list(patch->file.code, defm, '<');
	EXG_SCOPED(buffer) more = {0};
	size_t needed = 0;

	for (size_t position = 1; position <= FIELDS; position++)
		for (enum field field = PORTS; field < FIELDS; field++) {
			if (parameters.position[field] != position)
				continue;
			if (field > UOPS)
				slots[field].old = parameters.otherwise[field];
			if (position < given.count)
				slots[field].given = given.items[position];
			const char *value = fill(patch, defm, &slots[field]);

			if (position >= given.count && field > UOPS)
				exg_buffer_printf(&more, ", /*%s=*/%s", fields[field].parameter,
				                  value);
			else if (position >= given.count)
				exg_buffer_printf(&more, ", %s", value);
			if (slots[field].changes)
				needed = more.length;
		}
	exg_buffer_truncate(&more, needed);
	exg_td_file_insert(&patch->file, brackets.end - 1, exg_buffer_text(&more));
}

static void edit_write(struct exg_patch *patch, const struct exg_rw *write)
{
	const bool rerouted =
		exg_costs_differences(&write->stock, &write->costs) & EXG_COST_RESOURCES;
	const struct exg_rw *used = write->users.count || !write->folded ? write : write->folded;
	const struct exg_write_text text = exg_write_text_of(
		patch, &write->costs, write, used->users.count ? used->users.items[0]->name : "");
	struct field_edit slots[FIELDS] = {
		[PORTS] = {.list = text.resources, .changes = rerouted && !text.same_resources},
		[LATENCY] = {.old = write->stock.latency[0]},
		[CYCLES] = {.list = text.cycles, .changes = rerouted},
		[UOPS] = {.old = (int)write->stock.uops},
	};
	int moves[FIELDS];

	find_moves(patch, write, moves);
	for (enum field field = PORTS; field < FIELDS; field++) {
		slots[field].move = moves[field];
		slots[field].words = fields[field].words;
		if ((slots[field].changes |= moves[field] != 0))
			exg_drop_comparisons(&patch->file, write->name,
			                     (struct exg_changed_value){fields[field].words, -1});
	}
	if (is_defm(&patch->file, write->statement))
		edit_defm(patch, write->statement, slots);
	else
		edit_def(patch, write->statement, slots);
}

/* A write that does not change may be derived from one that does. */
void exg_edit_writes(struct exg_patch *patch)
{
	EXG_EACH (rw, &patch->records.all)
		if (!(*rw)->plain &&
		    ((*rw)->change != EXG_NO_CHANGE ||
		     exg_syntax_find(patch->file.code, (*rw)->statement, ".").end) &&
		    exg_can_edit(patch, *rw))
			edit_write(patch, *rw);
}

void exg_edit_issue_width(struct exg_patch *patch, unsigned width)
{
	const struct exg_extent def = exg_def_of(patch, patch->records.model);
	const int old = (int)exg_td_number(exg_td_field(patch->records.model, "IssueWidth"));
	const struct field_edit slot = {.words = "cycle dispatch issue decode alloc rename",
	                                .changes = (int)width != old,
	                                .old = old,
	                                .move = (int)width - old};

	if (def.end)
		set_let(patch, def, "IssueWidth", slot);
}
