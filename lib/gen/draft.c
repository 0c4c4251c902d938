#include "gen/draft.h"

#include "base/layout.h"

enum { LOOP_COUNTER = 12 };

/* Skylake's decoders take 3 cycles for such an instruction, and a run of them often stays out of
 * the µop cache, whatever is put between them. */
static bool may_stall_decoders(const struct exg_subject *subject)
{
	return exg_has_quirk(subject, EXG_LENGTH_CHANGING) &&
	       exg_cpu_named(exg_target_cpu(subject->target))->stalls_on_length_prefix;
}

void exg_draft_start(struct exg_draft *draft, const struct exg_subject *subject,
                     const struct exg_variant *variant, enum exg_mode mode)
{
	*draft = (struct exg_draft){.subject = subject, .variant = variant, .mode = mode};
	draft->src = draft->dst = draft->more_words = "";
	draft->note = subject->quirks.note;
	if (mode != EXG_UOPS && may_stall_decoders(subject)) {
		draft->upper = true;
		draft->note = "its 16-bit immediate can stall this core's decoders";
	}
	/* One general register stays free for exg-run's loop; r16 and up need APX. */
	draft->taken[EXG_FILE_GENERAL] = 1u << EXG_RSP | 1u << LOOP_COUNTER | 0xffff0000u;
	/* k0 cannot mask, and breakers read it. */
	draft->taken[EXG_FILE_MASK] = 1;
	if (mode == EXG_UOPS) {
		draft->taken[EXG_FILE_GENERAL] |= 7u << EXG_FIRST_BLOCKER_REGISTER;
		draft->taken[EXG_FILE_VECTOR] |= 7u << EXG_FIRST_BLOCKER_REGISTER;
	}
	EXG_EACH_REGISTER (operand, subject->opcode)
		if (exg_is_implicit(operand))
			draft->taken[operand->file] |= 1u << operand->fixed_index;
}

/* LLVM's register for the operand, or 0 when the operand cannot have that one. */
static unsigned register_for(const struct exg_draft *draft,
                             const struct exg_register_operand *operand, unsigned index)
{
	static const char *const high_bytes[] = {"AH", "CH", "DH", "BH"};
	unsigned reg = exg_register_part(operand->file, index, operand->bits);

	if (draft->variant->high_byte && operand->bits == 8)
		return index < EXG_COUNT(high_bytes) ? exg_register_find(high_bytes[index]) : 0;
	/* Nothing beside a high byte may need a REX prefix. */
	if (draft->variant->high_byte && index > EXG_RDI)
		return 0;
	return reg && exg_register_class_has(operand->register_class, reg) ? reg : 0;
}

bool exg_draft_try_take(struct exg_draft *draft, const struct exg_register_operand *operand,
                        unsigned *index)
{
	for (*index = 0; *index < EXG_FILE_SIZE; ++*index) {
		if (!(draft->taken[operand->file] >> *index & 1) &&
		    register_for(draft, operand, *index)) {
			draft->taken[operand->file] |= 1u << *index;
			return true;
		}
	}
	*index = 0;
	return false;
}

struct exg_place exg_draft_spare(struct exg_draft *draft, enum exg_file file, uint64_t value)
{
	unsigned size = file == EXG_FILE_GENERAL || file == EXG_FILE_VECTOR ? 16 : 8;
	struct exg_place place = {file, size - 1};

	/* From the top, since only the low registers have high bytes. */
	while (place.index > 0 && draft->taken[file] >> place.index & 1)
		place.index--;
	draft->impossible |= draft->taken[file] >> place.index & 1;
	draft->taken[file] |= 1u << place.index;
	exg_draft_define(draft, place, value);
	return place;
}

struct exg_place exg_draft_constant(struct exg_draft *draft, enum exg_file file, uint64_t value)
{
	for (unsigned index = 0; index < EXG_FILE_SIZE; index++)
		if (draft->constant[file] >> index & 1 && draft->values[file][index] == value)
			return (struct exg_place){file, index};

	struct exg_place place = exg_draft_spare(draft, file, value);

	draft->constant[file] |= 1u << place.index;
	return place;
}

void exg_draft_define(struct exg_draft *draft, struct exg_place place, uint64_t value)
{
	draft->defined[place.file] |= 1u << place.index;
	draft->values[place.file][place.index] = value;
}

void exg_draft_define_memory(struct exg_draft *draft, uint64_t value)
{
	exg_buffer_puts(&draft->annotations, "# LLVM-EXEGESIS-MEM-DEF data 4096 ");
	if (draft->subject->quirks.memory)
		exg_buffer_puts(&draft->annotations, draft->subject->quirks.memory);
	else
		exg_buffer_printf(&draft->annotations, "%016" PRIx64, value);
	exg_buffer_printf(&draft->annotations, "\n# LLVM-EXEGESIS-MEM-MAP data %u\n",
	                  EXG_SCRATCH_ADDRESS);
}

const char *exg_place_text(struct exg_place place, unsigned bits)
{
	static char (*texts)[EXG_OPERAND_NAME_SIZE];
	bool one_size = place.file == EXG_FILE_MASK || place.file == EXG_FILE_MMX;
	unsigned reg = exg_register_part(place.file, place.index, one_size ? 64 : bits);
	const char *name = exg_register_name(reg);

	if (!texts)
		texts = exg_alloc(exg_register_count(), sizeof *texts);
	if (!texts[reg][0]) {
		texts[reg][0] = '%';
		for (size_t i = 0; name[i]; i++)
			texts[reg][i + 1] = (char)tolower((unsigned char)name[i]);
	}
	return texts[reg];
}

void exg_draft_line(struct exg_draft *draft, const char *format, ...)
{
	char line[128];
	va_list args;

	va_start(args, format);
	vsnprintf(line, sizeof line, format, args);
	va_end(args);
	if (draft->cutting)
		exg_buffer_put_item(&draft->cut, "; ", line);
	else
		exg_buffer_printf(&draft->body, "%s\n", line);
	if (draft->resting)
		exg_buffer_put_item(&draft->rest, "; ", line);
}

void exg_draft_inst(struct exg_draft *draft, const struct exg_inst *inst)
{
	draft->count++;
	if (draft->mode == EXG_INVERSE_THROUGHPUT)
		for (unsigned i = 0; i < draft->subject->quirks.padding; i++)
			exg_buffer_puts(&draft->body, "ds\n");
	draft->impossible =
		draft->impossible || !exg_line_write(draft->subject, inst, &draft->body);
}

void exg_draft_instance(struct exg_draft *draft, const unsigned indexes[EXG_MAX_REGISTER_OPERANDS],
                        int offset)
{
	const struct exg_subject *subject = draft->subject;
	const struct exg_shape *shape = &draft->variant->shape;
	struct exg_inst inst = subject->sample;
	int condition = exg_operand_with_role(&subject->opcode->info, EXG_ROLE_CONDITION);

	for (unsigned i = 0; i < subject->opcode->register_count; i++) {
		const struct exg_register_operand *operand = &subject->opcode->registers[i];

		if (exg_is_implicit(operand))
			continue;

		unsigned reg = exg_variant_has_operand(draft->variant, operand)
		                       ? register_for(draft, operand, indexes[i])
		                       : 0;

		if (operand->use >= 0)
			inst.operands[operand->use].value = reg;
		if (operand->def >= 0)
			inst.operands[operand->def].value = reg;
	}
	if (condition >= 0)
		inst.operands[condition].value = draft->variant->condition;
	if (subject->opcode->offset_operand >= 0)
		inst.operands[subject->opcode->offset_operand].value += offset;
	if (subject->opcode->info.memory_operand >= 0) {
		struct exg_operand *reference =
			&inst.operands[subject->opcode->info.memory_operand];

		reference[EXG_MEM_SCALE].value = shape->scale ? shape->scale : 1;
		reference[EXG_MEM_DISP].value = shape->displacement + offset;
		if (shape->no_base && !exg_has_trait(subject, EXG_ADDRESS_ONLY))
			reference[EXG_MEM_DISP].value += EXG_SCRATCH_ADDRESS;
	}
	exg_draft_inst(draft, &inst);
}

void exg_draft_count_helper(struct exg_draft *draft, const struct exg_link_helper *helper,
                            unsigned times)
{
	size_t at = 0;

	while (draft->helpers[at].helper && draft->helpers[at].helper != helper)
		at++;
	draft->helpers[at].helper = helper;
	draft->helpers[at].times += times;
}
