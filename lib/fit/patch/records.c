#include "fit/patch/plan.h"

/* What is known of one SchedWrite or SchedRead record. */
struct meaning {
	const struct exg_td_value *alias, *costs; /* what this model says of it */
	struct exg_rw *rw;
};

struct reader {
	struct exg_records *records;
	struct exg_map numbers;
	EXG_LIST(struct meaning) meanings;
};

/* Valid until the next call. */
static struct meaning *meaning_of(struct reader *reader, const struct exg_td_value *record)
{
	size_t number = exg_map_add(&reader->numbers, &record, sizeof(void *));

	return number < reader->meanings.count ? &reader->meanings.items[number]
	                                       : EXG_PUSH(&reader->meanings);
}

static int number_in(const struct exg_td_value *record, const char *field)
{
	return (int)exg_td_number(exg_td_field(record, field));
}

static bool is_ours(const struct exg_records *records, const struct exg_td_value *record)
{
	return exg_td_field(record, "SchedModel") == records->model;
}

static unsigned resource_named(const struct exg_records *records, const char *name)
{
	size_t number;

	if (records->fork && exg_map_find(&records->fork->new_names, name, strlen(name), &number))
		name = records->fork->old_names.items[number].bytes;
	return exg_resource_named(records->built_in, name);
}

static bool read_write_costs(const struct exg_records *records, struct exg_rw *rw)
{
	static const char *const flags[] = {"Unsupported", "BeginGroup", "EndGroup", "SingleIssue",
	                                    "RetireOOO"};
	const struct exg_td_value *names = exg_td_field(rw->record, "ProcResources");
	const struct exg_td_value *cycles = exg_td_field(rw->record, "ReleaseAtCycles");

	rw->costs.write_count = 1;
	rw->costs.latency[0] = number_in(rw->record, "Latency");
	rw->costs.uops = (unsigned)number_in(rw->record, "NumMicroOps");
	for (size_t i = 0; i < exg_td_count(names); i++) {
		unsigned listed = resource_named(records, exg_td_text(exg_td_item(names, i)));
		unsigned resource = exg_first_alike(records->built_in, listed);
		int64_t held = exg_td_count(cycles) ? exg_td_number(exg_td_item(cycles, i)) : 1;

		if (!listed || i == EXG_MAX_HOLDS)
			return false;
		rw->listed[rw->listed_count++] = listed;
		exg_costs_hold(&rw->costs, resource,
		               exg_costs_cycles_on(&rw->costs, resource) + (unsigned)held);
	}
	EXG_EACH_OF (flag, flags)
		if (number_in(rw->record, *flag))
			return false;
	return !exg_td_count(exg_td_field(rw->record, "AcquireAtCycles")) &&
	       (!exg_td_count(cycles) || exg_td_count(cycles) == exg_td_count(names));
}

static bool read_advance(struct exg_rw *rw)
{
	rw->costs.advance[0] = number_in(rw->record, "Cycles");
	return !number_in(rw->record, "Unsupported") &&
	       !exg_td_count(exg_td_field(rw->record, "ValidWrites"));
}

static struct exg_rw *new_rw(struct exg_records *records, unsigned kind)
{
	struct exg_rw *rw = exg_alloc(1, sizeof *rw);

	*rw = (struct exg_rw){.name = "", .kind = kind, .change = EXG_NO_CHANGE};
	return *EXG_PUSH(&records->all) = rw;
}

static struct exg_rw *resolve(struct reader *reader, const struct exg_td_value *record);

static void resolve_list(struct reader *reader, const struct exg_td_value *list, struct exg_rws *to)
{
	for (size_t i = 0; i < exg_td_count(list); i++)
		*EXG_PUSH(to) = resolve(reader, exg_td_item(list, i));
}

static void read_variant(struct reader *reader, struct exg_rw *rw)
{
	const struct exg_td_value *choices = exg_td_field(rw->record, "Variants");

	rw->kind = number_in(rw->record, "Variadic") ? EXG_RW_OPAQUE : EXG_RW_VARIANT;
	for (size_t i = 0; i < exg_td_count(choices); i++) {
		const struct exg_td_value *list = exg_td_field(exg_td_item(choices, i), "Selected");
		struct exg_rw *part;

		if (exg_td_count(list) == 1) {
			part = resolve(reader, exg_td_item(list, 0));
		} else {
			part = new_rw(reader->records, EXG_RW_SEQUENCE);
			resolve_list(reader, list, &part->parts);
		}
		*EXG_PUSH(&rw->parts) = part;
	}
}

static struct exg_rw *resolve(struct reader *reader, const struct exg_td_value *record)
{
	struct meaning known = *meaning_of(reader, record);
	struct exg_rw *rw;

	/* llvm-tblgen refuses an alias of an alias, so there is no circle to follow. */
	if (known.alias)
		known = *meaning_of(reader, record = known.alias);
	if (known.rw)
		return known.rw;
	rw = meaning_of(reader, record)->rw = new_rw(reader->records, EXG_RW_COSTS);
	rw->name = exg_td_text(record);
	rw->is_read = exg_td_is(record, "SchedRead");
	rw->record = known.costs ? known.costs : record;
	if (exg_td_is(record, "SchedVariant")) {
		read_variant(reader, rw);
	} else if (exg_td_is(record, "WriteSequence")) {
		rw->kind = EXG_RW_SEQUENCE;
		for (int i = 0; i < number_in(record, "Repeat"); i++)
			resolve_list(reader, exg_td_field(record, "Writes"), &rw->parts);
	} else if (rw->is_read ? !read_advance(rw)
	                       : !exg_td_is(rw->record, "ProcWriteResources") ||
	                                 !read_write_costs(reader->records, rw)) {
		rw->kind = EXG_RW_OPAQUE;
	}
	rw->stock = rw->costs;
	return rw;
}

/* For the model's records of a class that give costs to the write or read in a field. */
static void read_costs_of(struct reader *reader, const char *class_name, const char *field)
{
	const struct exg_td_value *all = exg_td_records(reader->records->td, class_name), *record;

	for (size_t i = 0; (record = exg_td_item(all, i)); i++)
		if (is_ours(reader->records, record))
			meaning_of(reader, exg_td_field(record, field))->costs = record;
	/* Even one that no opcode uses may share its defm with one that is edited. */
	for (size_t i = 0; (record = exg_td_item(all, i)); i++)
		if (is_ours(reader->records, record))
			resolve(reader, exg_td_field(record, field));
}

static void read_aliases(struct reader *reader)
{
	const struct exg_td_value *all = exg_td_records(reader->records->td, "SchedAlias"), *record;

	for (size_t i = 0; (record = exg_td_item(all, i)); i++)
		if (is_ours(reader->records, record))
			meaning_of(reader, exg_td_field(record, "MatchRW"))->alias =
				exg_td_field(record, "AliasRW");
}

static bool read_instrw(struct exg_records *records, struct exg_instrw *instrw,
                        struct exg_error *error)
{
	const struct exg_td_location at = exg_td_locate(records->td, instrw->record);
	struct exg_origin origin = {at.path, 1};
	const char *fault = NULL;

	if (!exg_opcode_set_add(&instrw->opcodes, records,
	                        exg_td_field(instrw->record, "Instrs")) ||
	    !instrw->opcodes.count)
		fault = "has a pattern that matches nothing, or an operator that exg does not know";
	EXG_EACH (opcode, &instrw->opcodes) {
		if ((*opcode)->from)
			fault = "names an opcode that another InstRW of the model has too";
		(*opcode)->from = instrw;
	}
	for (size_t i = 0; fault && i < at.offset; i++)
		origin.line += at.text[i] == '\n';
	return !fault || exg_fail_at(error, origin, "this InstRW %s", fault);
}

static void add_user(const struct exg_rws *list, struct exg_td_opcode *opcode)
{
	EXG_EACH (rw, list) {
		struct exg_opcode_set *users = &(*rw)->users;

		if (!users->count || users->items[users->count - 1] != opcode)
			*EXG_PUSH(users) = opcode;
		add_user(&(*rw)->parts, opcode);
	}
}

static bool read_opcodes(struct reader *reader, struct exg_error *error)
{
	struct exg_records *records = reader->records;
	const struct exg_td_value *all = exg_td_records(records->td, "Instruction"), *record;

	for (size_t i = 0; (record = exg_td_item(all, i)); i++) {
		struct exg_td_opcode *opcode = EXG_PUSH(&records->opcodes);

		opcode->name = exg_pooled(&records->names, exg_td_text(record));
		resolve_list(reader, exg_td_field(record, "SchedRW"), &opcode->own);
	}
	all = exg_td_records(records->td, "InstRW");
	for (size_t i = 0; (record = exg_td_item(all, i)); i++)
		if (is_ours(records, record))
			EXG_PUSH(&records->instrws)->record = record;
	EXG_EACH (instrw, &records->instrws)
		if (!read_instrw(records, instrw, error))
			return false;
	EXG_EACH (opcode, &records->opcodes) {
		if (opcode->from)
			resolve_list(reader,
			             exg_td_field(opcode->from->record, "OperandReadWrites"),
			             &opcode->list);
		for (size_t i = 0; !opcode->from && i < opcode->own.count; i++)
			*EXG_PUSH(&opcode->list) = opcode->own.items[i];
		add_user(&opcode->list, opcode);
		opcode->branches = exg_branches_of(&opcode->list);
	}
	return true;
}

const struct exg_td_value *exg_records_find(const struct exg_records *records,
                                            const char *class_name, const char *name)
{
	const struct exg_td_value *all = exg_td_records(records->td, class_name), *record;

	for (size_t i = 0; (record = exg_td_item(all, i)); i++)
		if (exg_equal(exg_td_text(record), name) ||
		    exg_equal(exg_td_text(exg_td_field(record, "Name")), name))
			return record;
	return NULL;
}

bool exg_records_read(struct exg_records *records, const char *cpu, struct exg_error *error)
{
	struct reader reader = {.records = records};
	bool whole;

	if (!records->td)
		return false;
	records->model = exg_td_field(exg_records_find(records, "Processor", cpu), "SchedModel");
	if (!records->model || number_in(records->model, "NoModel"))
		return exg_fail(error,
		                "the checkout has no scheduling model for %s; "
		                "name with --mcpu the CPU whose model is to be patched",
		                cpu);
	read_aliases(&reader);
	read_costs_of(&reader, "WriteRes", "WriteType");
	read_costs_of(&reader, "ReadAdvance", "ReadType");
	whole = read_opcodes(&reader, error);
	exg_map_free(&reader.numbers);
	free(reader.meanings.items);
	return whole;
}

void exg_records_free(struct exg_records *records)
{
	EXG_EACH (rw, &records->all) {
		free((*rw)->parts.items);
		free((*rw)->users.items);
		free(*rw);
	}
	EXG_EACH (opcode, &records->opcodes) {
		EXG_EACH (branch, &opcode->branches)
			free(branch->cases.items);
		free(opcode->branches.items);
		free(opcode->list.items);
		free(opcode->own.items);
	}
	EXG_EACH (instrw, &records->instrws)
		free(instrw->opcodes.items);
	free(records->all.items);
	free(records->instrws.items);
	free(records->opcodes.items);
	exg_map_free(&records->names);
	exg_td_free(records->td);
}
