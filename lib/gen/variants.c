#include "gen/subject.h"

/* One of each family: a condition and its opposite read the same flags. */
static const struct {
	const char *word;
	unsigned code;
} conditions[] = {
	{"cc=e", 4}, {"cc=o", 0},  {"cc=b", 2},  {"cc=be", 6},
	{"cc=s", 8}, {"cc=p", 10}, {"cc=l", 12}, {"cc=le", 14},
};

enum { BASE_DISP, BASE, INDEXED, SCALED };

static const struct exg_shape shapes[] = {
	[BASE_DISP] = {"base+disp", false, 0, 8},
	[BASE] = {"base", false, 0, 0},
	[INDEXED] = {"base+index", false, 1, 0},
	[SCALED] = {"base+index*4", false, 4, 0},
	{"base+index+disp", false, 1, 8},
	{"base+index*4+disp", false, 4, 8},
	{"index*4+disp", true, 4, 8},
};

struct variant_list {
	struct exg_variant *items;
	unsigned count;
	struct exg_values values;
};

static struct exg_variant *add(struct variant_list *list, const char *word)
{
	list->items[list->count] = (struct exg_variant){.word = word, .values = list->values};
	return &list->items[list->count++];
}

/* How many explicit registers it has, or 0 if it also has memory or they are of two files. */
static unsigned plain_registers(const struct exg_subject *subject, bool sources_only)
{
	unsigned count = 0;

	EXG_EACH_REGISTER (operand, subject->opcode) {
		if (operand->file == EXG_FILE_FLAGS)
			continue;
		if (exg_is_implicit(operand) || exg_is_address(operand) ||
		    operand->file != subject->opcode->registers[0].file)
			return 0;
		count += !sources_only || operand->use >= 0;
	}
	return count;
}

static bool has_byte_register(const struct exg_subject *subject)
{
	EXG_EACH_REGISTER (operand, subject->opcode)
		if (operand->bits == 8)
			return true;
	return false;
}

static bool loads_a_general_register(const struct exg_subject *subject)
{
	return subject->loads && !subject->stores && subject->opcode->info.memory_operand >= 0 &&
	       subject->opcode->registers[0].def == 0 &&
	       subject->opcode->registers[0].file == EXG_FILE_GENERAL;
}

static void add_ordinary(const struct exg_subject *subject, struct variant_list *list)
{
	if (exg_operand_with_role(&subject->opcode->info, EXG_ROLE_CONDITION) >= 0) {
		EXG_EACH_OF (condition, conditions)
			add(list, condition->word)->condition = condition->code;
	} else if (exg_has_trait(subject, EXG_ADDRESS_ONLY)) {
		EXG_EACH_OF (shape, shapes)
			add(list, "")->shape = *shape;
	} else {
		add(list, list->values.word);
	}
}

/* The ordinary variant again, for the chains from an address of another shape. */
static struct exg_variant *add_address(struct variant_list *list, struct exg_shape shape,
                                       enum exg_chains chains)
{
	struct exg_variant *variant = &list->items[list->count++];

	*variant = list->items[0];
	variant->shape = shape;
	variant->chains = chains;
	variant->latency_only = true;
	return variant;
}

/* Zen takes a cycle more for a scaled index, and Intel a slot more for any index. A sweep shows
 * every shape on the plain loads, and the scaled index on the other loads that can be exact. */
static void add_address_shapes(const struct exg_subject *subject, bool all_indexed,
                               struct variant_list *list)
{
	bool general = loads_a_general_register(subject);
	bool plain = exg_has_quirk(subject, EXG_PLAIN_LOAD);

	if (subject->opcode->info.memory_operand < 0 ||
	    exg_has_trait(subject, EXG_ADDRESS_ONLY | EXG_CLEARS_MASK))
		return;
	if (general && list->count == 1)
		add_address(list, (struct exg_shape){.scale = 1}, EXG_FROM_INDEX);
	if (general || plain || all_indexed)
		add_address(list, shapes[SCALED],
		            general && plain ? EXG_FROM_ADDRESS : EXG_FROM_BASE)
			->latency_only = !all_indexed;
	if (!general || !plain)
		return;
	/* The chain from an unscaled index is above, under the name `index`. */
	for (size_t i = 0; i < EXG_COUNT(shapes); i++)
		if (i != BASE && i != SCALED)
			add_address(list, shapes[i],
			            i == INDEXED ? EXG_FROM_BASE : EXG_FROM_ADDRESS);
	if (exg_has_quirk(subject, EXG_LOADS_POINTER)) {
		struct exg_variant *variant =
			add_address(list, (struct exg_shape){0}, EXG_FROM_BASE);

		variant->word = "chase";
		variant->chase = true;
	}
}

unsigned exg_variants_of(const struct exg_subject *subject, bool all_indexed,
                         struct exg_variant variants[EXG_MAX_VARIANTS])
{
	struct variant_list list = {.items = variants};
	struct exg_values slow;
	bool has_slow = exg_values_of(subject, &list.values, &slow);
	struct exg_variant *variant;
	bool moves = exg_has_trait(subject, EXG_MOVE) && plain_registers(subject, false) == 2;

	add_ordinary(subject, &list);
	if (has_slow)
		add(&list, slow.word)->values = slow;
	if (exg_has_trait(subject, EXG_IDIOM) && plain_registers(subject, true) == 2)
		add(&list, "idiom")->same_register = true;
	if (moves) {
		variants[0].word = "move";
		variant = add(&list, "same");
		variant->same_register = variant->latency_only = true;
	}
	if (plain_registers(subject, false) && has_byte_register(subject) && list.count <= 2)
		add(&list, "high-byte")->high_byte = true;
	add_address_shapes(subject, all_indexed, &list);
	return list.count;
}

bool exg_variant_has_operand(const struct exg_variant *variant,
                             const struct exg_register_operand *operand)
{
	if (operand->role == EXG_USE_INDEX)
		return operand->file == EXG_FILE_VECTOR || variant->shape.scale;
	return operand->role != EXG_USE_BASE || !variant->shape.no_base;
}
