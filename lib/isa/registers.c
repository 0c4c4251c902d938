#include "isa/names.h"

enum { MOST_IN_A_FILE = 32, WIDTHS = 8 };

/* Registers named by a prefix, a number and a suffix. */
static const struct {
	const char *prefix, *suffix;
	enum exg_file file;
	unsigned first, last, bits;
} numbered[] = {
	{"R", "", EXG_FILE_GENERAL, 8, 31, 64},   {"R", "D", EXG_FILE_GENERAL, 8, 31, 32},
	{"R", "W", EXG_FILE_GENERAL, 8, 31, 16},  {"R", "B", EXG_FILE_GENERAL, 8, 31, 8},
	{"XMM", "", EXG_FILE_VECTOR, 0, 31, 128}, {"YMM", "", EXG_FILE_VECTOR, 0, 31, 256},
	{"ZMM", "", EXG_FILE_VECTOR, 0, 31, 512}, {"K", "", EXG_FILE_MASK, 0, 7, 64},
	{"MM", "", EXG_FILE_MMX, 0, 7, 64},       {"ST", "", EXG_FILE_X87, 0, 7, 80},
};

/* Registers with names of their own, in the order of their encoding. */
static const struct {
	const char *names[8];
	enum exg_file file;
	unsigned bits;
	bool high_byte;
} named[] = {
	{{"RAX", "RCX", "RDX", "RBX", "RSP", "RBP", "RSI", "RDI"}, EXG_FILE_GENERAL, 64, false},
	{{"EAX", "ECX", "EDX", "EBX", "ESP", "EBP", "ESI", "EDI"}, EXG_FILE_GENERAL, 32, false},
	{{"AX", "CX", "DX", "BX", "SP", "BP", "SI", "DI"}, EXG_FILE_GENERAL, 16, false},
	{{"AL", "CL", "DL", "BL", "SPL", "BPL", "SIL", "DIL"}, EXG_FILE_GENERAL, 8, false},
	{{"AH", "CH", "DH", "BH"}, EXG_FILE_GENERAL, 8, true},
	{{"ES", "CS", "SS", "DS", "FS", "GS"}, EXG_FILE_SEGMENT, 16, false},
	{{"K0_K1", "", "K2_K3", "", "K4_K5", "", "K6_K7"}, EXG_FILE_MASK, 128, false},
	{{"EFLAGS"}, EXG_FILE_FLAGS, 32, false},
	{{"RFLAGS"}, EXG_FILE_FLAGS, 64, false},
};

static struct exg_register *descriptions;
static unsigned parts[EXG_FILE_COUNT][MOST_IN_A_FILE][WIDTHS];

/* 8 bits is 0, 16 is 1, and so on; 80 counts as 64. */
static unsigned width_number(unsigned bits)
{
	return 28u - (unsigned)__builtin_clz(bits);
}

static void add(const char *name, struct exg_register description)
{
	unsigned reg = exg_register_find(name);

	if (reg == 0)
		return;
	descriptions[reg] = description;
	if (!description.high_byte)
		parts[description.file][description.index][width_number(description.bits)] = reg;
}

static void describe_all(void)
{
	char name[16];

	descriptions = exg_alloc(exg_register_count(), sizeof *descriptions);
	for (size_t i = 0; i < EXG_COUNT(numbered); i++) {
		for (unsigned index = numbered[i].first; index <= numbered[i].last; index++) {
			snprintf(name, sizeof name, "%s%u%s", numbered[i].prefix, index,
			         numbered[i].suffix);
			add(name, (struct exg_register){numbered[i].file, index, numbered[i].bits,
			                                false});
		}
	}
	for (size_t i = 0; i < EXG_COUNT(named); i++)
		for (unsigned index = 0; index < 8 && named[i].names[index]; index++)
			add(named[i].names[index],
			    (struct exg_register){named[i].file, index, named[i].bits,
			                          named[i].high_byte});
}

struct exg_register exg_register_describe(unsigned reg)
{
	if (!descriptions)
		describe_all();
	return descriptions[reg];
}

unsigned exg_register_part(enum exg_file file, unsigned index, unsigned bits)
{
	if (!descriptions)
		describe_all();
	if (index >= MOST_IN_A_FILE || bits < 8 || bits > 512)
		return 0;
	return parts[file][index][width_number(bits)];
}
