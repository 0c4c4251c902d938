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

/* Something that an InstRW or a variant names. Records with the same key are one. */
struct record {
	const char *key;
	const char *name;    /* NULL until a new record is written */
	size_t after;        /* the offset by which all that it needs of the file is defined */
	char *body;          /* a new record's text after "def NAME : ", unless it has arms */
	struct records arms; /* a new variant's predicates and choices, in turn */
	/* Its name is the model's prefix and these. Without a stem, it is named after its users. */
	const char *kind, *suffix;
	char stem[32];
	const char *contrast; /* to their class: "Slow", "Fast" or NULL */
	struct exg_opcode_set users;
};

struct override {
	struct records list;
	struct exg_opcode_set opcodes;
	const struct exg_instrw *replaces; /* one that has just these opcodes, and takes the list */
	size_t place, number;
};

struct builder {
	struct exg_patch_plan *plan;
	size_t opcode; /* the one at hand */
	struct exg_map keys, lists;
	struct records all;                  /* numbered as the keys are */
	EXG_LIST(struct override) overrides; /* numbered as the lists are */
};

static const char *name_of(const struct builder *builder, size_t opcode)
{
	return builder->plan->records.opcodes.items[opcode].name;
}

static struct record *record_for(struct builder *builder, const char *key)
{
	const size_t number = exg_map_add(&builder->keys, key, strlen(key));
	struct record *record;

	if (number == builder->all.count)
		*EXG_PUSH(&builder->all) = exg_alloc(1, sizeof *record);
	record = builder->all.items[number];
	record->key = builder->keys.items[number].bytes;
	if (!exg_opcode_set_has(&record->users, builder->opcode))
		*EXG_PUSH(&record->users) = builder->opcode;
	return record;
}

static struct record *existing(struct builder *builder, const char *name, size_t after)
{
	struct record *record = record_for(builder, name);

	record->name = record->key;
	record->after = after;
	return record;
}

/* Only opcodes of one kin share the record.  */
static struct record *new_record(struct builder *builder, const char *body, const char *kin,
                                 const char *kind, const char *stem, const char *suffix)
{
	struct exg_buffer key = {0};
	struct record *record;

	exg_buffer_printf(&key, "%s %s", kin, body);
	record = record_for(builder, key.data);
	if (!record->body)
		record->body = exg_strdup(body);
	snprintf(record->stem, sizeof record->stem, "%s", stem);
	record->kind = kind;
	record->suffix = suffix;
	exg_buffer_free(&key);
	return record;
}

/* The write or read at that position in a list, or NULL. */
static const struct exg_rw *listed_at(const struct exg_rws *list, bool read, unsigned position)
{
	for (size_t i = 0; i < list->count; i++)
		if (list->items[i]->is_read == read && !position--)
			return list->items[i];
	return NULL;
}

/* As bits: whether it is a stack, string, locked or x87 instruction, or a gather. */
static unsigned sort_of(const struct exg_planned_opcode *planned)
{
	const struct exg_opcode *opcode = exg_opcode_get(planned->built_in);
	unsigned sort = opcode->traits & (EXG_STACK | EXG_STRING | EXG_LOCKED | EXG_CLEARS_MASK);

	for (unsigned i = 0; i < opcode->info.implicit_def_count; i++)
		sort |= exg_equal(exg_register_name(opcode->info.implicit_defs[i]), "FPSW");
	return sort;
}

struct kin {
	char text[96];
};

/* Opcodes are of one kin if they have one class, whatever its size, and are of one sort; those that
 * keep the class's old costs may be of any. Where the class is a placeholder, they must do the same
 * operation. */
static struct kin kin_of(const struct builder *builder, const struct exg_branch *branch)
{
	static const char *const sizes[] = {"Ld", "X", "Y", "Z", "64"};
	const struct exg_rw *class =
		listed_at(&builder->plan->records.operands[builder->opcode].own, false, 0);
	const bool moves = exg_costs_differences(&branch->old, &branch->wanted);
	struct kin kin;

	if (!class || class->stock.latency[0] == EXG_PLACEHOLDER_LATENCY ||
	    class->kind == EXG_RW_OPAQUE) {
		snprintf(kin.text, sizeof kin.text, "%s",
		         exg_operation_of(name_of(builder, builder->opcode)).text);
		return kin;
	}
	snprintf(kin.text, sizeof kin.text, "%x %s",
	         moves ? sort_of(&builder->plan->opcodes[builder->opcode]) : 0, class->name);
	for (size_t i = 0; i < EXG_COUNT(sizes); i++)
		if (exg_ends_with(kin.text, sizes[i]))
			kin.text[strlen(kin.text) - strlen(sizes[i])] = '\0';
	return kin;
}

static const char *contrast(const struct builder *builder, const struct exg_costs *costs,
                            const struct exg_rw *class)
{
	const struct exg_model *model = builder->plan->records.built_in;
	const struct exg_costs usual = exg_rw_costs(class);
	const double slower =
		costs->latency[0] != usual.latency[0]
			? costs->latency[0] - usual.latency[0]
			: exg_costs_throughput(model, costs) - exg_costs_throughput(model, &usual);

	return slower > 0 ? "Slow" : slower < 0 ? "Fast" : NULL;
}

static bool gives(const struct exg_rw *rw, const struct exg_costs *costs)
{
	const struct exg_costs own = exg_rw_costs(rw);

	return rw && rw->name && rw->kind <= EXG_RW_SEQUENCE && !exg_costs_differences(&own, costs);
}

/* A write of the model's own that has the costs, and serves the same operation already; or NULL. */
static const struct exg_rw *related_write(const struct builder *builder,
                                          const struct exg_costs *costs)
{
	const struct exg_rws *all = &builder->plan->records.all;

	for (size_t i = 0; i < all->count; i++) {
		const struct exg_rw *rw = all->items[i];

		if (rw->shared || !exg_td_is(rw->record, "SchedWriteRes") || !gives(rw, costs))
			continue;
		for (size_t k = 0; k < rw->users.count; k++)
			if (exg_same_operation(name_of(builder, rw->users.items[k]),
			                       name_of(builder, builder->opcode)))
				return rw;
	}
	return NULL;
}

static struct record *write_for(struct builder *builder, const struct exg_branch *branch,
                                unsigned position)
{
	const struct exg_costs wanted = exg_branch_write_for(branch, &branch->wanted, position);
	const struct exg_rw *class =
		listed_at(&builder->plan->records.operands[builder->opcode].own, false, position);
	const struct exg_rw *old = branch->writes[position],
			    *reused = gives(old, &wanted) ? old : class;
	const bool only_latency = !wanted.uops && !wanted.hold_count;
	struct exg_buffer body = {0};
	struct exg_write_text text;
	struct record *record;
	char stem[32];

	if (gives(reused, &wanted) || (reused = related_write(builder, &wanted)))
		return existing(builder, reused->name, reused->statement.end);
	text = exg_write_text_of(builder->plan, &wanted, only_latency ? NULL : old,
	                         builder->opcode);
	exg_buffer_printf(&body, "SchedWriteRes<%s> {\n  let Latency = %s;\n", text.resources,
	                  text.latency);
	if (wanted.hold_count)
		exg_buffer_printf(&body, "  let ReleaseAtCycles = %s;\n", text.cycles);
	exg_buffer_printf(&body, "  let NumMicroOps = %u;\n}", wanted.uops);
	snprintf(stem, sizeof stem, "Latency%d", wanted.latency[0]);
	record = new_record(builder, body.data, only_latency ? "" : kin_of(builder, branch).text,
	                    "Write", only_latency ? stem : "", "");
	record->contrast = contrast(builder, &wanted, class);
	exg_buffer_free(&body);
	return record;
}

/* The model's own read for a register beside a folded load, if it has that many cycles. */
static const char *read_after_load(const struct builder *builder, int cycles)
{
	const struct exg_rws *all = &builder->plan->records.all;
	const struct exg_opcode_info *info =
		&exg_opcode_get(builder->plan->opcodes[builder->opcode].built_in)->info;

	for (size_t i = 0; info->may_load && i < all->count; i++) {
		const struct exg_rw *rw = all->items[i];

		if (rw->is_read && rw->kind == EXG_RW_COSTS && rw->costs.advance[0] == cycles &&
		    exg_starts_with(rw->name, "ReadAfter"))
			return rw->name;
	}
	return NULL;
}

static struct record *read_for(struct builder *builder, const struct exg_branch *branch,
                               unsigned position)
{
	const struct exg_rw *old = branch->reads[position];
	const int cycles = branch->wanted.advance[position];
	const char *name = cycles ? read_after_load(builder, cycles) : "ReadDefault";
	char body[64], stem[32];

	if (old && old->costs.advance[0] == cycles)
		return existing(builder, old->name, old->statement.end);
	if (name)
		return existing(builder, name, 0);
	snprintf(body, sizeof body, "SchedReadAdvance<%d>;", cycles);
	snprintf(stem, sizeof stem, "%s%d", cycles > 0 ? "Advance" : "Delay", abs(cycles));
	return new_record(builder, body, "", "Read", stem, "");
}

static struct record *predicate_for(struct builder *builder, const struct exg_branch *branch)
{
	const struct exg_rw *variant = builder->plan->opcodes[builder->opcode].branches.variant;
	const size_t after = variant ? variant->statement.end : 0,
		     name = strcspn(branch->predicate, "<");
	struct exg_buffer body = {0}, stem = {0};
	struct record *record;

	if (strlen(branch->predicate) <= LONGEST_PREDICATE || !branch->predicate[name])
		return existing(builder, branch->predicate, after);
	exg_buffer_printf(&body, "%.*s<\n  %s;", (int)name, branch->predicate,
	                  branch->predicate + name + 1);
	for (const char *at = exg_condition_name(branch->when), *first = at; *at; at++)
		if (isalpha((unsigned char)*at))
			exg_buffer_putc(&stem, at == first || !isalpha((unsigned char)at[-1])
			                               ? (char)toupper((unsigned char)*at)
			                               : *at);
	record = new_record(builder, body.data, "", "", exg_buffer_text(&stem), "Predicate");
	exg_buffer_free(&stem);
	record->after = after;
	exg_buffer_free(&body);
	return record;
}

static bool is_added_twin(const struct exg_branch *branch)
{
	return branch->when.predicate && !branch->when.negated;
}

/* An arm goes when it has come to cost the same as the one that its instructions would then take:
 * its twin, or the last. */
static bool is_merged(const struct exg_branches *branches, size_t number)
{
	const struct exg_branch *arm = &branches->items[number];

	if (number + 1 == branches->count || exg_costs_differences(&arm->wanted, &arm[1].wanted))
		return false;
	return is_added_twin(arm) ||
	       (exg_costs_differences(&arm->old, &branches->items[branches->count - 1].old) &&
	        (number + 2 == branches->count || is_merged(branches, number + 1)));
}

/* Whether the opcode's variants are to have other arms than in the checkout. */
static bool is_reshaped(const struct exg_branches *branches)
{
	for (size_t i = 0; i < branches->count; i++)
		if (is_merged(branches, i) != is_added_twin(&branches->items[i]))
			return true;
	return false;
}

/* choices has a record for each branch. */
static struct record *variant_for(struct builder *builder, bool read, struct record *const *choices)
{
	const struct exg_branches *branches = &builder->plan->opcodes[builder->opcode].branches;
	struct exg_buffer key = {0};
	struct records arms = {0};
	struct record *variant;

	for (size_t i = 0; i < branches->count; i++) {
		if (is_merged(branches, i))
			continue;
		*EXG_PUSH(&arms) = predicate_for(builder, &branches->items[i]);
		*EXG_PUSH(&arms) = choices[i];
		exg_buffer_printf(&key, "%s [%s]", branches->items[i].predicate, choices[i]->key);
	}
	variant = new_record(builder, exg_buffer_text(&key), kin_of(builder, branches->items).text,
	                     read ? "Read" : "Write", "", "Variant");
	free(variant->arms.items);
	variant->arms = arms;
	for (size_t i = 0; i < arms.count; i++)
		if (arms.items[i]->after > variant->after)
			variant->after = arms.items[i]->after;
	exg_buffer_free(&key);
	return variant;
}

/* What is to stand at one position of the opcode's list. */
static struct record *record_at(struct builder *builder, bool read, unsigned position)
{
	const struct exg_branches *branches = &builder->plan->opcodes[builder->opcode].branches;
	const struct exg_rw *old =
		listed_at(&builder->plan->records.operands[builder->opcode].list, read, position);
	struct record **choices = exg_alloc(branches->count, sizeof(struct record *)), *record;
	bool stays = old && !is_reshaped(branches), alike = true;

	for (size_t i = branches->count; i-- > 0;) {
		const struct exg_branch *branch = &branches->items[i];
		const struct exg_rw *had = (read ? branch->reads : branch->writes)[position];

		choices[i] = is_merged(branches, i)
		                     ? choices[i + 1]
		                     : (read ? read_for : write_for)(builder, branch, position);
		stays = stays && had->name && choices[i]->name &&
		        exg_equal(choices[i]->name, had->name);
		alike = alike && choices[i] == choices[branches->count - 1];
	}
	if (alike)
		record = choices[0];
	else if (stays)
		record = existing(builder, old->name, old->statement.end);
	else
		record = variant_for(builder, read, choices);
	free(choices);
	return record;
}

static void add_to_override(struct builder *builder)
{
	const struct exg_branches *branches = &builder->plan->opcodes[builder->opcode].branches;
	struct records list = {0};
	unsigned reads = 0;
	size_t number;

	for (size_t i = 0; i < branches->count; i++)
		for (unsigned k = reads; k < EXG_MAX_READS; k++)
			if (branches->items[i].wanted.advance[k])
				reads = k + 1;
	for (unsigned i = 0; i < branches->items[0].wanted.write_count; i++)
		*EXG_PUSH(&list) = record_at(builder, false, i);
	for (unsigned i = 0; i < reads; i++)
		*EXG_PUSH(&list) = record_at(builder, true, i);
	EXG_SCOPED(buffer) key = {0};
	const unsigned writes = branches->items[0].wanted.write_count;
	exg_buffer_add(&key, list.items, writes * sizeof(struct record *));
	EXG_EACH (branch, branches)
		exg_buffer_add(&key, branch->wanted.advance, sizeof branch->wanted.advance);
	number = exg_map_add(&builder->lists, key.data, key.length);
	if (number == builder->overrides.count)
		*EXG_PUSH(&builder->overrides) = (struct override){.list = list, .number = number};
	else
		free(list.items);
	*EXG_PUSH(&builder->overrides.items[number].opcodes) = builder->opcode;
}

/* Whether the opcode has moved, and its own class now gives what it is to cost. */
static bool needs_no_instrw(const struct exg_patch_plan *plan, size_t opcode)
{
	const struct exg_branches *branches = &plan->opcodes[opcode].branches;
	struct exg_branches own = exg_branches_of(&plan->records.operands[opcode].own);
	bool fits = own.count == 1 && plan->opcodes[opcode].can_override, moved = false;

	for (size_t i = 0; fits && i < branches->count; i++) {
		fits = !exg_costs_differences(&branches->items[i].wanted, &own.items[0].old);
		moved |= exg_costs_differences(&branches->items[i].wanted, &branches->items[i].old);
	}
	exg_branches_free(&own);
	return fits && moved;
}

static bool is_served(const struct exg_planned_opcode *opcode)
{
	for (size_t i = 0; i < opcode->branches.count; i++) {
		const struct exg_costs costs = exg_branch_costs(&opcode->branches.items[i]);

		if (exg_costs_differences(&costs, &opcode->branches.items[i].wanted))
			return false;
	}
	return !opcode->can_override || !is_reshaped(&opcode->branches);
}

/* An InstRW that has come to say the same as its opcodes' classes goes. */
static void drop_if_redundant(const struct exg_patch_plan *plan, const struct exg_instrw *instrw,
                              bool *leaving)
{
	for (size_t i = 0; i < instrw->opcodes.count; i++)
		if (!leaving[instrw->opcodes.items[i]] &&
		    !needs_no_instrw(plan, instrw->opcodes.items[i]))
			return;
	for (size_t i = 0; i < instrw->opcodes.count; i++)
		leaving[instrw->opcodes.items[i]] = true;
}

/* Where the first paragraph at the top level of the model's block begins, after the offset. */
static size_t next_paragraph(const struct exg_patch_plan *plan, size_t offset)
{
	const char *code = plan->file.code;
	char last = '{';
	int depth = 0;

	for (size_t at = plan->block.start + 1; at < plan->block.end - 1; at++) {
		if (at >= offset && !depth && (last == ';' || last == '}') &&
		    exg_starts_with(plan->file.text + at, "\n\n"))
			return at + 2;
		depth += (code[at] == '{') - (code[at] == '}');
		if (code[at] > ' ')
			last = code[at];
	}
	return plan->block.end - 1;
}

static void find_place(const struct exg_patch_plan *plan, struct override *override, bool *leaving)
{
	const struct exg_operand_rws *first = &plan->records.operands[override->opcodes.items[0]];
	const struct exg_instrw *from = first->from;
	size_t after = 0, beside = from ? from->statement.end : 0;
	bool same_opcodes = from && from->opcodes.count == override->opcodes.count;

	for (size_t i = 0; i < override->list.count; i++)
		if (override->list.items[i]->after > after)
			after = override->list.items[i]->after;
	for (size_t i = 0; same_opcodes && i < from->opcodes.count; i++)
		same_opcodes = exg_opcode_set_has(&override->opcodes, from->opcodes.items[i]);
	if (same_opcodes && after <= from->statement.start) {
		override->replaces = from;
		override->place = exg_td_file_line_start(&plan->file, from->statement.start);
		for (size_t i = 0; i < from->opcodes.count; i++)
			leaving[from->opcodes.items[i]] = false;
		return;
	}
	for (const struct exg_rw *rw = listed_at(&first->list, false, 0); rw && !beside;
	     rw = rw->parts.count ? rw->parts.items[0] : NULL)
		beside = rw->statement.end;
	override->place = next_paragraph(plan, !beside          ? plan->block.end
	                                       : after > beside ? after
	                                                        : beside);
}

static int by_place(const void *left, const void *right)
{
	const struct override *a = left, *b = right;

	return a->place != b->place ? EXG_COMPARE(a->place, b->place)
	                            : EXG_COMPARE(a->number, b->number);
}

/* Zn3WriteStoreSlow after the class of several operations; else Zn3WriteXADD32rm after the
 * commonest opcode. */
static void add_stem(const struct exg_patch_plan *plan, const struct record *record, bool by_class,
                     struct exg_buffer *out)
{
	const struct exg_td_opcode *opcodes = plan->records.opcodes.items;
	size_t first = record->users.items[0];
	const struct exg_rw *class = listed_at(&plan->records.operands[first].own, false, 0);
	bool several = false;

	for (size_t i = 1; i < record->users.count; i++) {
		const size_t user = record->users.items[i];

		several |= !exg_same_operation(opcodes[user].name, opcodes[first].name);
		first = plan->opcodes[user].weight > plan->opcodes[first].weight ? user : first;
	}
	if (by_class && several && (record->contrast || *record->suffix) && class &&
	    exg_starts_with(class->name, "Write"))
		exg_buffer_printf(out, "%s%s", class->name + strlen("Write"),
		                  record->contrast ? record->contrast : "");
	else
		exg_buffer_puts(out, opcodes[first].name);
}

/* A free name, or the one that the record had in an earlier commit. */
static const char *name_record(struct exg_patch_plan *plan, const struct record *record)
{
	const size_t number = exg_map_add(&plan->new_records, record->key, strlen(record->key));

	for (unsigned attempt = 0; number == plan->new_names.count; attempt++) {
		struct exg_buffer name = {0};

		exg_buffer_printf(&name, "%s%s%s", plan->prefix, record->kind, record->stem);
		if (!*record->stem)
			add_stem(plan, record, !attempt, &name);
		exg_buffer_puts(&name, record->suffix);
		if (attempt > 1)
			exg_buffer_printf(&name, "_%u", attempt);
		if (!exg_td_defines(plan->records.td, name.data))
			exg_map_add(&plan->new_names, name.data, name.length);
		exg_buffer_free(&name);
	}
	return plan->new_names.items[number].bytes;
}

/* Names the record, and appends its definition after those of its parts, unless that is done. */
static void define(struct exg_patch_plan *plan, struct record *record, struct exg_buffer *out)
{
	struct record **arms = record->arms.items;
	size_t widest = 0;

	if (record->name)
		return;
	for (size_t i = 0; i < record->arms.count; i++) {
		define(plan, arms[i], out);
		if (i % 2 == 0 && strlen(arms[i]->name) > widest)
			widest = strlen(arms[i]->name);
	}
	record->name = name_record(plan, record);
	if (!arms) {
		exg_buffer_printf(out, "def %s : %s\n", record->name, record->body);
		return;
	}
	exg_buffer_printf(out, "def %s : Sched%sVariant<[", record->name, record->kind);
	for (size_t i = 0; i < record->arms.count; i += 2)
		exg_buffer_printf(out, "%s\n  SchedVar<%s,%*s [%s]>", i ? "," : "", arms[i]->name,
		                  (int)(widest - strlen(arms[i]->name)), "", arms[i + 1]->name);
	exg_buffer_puts(out, "\n]>;\n");
}

static void write_override(struct exg_patch_plan *plan, const struct override *override)
{
	struct exg_td_file *file = &plan->file;
	struct exg_buffer text = {0}, list = {0};

	if (exg_td_file_line_start(file, override->place) != override->place)
		exg_buffer_putc(&text, '\n');
	if (!override->replaces && *plan->measured_cpu)
		exg_buffer_printf(&text, "// Differs from its class, as measured on %s.\n",
		                  plan->measured_cpu);
	for (size_t i = 0; i < override->list.count; i++) {
		define(plan, override->list.items[i], &text);
		exg_buffer_join(&list, ", ", "%s", override->list.items[i]->name);
	}
	if (override->replaces) {
		const struct exg_extent old =
			exg_syntax_brackets(file->code, override->replaces->statement, '[');

		exg_td_file_replace(file, (struct exg_extent){old.start + 1, old.end - 1},
		                    exg_buffer_text(&list));
	} else {
		exg_write_instrw(plan, exg_buffer_text(&list), &override->opcodes, &text);
		exg_buffer_puts(&text, "\n\n");
	}
	exg_td_file_insert(file, override->place, exg_buffer_text(&text));
	exg_buffer_free(&text);
	exg_buffer_free(&list);
}

static void free_builder(struct builder *builder)
{
	for (size_t i = 0; i < builder->all.count; i++) {
		free(builder->all.items[i]->body);
		free(builder->all.items[i]->arms.items);
		free(builder->all.items[i]->users.items);
		free(builder->all.items[i]);
	}
	for (size_t i = 0; i < builder->overrides.count; i++) {
		free(builder->overrides.items[i].list.items);
		free(builder->overrides.items[i].opcodes.items);
	}
	free(builder->all.items);
	free(builder->overrides.items);
	exg_map_free(&builder->keys);
	exg_map_free(&builder->lists);
}

void exg_add_overrides(struct exg_patch_plan *plan)
{
	struct builder builder = {.plan = plan};
	bool *leaving = exg_alloc(plan->records.opcodes.count + 1, sizeof *leaving);

	for (; builder.opcode < plan->records.opcodes.count; builder.opcode++)
		if ((leaving[builder.opcode] = !is_served(&plan->opcodes[builder.opcode])) &&
		    !needs_no_instrw(plan, builder.opcode))
			add_to_override(&builder);
	for (size_t i = 0; i < plan->records.instrw_count; i++)
		drop_if_redundant(plan, &plan->records.instrws[i], leaving);
	for (size_t i = 0; i < builder.overrides.count; i++)
		find_place(plan, &builder.overrides.items[i], leaving);
	if (builder.overrides.count)
		qsort(builder.overrides.items, builder.overrides.count,
		      sizeof *builder.overrides.items, by_place);
	for (size_t i = 0; i < builder.overrides.count; i++)
		write_override(plan, &builder.overrides.items[i]);
	for (size_t i = 0; i < plan->records.instrw_count; i++)
		exg_take_out_of_instrw(plan, &plan->records.instrws[i], leaving);
	exg_take_out_unused(plan);
	free(leaving);
	free_builder(&builder);
}
