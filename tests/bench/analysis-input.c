/* Seeded inputs for the analysis benchmark and tests.
 *
 *   analysis-input table SHAPE DIMENSIONS ROWS
 *   analysis-input yaml MODE SEED RECORDS */

#include "../unit/check.h"
#include "base/base.h"

static uint64_t seed = 1;

static unsigned below(uint64_t limit)
{
	return (unsigned)random_below(&seed, limit);
}

static double uniform(void)
{
	return below(1000000) / 1e6;
}

static double normal(void)
{
	return sqrt(-2 * log(1 - uniform())) * cos(2 * M_PI * uniform());
}

static double equal(unsigned blob, unsigned axis)
{
	return blob >> axis % 4 & 1;
}

static double measured(unsigned blob, unsigned axis)
{
	return (axis ? equal(blob, axis) : blob) + 0.005 * normal() + (below(500) ? 0 : uniform());
}

static double blobs(unsigned blob, unsigned axis)
{
	return equal(blob, axis) + 0.03 * normal();
}

static double scattered(unsigned blob, unsigned axis)
{
	return 10 * uniform() + (axis ? 0 : 10 * blob);
}

/* The hard case: in eight dimensions, each search crosses more cells as the cube fills. */
static double cube(unsigned blob, unsigned axis)
{
	(void)blob;
	(void)axis;
	return uniform();
}

static const struct {
	const char *name;
	double (*coordinate)(unsigned blob, unsigned axis);
} shapes[] = {
	{"equal", equal},         {"measured", measured}, {"blobs", blobs},
	{"scattered", scattered}, {"cube", cube},
};

static bool write_table(const char *shape, unsigned long dimensions, unsigned long rows)
{
	size_t found = 0;

	while (found < EXG_COUNT(shapes) && !exg_equal(shapes[found].name, shape))
		found++;
	if (found == EXG_COUNT(shapes))
		return false;
	puts("opcode\tvalue\tports");
	for (unsigned long row = 0; row < rows; row++) {
		unsigned opcode = below(16000), blob = opcode % 16;

		printf("OP%u\t%.4f\t", opcode, shapes[found].coordinate(blob, 0));
		for (unsigned axis = 1; axis < dimensions; axis++)
			printf("%sP%u=%.4f", axis > 1 ? " " : "", axis,
			       shapes[found].coordinate(blob, axis));
		putchar('\n');
	}
	return true;
}

static const struct {
	const char *text, *hex;
} instructions[] = {
	{"ADD32rr EAX EAX ECX", "01C8"},
	{"XOR32rr EAX EAX EAX", "31C0"},
	{"XOR32rr EDX EDX ECX", "31CA"},
	{"ROL8ri AL AL i_0x3", "C0C003"},
	{"ROL16ri AX AX i_0x3", "66C1C003"},
	{"IMUL64rr RAX RAX RCX", "480FAFC1"},
	{"ADD64rm RAX RAX RDI i_0x1 %noreg i_0x40 %noreg", "48034740"},
	{"LOCK_INC32m RDI i_0x1 %noreg i_0x0 %noreg", "F0FF07"},
	{"SHUFPSrri XMM0 XMM0 XMM1 i_0x1", "0FC6C101"},
	{"VXORPSrr XMM1 XMM2 XMM2", "C5E857CA"},
	{"VZEROALL", "C5FC77"},
};

static void write_measurements(const char *mode)
{
	static const char *const uops_keys[] = {"HWPort0", "HWPort1", "HWPort5", "NumMicroOps"};
	bool is_uops = exg_equal(mode, "uops");

	puts("measurements:");
	for (size_t i = 0; i < (is_uops ? EXG_COUNT(uops_keys) : 1); i++) {
		double value = is_uops ? below(2) + 0.15 * uniform() : below(4) + 0.7 * uniform();

		printf("  - { key: %s, value: %.6g, per_snippet_value: %.6g }\n",
		       is_uops ? uops_keys[i] : mode, value, 2 * value);
	}
}

static void write_record(const char *mode)
{
	static const char *const configs[] = {"''", "''", "a", "B", "'x, \"y\"'"};
	unsigned which = below(EXG_COUNT(instructions)), start = below(1 << 16);

	printf("---\nmode:            %s\nkey:\n  instructions:\n    - '%s'\n", mode,
	       instructions[which].text);
	printf("  config:          %s\n", configs[below(EXG_COUNT(configs))]);
	printf("  register_initial_values:\n    - 'EAX=0x%X'\n", start);
	puts("cpu_name:        haswell\nllvm_triple:     "
	     "x86_64-unknown-linux-gnu\nmin_instructions: 10000");
	write_measurements(mode);
	puts("error:           ''\ninfo:            Repeating a single implicitly serial "
	     "instruction");
	printf("assembled_snippet: B8%02X%02X0000", start & 255, start >> 8);
	for (int copy = 0; copy < 16; copy++)
		fputs(instructions[which].hex, stdout);
	puts(below(50) ? "C3\n..." : "06\n...");
}

int main(int argc, char *argv[])
{
	if (argc == 5 && exg_equal(argv[1], "yaml")) {
		seed = strtoull(argv[3], NULL, 10);
		for (unsigned long left = strtoul(argv[4], NULL, 10); left; left--)
			write_record(argv[2]);
		return 0;
	}
	if (argc == 5 &&
	    write_table(argv[2], strtoul(argv[3], NULL, 10), strtoul(argv[4], NULL, 10)))
		return 0;
	fputs("usage: analysis-input table SHAPE DIMENSIONS ROWS | yaml MODE SEED RECORDS\n",
	      stderr);
	return 2;
}
