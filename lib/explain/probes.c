#include "explain/probes.h"

#include "base/text.h"

/* Enough for the share of wrong guesses to lie within a few percent of a half. */
#define BRANCHES 2048
/* Cycles of the imul and test that a random branch waits for, on every current core. */
#define CONDITION_CYCLES 4

#define TEXT_OF(number) #number
#define TEXT(number) TEXT_OF(number)

/* The clock seeds the generator, so that no predictor can learn it from run to run. The regular
 * branch is taken as often, and has no chain that would hide what the loop costs to fetch. */
#define BRANCH_LOOP(body)                                                                          \
	"rdtsc\norl $1, %eax\nmovl $" TEXT(BRANCHES) ", %ecx\n.p2align 6\n1: " body                \
						     "\nnop\n2: decl %ecx\njnz 1b\n"
#define WITH_DENORMALS(operation)                                                                  \
	"# LLVM-EXEGESIS-DEFREG MXCSR 1f80\n"                                                      \
	"# LLVM-EXEGESIS-DEFREG XMM0 00012345000123450001234500012345\n"                           \
	"# LLVM-EXEGESIS-DEFREG XMM1 3f9000003f9000003f9000003f900000\n"                           \
	"movaps %xmm0, %xmm2\n" operation " %xmm1, %xmm2\n"

static const struct {
	const char *name, *text;
} probes[EXG_PROBE_COUNT] = {
	[EXG_RANDOM_BRANCH] = {"probe:random-branch",
                               BRANCH_LOOP(
				       "imull $0x2c9277b5, %eax, %eax\ntestl %eax, %eax\njs 2f")},
	[EXG_REGULAR_BRANCH] = {"probe:regular-branch",
                                BRANCH_LOOP("imull $0x2c9277b5, %eax, %edx\ntestb $1, %cl\njz 2f")},
	[EXG_DENORMAL_PRODUCT] = {"probe:denormal-product", WITH_DENORMALS("mulps")},
	[EXG_DENORMAL_SUM] = {"probe:denormal-sum", WITH_DENORMALS("addps")},
};

void exg_probes_write(FILE *out)
{
	for (size_t i = 0; i < EXG_PROBE_COUNT; i++)
		fprintf(out, "# EXG-SNIPPET name=%s mode=inverse_throughput\n%s\n", probes[i].name,
		        probes[i].text);
}

enum exg_probe exg_probe_named(const char *name)
{
	enum exg_probe probe = 0;

	while (probe < EXG_PROBE_COUNT && !exg_equal(probes[probe].name, name))
		probe++;
	return probe;
}

double exg_misprediction_cycles(double random, double regular)
{
	return (random - regular) / (BRANCHES / 2.0) - CONDITION_CYCLES;
}
