#include "gen/variants.h"

/* One of each family: a condition and its opposite read the same flags. */
static const struct {
	const char *word;
	unsigned code;
} conditions[] = {
	{"cc=e", 4}, {"cc=o", 0},  {"cc=b", 2},  {"cc=be", 6},
	{"cc=s", 8}, {"cc=p", 10}, {"cc=l", 12}, {"cc=le", 14},
};

static const struct {
	const char *word;
	struct exg_shape shape;
} shapes[] = {
	{"base+disp", {false, 0, 8}},       {"base", {false, 0, 0}},
	{"base+index", {false, 1, 0}},      {"base+index*4", {false, 4, 0}},
	{"base+index+disp", {false, 1, 8}}, {"base+index*4+disp", {false, 4, 8}},
	{"index*4+disp", {true, 4, 8}},
};

struct list {
	struct exg_variant *items;
	unsigned count;
	struct exg_values values;
};

static struct exg_variant *add(struct list *list, const char *word)
{
	list->items[list->count] = (struct exg_variant){.word = word, .values = list->values};
	return &list->items[list->count++];
}

/* How many explicit registers it has, or 0 if it also has memory or they are of two files. */
static unsigned plain_registers(const struct exg_tested *tested, bool sources_only)
{
	unsigned count = 0;

	for (unsigned i = 0; i < tested->slot_count; i++) {
		const struct exg_slot *slot = &tested->slots[i];

		if (slot->file == EXG_FILE_FLAGS)
			continue;
		if (exg_slot_is_implicit(slot) || slot->role != EXG_SLOT_DATA ||
		    slot->file != tested->slots[0].file)
			return 0;
		count += !sources_only || slot->use >= 0;
	}
	return count;
}

static bool has_byte_register(const struct exg_tested *tested)
{
	for (unsigned i = 0; i < tested->slot_count; i++)
		if (tested->slots[i].bits == 8)
			return true;
	return false;
}

static bool loads_a_general_register(const struct exg_tested *tested)
{
	return tested->loads && !tested->stores && tested->info.memory_operand >= 0 &&
	       tested->slots[0].def == 0 && tested->slots[0].file == EXG_FILE_GENERAL;
}

static void add_ordinary(const struct exg_tested *tested, struct list *list)
{
	if (exg_tested_operand(tested, EXG_ROLE_CONDITION) >= 0) {
		for (size_t i = 0; i < EXG_COUNT(conditions); i++)
			add(list, conditions[i].word)->condition = conditions[i].code;
	} else if (exg_tested_is(tested, EXG_ADDRESS_ONLY)) {
		for (size_t i = 0; i < EXG_COUNT(shapes); i++)
			add(list, shapes[i].word)->shape = shapes[i].shape;
	} else {
		add(list, list->values.word);
	}
}

unsigned exg_variants_of(const struct exg_tested *tested,
                         struct exg_variant variants[EXG_MAX_VARIANTS])
{
	struct list list = {.items = variants};
	struct exg_values slow;
	bool has_slow = exg_values_of(tested, &list.values, &slow);
	struct exg_variant *variant;
	bool moves = exg_tested_is(tested, EXG_MOVE) && plain_registers(tested, false) == 2;

	add_ordinary(tested, &list);
	if (has_slow)
		add(&list, slow.word)->values = slow;
	if (exg_tested_is(tested, EXG_IDIOM) && plain_registers(tested, true) == 2)
		add(&list, "idiom")->same_register = true;
	if (moves) {
		variants[0].word = "move";
		variant = add(&list, "same");
		variant->same_register = variant->latency_only = true;
	}
	if (plain_registers(tested, false) && has_byte_register(tested) && list.count <= 2)
		add(&list, "high-byte")->high_byte = true;
	if (loads_a_general_register(tested) && list.count == 1) {
		variant = add(&list, "");
		variant->shape.scale = 1;
		variant->latency_only = variant->index_only = true;
	}
	return list.count;
}
