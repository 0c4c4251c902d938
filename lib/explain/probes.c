#include "explain/probes.h"

#include "base/text.h"

/* Enough for the share of wrong guesses to lie within a few percent of a half. */
#define BRANCHES 2048
/* The broken chain is longer than any core's window, and too sparse to fill its scheduler. */
#define LINKS 128
#define NOPS_PER_LINK 7
/* Cycles, on every current core. */
enum { IMUL_CYCLES = 3, TEST_CYCLES = 1 };

#define TEXT_OF(number) #number
#define TEXT(number) TEXT_OF(number)

/* The clock seeds the generator, so that no predictor can learn it from run to run. */
#define RANDOM_BRANCH                                                                              \
	"rdtsc\norl $1, %eax\nmovl $" TEXT(                                                        \
		BRANCHES) ", %ecx\n.p2align 6\n"                                                   \
			  "1: imull $0x2c9277b5, %eax, %eax\ntestl %eax, %eax\njs 2f\nnop\n"       \
			  "2: decl %ecx\njnz 1b\n"
#define BROKEN_CHAIN                                                                               \
	"xorl %eax, %eax\n.rept " TEXT(                                                            \
		LINKS) "\nimulq %rax, %rax\n"                                                      \
		       ".rept " TEXT(NOPS_PER_LINK) "\nnopl 1(%rdx)\n.endr\n.endr\n"
#define WITH_DENORMALS(operation)                                                                  \
	"# LLVM-EXEGESIS-DEFREG MXCSR 1f80\n"                                                      \
	"# LLVM-EXEGESIS-DEFREG XMM0 00012345000123450001234500012345\n"                           \
	"# LLVM-EXEGESIS-DEFREG XMM1 3f9000003f9000003f9000003f900000\n"                           \
	"movaps %xmm0, %xmm2\n" operation " %xmm1, %xmm2\n"

static const struct {
	const char *name, *text;
} probes[EXG_PROBE_COUNT] = {
	[EXG_RANDOM_BRANCH] = {"probe:random-branch", RANDOM_BRANCH},
	[EXG_DENORMAL_PRODUCT] = {"probe:denormal-product", WITH_DENORMALS("mulps")},
	[EXG_DENORMAL_SUM] = {"probe:denormal-sum", WITH_DENORMALS("addps")},
	[EXG_BROKEN_CHAIN] = {"probe:broken-chain", BROKEN_CHAIN},
};

void exg_probes_write(FILE *out)
{
	for (size_t i = 0; i < EXG_PROBE_COUNT; i++)
		fprintf(out, "# EXG-SNIPPET name=%s mode=inverse_throughput\n%s\n", probes[i].name,
		        probes[i].text);
}

enum exg_cost_probe exg_probe_named(const char *name)
{
	enum exg_cost_probe probe = 0;

	while (probe < EXG_PROBE_COUNT && !exg_equal(probes[probe].name, name))
		probe++;
	return probe;
}

/* Half of the iterations are mispredicted, and half take two branches instead of one. */
double exg_misprediction_cycles(double random_branch, double taken_branch_cycles)
{
	return 2 * (random_branch / BRANCHES - 1.5 * taken_branch_cycles) - IMUL_CYCLES -
	       TEST_CYCLES;
}

/* The next pass's chain starts as soon as it enters the window, and so saves a windowful of links.
 */
double exg_turnaround_cycles(double broken_chain, double window)
{
	return broken_chain - IMUL_CYCLES * (LINKS - window / (1 + NOPS_PER_LINK));
}
