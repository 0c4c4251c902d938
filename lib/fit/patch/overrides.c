/* overrides.c: an InstRW for the opcodes that their writes and reads no longer serve. It uses the
 * model's records where those fit, and stands beside the ones to which it is an exception. */
#include "fit/patch/plan.h"

#include "isa/instruction.h"

/* A predicate with a longer text gets a name. */
enum { LONGEST_PREDICATE = 56 };

struct records {
	struct record **items;
	size_t count, capacity;
};

/* Something that an InstRW or a variant names. */
struct record {
	const char *name;
	const char *body;    /* after "def NAME : ", while that is still to be written; else NULL */
	struct records arms; /* the records that the body names */
	size_t after;        /* the offset by which all that it needs of the file is defined */
};

struct override {
	struct records list;
	struct exg_opcode_set opcodes;
	const struct exg_instrw *replaces; /* one that has just these opcodes, and takes the list */
	size_t place;
};

struct builder {
	struct exg_patch *patch;
	struct exg_td_opcode *opcode; /* the one at hand */
	struct exg_map names, lists;
	struct records all;                  /* numbered as the names are */
	EXG_LIST(struct override) overrides; /* numbered as the lists are */
};

static struct record *record_named(struct builder *builder, const char *name, const char *body,
                                   size_t after)
{
	const size_t number = exg_map_add(&builder->names, name, strlen(name));

	if (number == builder->all.count) {
		struct record *record = *EXG_PUSH(&builder->all) = exg_alloc(1, sizeof *record);

		*record = (struct record){.name = name, .body = body, .after = after};
	}
	return builder->all.items[number];
}

static struct record *existing(struct builder *builder, const struct exg_rw *rw)
{
	return record_named(builder, rw->name, NULL, rw->statement.end);
}

/* Opcodes of one kin share a record with that body. Its name is the model's prefix and the stem,
 * unless it has one from an earlier opcode or commit. */
static struct record *new_record(struct builder *builder, const char *kin, const char *stem,
                                 const char *body)
{
	struct exg_patch *patch = builder->patch;
	const char *key = exg_textf(patch, "%s %s", kin, body);
	const size_t number = exg_map_add(&patch->new_records, key, strlen(key));

	for (unsigned attempt = 1; number == patch->new_names.count; attempt++) {
		const char *name = exg_textf(patch, "%s%s%s", patch->prefix, stem,
		                             attempt > 1 ? exg_textf(patch, "_%u", attempt) : "");

		if (!exg_td_defines(patch->records.td, name))
			exg_map_is_new(&patch->new_names, name);
	}
	return record_named(builder, patch->new_names.items[number].bytes, body, 0);
}

/* The write or read at that position in a list, or NULL. */
static const struct exg_rw *listed_at(const struct exg_rws *list, bool read, unsigned position)
{
	EXG_EACH (rw, list)
		if ((*rw)->is_read == read && !position--)
			return *rw;
	return NULL;
}

/* Opcodes are of one kin if they have one class, whatever its size; and, unless they keep its old
 * costs, if both or neither are stack, string, locked, gather or x87 instructions. Where the class
 * is a placeholder, they must do the same operation. */
static const char *kin_of(const struct builder *builder, const struct exg_branch *branch)
{
	static const char *const sizes[] = {"Ld", "X", "Y", "Z", "64"};
	const struct exg_td_opcode *opcode = builder->opcode;
	const struct exg_rw *class = listed_at(&opcode->own, false, 0);
	const struct exg_opcode *known = exg_opcode_get(opcode->built_in);
	unsigned sort = known->traits & (EXG_STACK | EXG_STRING | EXG_LOCKED | EXG_CLEARS_MASK);
	EXG_SCOPED(buffer) kin = {0};

	if (!class || class->stock.latency[0] == EXG_PLACEHOLDER_LATENCY ||
	    class->kind == EXG_RW_OPAQUE)
		return exg_pooled(builder->patch->texts, exg_operation_of(opcode->name).text);
	for (unsigned i = 0; i < known->info.implicit_def_count; i++)
		sort |= exg_equal(exg_register_name(known->info.implicit_defs[i]), "FPSW");
	exg_buffer_printf(&kin, "%x %s", exg_same_costs(&branch->old, &branch->wanted) ? 0 : sort,
	                  class->name);
	EXG_EACH_OF (size, sizes)
		if (exg_ends_with(kin.data, *size))
			exg_buffer_truncate(&kin, kin.length - strlen(*size));
	return exg_pooled(builder->patch->texts, kin.data);
}

static bool gives(const struct exg_rw *rw, const struct exg_costs *costs)
{
	const struct exg_costs own = exg_rw_costs(rw);

	return rw && *rw->name && rw->kind <= EXG_RW_SEQUENCE && exg_same_costs(&own, costs);
}

/* WriteStoreSlow for an exception that keeps the old costs of its class; else WriteXADD32rm. */
static const char *stem_for(const struct builder *builder, const struct exg_rw *class,
                            const struct exg_costs *costs)
{
	const struct exg_model *model = builder->patch->records.built_in;

	if (!class || class->kind != EXG_RW_COSTS || !exg_starts_with(class->name, "Write") ||
	    !exg_same_costs(costs, &class->stock))
		return exg_textf(builder->patch, "Write%s", builder->opcode->name);
	return exg_textf(builder->patch, "%s%s", class->name,
	                 costs->latency[0] + exg_costs_throughput(model, costs) <
	                                 class->costs.latency[0] +
	                                         exg_costs_throughput(model, &class->costs)
	                         ? "Fast"
	                         : "Slow");
}

/* The opcode's own write or its class's, or one of the model that serves its operation already; or
 * else a new one. */
static struct record *write_for(struct builder *builder, const struct exg_branch *branch,
                                unsigned position)
{
	const struct exg_patch *patch = builder->patch;
	const char *opcode = builder->opcode->name, *body;
	const struct exg_costs wanted = exg_branch_write_for(branch, &branch->wanted, position);
	const struct exg_rw *class = listed_at(&builder->opcode->own, false, position);
	const struct exg_rw *old = branch->writes[position];
	const bool only_latency = !wanted.uops && !wanted.hold_count;
	struct exg_write_text text;

	if (gives(old, &wanted) || gives(class, &wanted))
		return existing(builder, gives(old, &wanted) ? old : class);
	EXG_EACH (rw, &patch->records.all)
		if (gives(*rw, &wanted) && exg_td_is((*rw)->record, "SchedWriteRes") &&
		    exg_serves_operation(*rw, opcode))
			return existing(builder, *rw);
	text = exg_write_text_of(patch, &wanted, only_latency ? NULL : old, opcode);
	body = exg_textf(
		patch, "SchedWriteRes<%s> {\n  let Latency = %s;\n%s  let NumMicroOps = %u;\n}",
		text.resources, text.latency,
		wanted.hold_count ? exg_textf(patch, "  let ReleaseAtCycles = %s;\n", text.cycles)
				  : "",
		wanted.uops);
	if (only_latency)
		return new_record(builder, "", exg_textf(patch, "WriteLatency%s", text.latency),
		                  body);
	return new_record(builder, kin_of(builder, branch), stem_for(builder, class, &wanted),
	                  body);
}

/* The opcode's own read, or the model's for a register beside a folded load; or else a new one. */
static struct record *read_for(struct builder *builder, const struct exg_branch *branch,
                               unsigned position)
{
	const struct exg_patch *patch = builder->patch;
	const int cycles = branch->wanted.advance[position];

	if (branch->reads[position] && branch->reads[position]->costs.advance[0] == cycles)
		return existing(builder, branch->reads[position]);
	if (!cycles)
		return record_named(builder, "ReadDefault", NULL, 0);
	EXG_EACH (rw, &patch->records.all)
		if ((*rw)->kind == EXG_RW_COSTS && (*rw)->costs.advance[0] == cycles &&
		    exg_starts_with((*rw)->name, "ReadAfter") &&
		    exg_opcode_get(builder->opcode->built_in)->info.may_load)
			return record_named(builder, (*rw)->name, NULL, 0);
	return new_record(
		builder, "",
		exg_textf(patch, "Read%s%d", cycles > 0 ? "Advance" : "Delay", abs(cycles)),
		exg_textf(patch, "SchedReadAdvance<%d>;", cycles));
}

/* A new one is named after its condition: ComplexAddressPredicate. */
static struct record *predicate_for(struct builder *builder, const struct exg_branch *branch)
{
	const char *text = branch->predicate, *arguments = strchr(text, '<');
	EXG_SCOPED(buffer) stem = {0};

	if (strlen(text) <= LONGEST_PREDICATE || !arguments)
		return record_named(builder, text, NULL, 0);
	for (const char *word = exg_condition_name(branch->when); *word;
	     word += strspn(word, " -")) {
		const int length = (int)strcspn(word, " -");

		exg_buffer_printf(&stem, "%c%.*s", toupper((unsigned char)*word), length - 1,
		                  word + 1);
		word += length;
	}
	exg_buffer_puts(&stem, "Predicate");
	return new_record(builder, "", stem.data,
	                  exg_textf(builder->patch, "%.*s<\n  %s;", (int)(arguments - text), text,
	                            arguments + 1));
}

static bool is_added_twin(const struct exg_branch *branch)
{
	return branch->when.predicate && !branch->when.negated;
}

/* An arm goes when it has come to cost the same as the one that its instructions would then take:
 * its twin, or the last. */
static bool is_merged(const struct exg_branches *branches, const struct exg_branch *arm)
{
	const struct exg_branch *last = &branches->items[branches->count - 1];

	if (arm == last || !exg_same_costs(&arm->wanted, &arm[1].wanted))
		return false;
	return is_added_twin(arm) || (!exg_same_costs(&arm->old, &last->old) &&
	                              (arm + 1 == last || is_merged(branches, arm + 1)));
}

/* Whether the opcode's variants are to have other arms than in the checkout. */
static bool is_reshaped(const struct exg_branches *branches)
{
	EXG_EACH (arm, branches)
		if (is_merged(branches, arm) != is_added_twin(arm))
			return true;
	return false;
}

/* arms has a predicate and a choice for each arm, in turn. */
static struct record *variant_for(struct builder *builder, const char *kind,
                                  const struct records *arms)
{
	const struct exg_branches *branches = &builder->opcode->branches;
	size_t after = branches->variant ? branches->variant->statement.end : 0, widest = 0;
	EXG_SCOPED(buffer) lines = {0};
	struct record *variant;

	for (size_t i = 0; i < arms->count; i += 2)
		widest = MAX(widest, strlen(arms->items[i]->name));
	for (struct record **arm = arms->items; arm < arms->items + arms->count; arm += 2) {
		exg_buffer_join(&lines, ",\n", "  SchedVar<%s,%*s [%s]>", arm[0]->name,
		                (int)(widest - strlen(arm[0]->name)), "", arm[1]->name);
		after = MAX(after, arm[1]->after);
	}
	variant = new_record(
		builder, kin_of(builder, branches->items),
		exg_textf(builder->patch, "%s%sVariant", kind, builder->opcode->name),
		exg_textf(builder->patch, "Sched%sVariant<[\n%s\n]>;", kind, lines.data));
	variant->after = MAX(variant->after, after);
	while (variant->arms.count < arms->count) {
		struct record *arm = arms->items[variant->arms.count];

		*EXG_PUSH(&variant->arms) = arm;
	}
	return variant;
}

/* What is to stand at one position of the opcode's list. */
static struct record *record_at(struct builder *builder, bool read, unsigned position)
{
	const struct exg_branches *branches = &builder->opcode->branches;
	const struct exg_rw *old = listed_at(&builder->opcode->list, read, position);
	EXG_AUTOFREE struct records arms = {0};
	bool stays = old && !is_reshaped(branches), alike = true;
	struct record *choice = NULL;

	EXG_EACH (branch, branches) {
		const struct exg_rw *had = (read ? branch->reads : branch->writes)[position];

		if (is_merged(branches, branch))
			continue;
		choice = (read ? read_for : write_for)(builder, branch, position);
		*EXG_PUSH(&arms) = predicate_for(builder, branch);
		*EXG_PUSH(&arms) = choice;
		stays = stays && exg_equal(choice->name, had->name);
		alike = alike && choice == arms.items[1];
	}
	if (alike)
		return choice;
	return stays ? existing(builder, old)
	             : variant_for(builder, read ? "Read" : "Write", &arms);
}

/* Opcodes with the same writes and read advances share an InstRW, whatever their reads' names. */
static void add_to_override(struct builder *builder)
{
	const struct exg_branches *branches = &builder->opcode->branches;
	EXG_SCOPED(buffer) key = {0};
	struct records list = {0};
	unsigned reads = 0;
	size_t number;

	for (unsigned i = 0; i < branches->items[0].wanted.write_count; i++)
		exg_buffer_join(&key, " ", "%s",
		                (*EXG_PUSH(&list) = record_at(builder, false, i))->name);
	EXG_EACH (branch, branches) {
		if (!is_merged(branches, branch))
			exg_buffer_add(&key, branch->wanted.advance, sizeof branch->wanted.advance);
		for (unsigned k = reads; k < EXG_MAX_READS; k++)
			reads = branch->wanted.advance[k] ? k + 1 : reads;
	}
	for (unsigned i = 0; i < reads; i++)
		*EXG_PUSH(&list) = record_at(builder, true, i);
	number = exg_map_add(&builder->lists, key.data, key.length);
	if (number == builder->overrides.count)
		*EXG_PUSH(&builder->overrides) = (struct override){.list = list};
	else
		free(list.items);
	*EXG_PUSH(&builder->overrides.items[number].opcodes) = builder->opcode;
}

/* Whether the opcode has moved, and its own class now gives what it is to cost. */
static bool needs_no_instrw(const struct exg_td_opcode *opcode)
{
	EXG_AUTOFREE struct exg_branches own = exg_branches_of(&opcode->own);
	bool fits = own.count == 1 && opcode->can_override, moved = false;

	EXG_EACH (branch, &opcode->branches) {
		fits = fits && exg_same_costs(&branch->wanted, &own.items[0].old);
		moved |= !exg_same_costs(&branch->wanted, &branch->old);
	}
	return fits && moved;
}

static bool is_served(const struct exg_td_opcode *opcode)
{
	EXG_EACH (branch, &opcode->branches) {
		const struct exg_costs costs = exg_branch_costs(branch);

		if (!exg_same_costs(&costs, &branch->wanted))
			return false;
	}
	return !opcode->can_override || !is_reshaped(&opcode->branches);
}

/* An InstRW that has come to say the same as its opcodes' classes goes. */
static void drop_if_redundant(const struct exg_instrw *instrw)
{
	EXG_EACH (opcode, &instrw->opcodes)
		if (!(*opcode)->leaves && !needs_no_instrw(*opcode))
			return;
	EXG_EACH (opcode, &instrw->opcodes)
		(*opcode)->leaves = true;
}

/* Where the first paragraph at the top level of the model's block begins, after the offset. */
static size_t next_paragraph(const struct exg_patch *patch, size_t offset)
{
	const char *code = patch->file.code;
	char last = '{';
	int depth = 0;

	for (size_t at = patch->block.start + 1; at < patch->block.end - 1; at++) {
		if (at >= offset && !depth && (last == ';' || last == '}') &&
		    exg_starts_with(patch->file.text + at, "\n\n"))
			return at + 2;
		depth += (code[at] == '{') - (code[at] == '}');
		if (code[at] > ' ')
			last = code[at];
	}
	return patch->block.end - 1;
}

static void find_place(const struct exg_patch *patch, struct override *override)
{
	const struct exg_td_opcode *first = override->opcodes.items[0];
	const struct exg_instrw *from = first->from;
	size_t after = 0, beside = from ? from->statement.end : 0;
	bool same_opcodes = from && from->opcodes.count == override->opcodes.count;

	EXG_EACH (record, &override->list)
		after = MAX(after, (*record)->after);
	EXG_EACH (opcode, &override->opcodes)
		same_opcodes &= (*opcode)->from == from;
	if (same_opcodes && after <= from->statement.start) {
		override->replaces = from;
		override->place = exg_td_file_line_start(&patch->file, from->statement.start);
		EXG_EACH (opcode, &from->opcodes)
			(*opcode)->leaves = false;
		return;
	}
	for (const struct exg_rw *rw = listed_at(&first->list, false, 0); rw && !beside;
	     rw = rw->parts.count ? rw->parts.items[0] : NULL)
		beside = rw->statement.end;
	override->place = next_paragraph(patch, beside ? MAX(after, beside) : patch->block.end);
}

static int by_place(const void *left, const void *right)
{
	const struct override *a = left, *b = right;

	return a->place != b->place ? EXG_COMPARE(a->place, b->place)
	                            : EXG_COMPARE(a->opcodes.items[0], b->opcodes.items[0]);
}

/* Appends the record's definition after those of its parts, unless that is done. */
static void define(struct record *record, struct exg_buffer *out)
{
	if (!record->body)
		return;
	EXG_EACH (arm, &record->arms)
		define(*arm, out);
	exg_buffer_printf(out, "def %s : %s\n", record->name, record->body);
	record->body = NULL;
}

static void write_override(struct exg_patch *patch, const struct override *override)
{
	struct exg_td_file *file = &patch->file;
	EXG_SCOPED(buffer) text = {0};
	EXG_SCOPED(buffer) list = {0};

	if (exg_td_file_line_start(file, override->place) != override->place)
		exg_buffer_putc(&text, '\n');
	if (!override->replaces && *patch->measured_cpu)
		exg_buffer_printf(&text, "// Differs from its class, as measured on %s.\n",
		                  patch->measured_cpu);
	EXG_EACH (record, &override->list) {
		define(*record, &text);
		exg_buffer_put_item(&list, ", ", (*record)->name);
	}
	if (override->replaces)
		exg_td_file_replace(file,
		                    exg_inside(exg_syntax_brackets(
					    file->code, override->replaces->statement, '[')),
		                    exg_buffer_text(&list));
	else
		exg_buffer_printf(
			&text, "%s\n\n",
			exg_instrw_text(patch, exg_buffer_text(&list), &override->opcodes));
	exg_td_file_insert(file, override->place, exg_buffer_text(&text));
}

static int commonest_first(const void *left, const void *right)
{
	const struct exg_td_opcode *a = *(void *const *)left, *b = *(void *const *)right;

	return a->weight != b->weight ? EXG_COMPARE(b->weight, a->weight) : EXG_COMPARE(a, b);
}

static void free_builder(struct builder *builder)
{
	EXG_EACH (record, &builder->all) {
		free((*record)->arms.items);
		free(*record);
	}
	EXG_EACH (override, &builder->overrides) {
		free(override->list.items);
		free(override->opcodes.items);
	}
	free(builder->all.items);
	free(builder->overrides.items);
	exg_map_free(&builder->names);
	exg_map_free(&builder->lists);
}

/* A new record is named after the first opcode that needs it, so the commonest go first. */
void exg_add_overrides(struct exg_patch *patch)
{
	EXG_AUTOFREE struct exg_opcode_set needy = {0};
	struct builder builder = {.patch = patch};

	EXG_EACH (opcode, &patch->records.opcodes)
		if ((opcode->leaves = !is_served(opcode)) && !needs_no_instrw(opcode))
			*EXG_PUSH(&needy) = opcode;
	EXG_EACH (instrw, &patch->records.instrws)
		drop_if_redundant(instrw);
	if (!needy.count)
		return;
	qsort(needy.items, needy.count, sizeof(void *), commonest_first);
	EXG_EACH (opcode, &needy) {
		builder.opcode = *opcode;
		add_to_override(&builder);
	}
	EXG_EACH (override, &builder.overrides)
		find_place(patch, override);
	qsort(builder.overrides.items, builder.overrides.count, sizeof(struct override), by_place);
	EXG_EACH (override, &builder.overrides)
		write_override(patch, override);
	free_builder(&builder);
}
