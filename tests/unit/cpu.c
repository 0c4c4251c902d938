#include "cpu/cpu.h"

#include "check.h"

enum { JO = 0, JB = 2, JE = 4, JA = 7, JS = 8, JNP = 11, JL = 12, JG = 15 };

static const char *name_of(enum exg_vendor vendor, uint32_t eax, const char *llvm_name)
{
	return exg_cpu_true_name((struct exg_signature){vendor, eax, false}, llvm_name);
}

static void the_signature_overrules_llvms_name_for_another_core(void)
{
	CHECK_TEXT(name_of(EXG_VENDOR_INTEL, 0xb06e0, "alderlake"), "gracemont");
	CHECK_TEXT(name_of(EXG_VENDOR_INTEL, 0xb0650, "arrowlake"), "meteorlake");
	CHECK_TEXT(name_of(EXG_VENDOR_INTEL, 0xb0650, "goldmont"), "meteorlake");
	CHECK(exg_cpu_named("meteorlake")->width == 6);
	CHECK(exg_cpu_named("gracemont")->is_efficiency_core);
}

static void llvms_name_stands_where_it_is_right(void)
{
	CHECK_TEXT(name_of(EXG_VENDOR_AMD, 0xa00f11, "znver3"), "znver3");
	CHECK_TEXT(name_of(EXG_VENDOR_AMD, 0xa10f11, "znver4"), "znver4");
	CHECK_TEXT(name_of(EXG_VENDOR_INTEL, 0x50657, "cascadelake"), "cascadelake");
	CHECK_TEXT(name_of(EXG_VENDOR_INTEL, 0x606a6, "icelake-server"), "icelake-server");
	CHECK_TEXT(name_of(EXG_VENDOR_INTEL, 0x400f10, "diamondrapids"), "diamondrapids");
}

static void llvms_guess_at_a_new_model_names_no_core(void)
{
	CHECK_TEXT(name_of(EXG_VENDOR_INTEL, 0xf06f0, "goldmont"), "generic");
	CHECK_TEXT(name_of(EXG_VENDOR_INTEL, 0x506c9, "goldmont"), "goldmont");
}

static void an_unlisted_name_has_no_names_or_counters(void)
{
	const struct exg_cpu *cpu = exg_cpu_named("x86-64-v3");

	CHECK(!cpu->width && !cpu->events && !*cpu->title);
	CHECK(cpu->ports == EXG_PORTS_UNNAMED);
	CHECK(!exg_cpu_named("")->width);
	CHECK(exg_cpu_of_core("alderlake", true)->ports == EXG_PORTS_UNNAMED);
	CHECK(exg_cpu_of_core("alderlake", false)->ports == EXG_PORTS_GOLDEN_COVE);
}

static void every_row_is_whole_and_found_by_its_name(void)
{
	for (const struct exg_cpu *cpu = exg_cpus; cpu < exg_cpus + exg_cpu_count; cpu++) {
		char name[32];

		CHECK(sscanf(cpu->names, "%31s", name) == 1 && exg_cpu_named(name) == cpu);
		CHECK(*cpu->title && *cpu->core && cpu->width && cpu->fetch_block && cpu->fusion);
		CHECK(strspn(cpu->models, "0123456789abcdef- ") == strlen(cpu->models));
	}
	CHECK_TEXT(exg_cpu_named("znver3")->title, "AMD Zen 3");
}

static void a_model_belongs_to_one_core(void)
{
	CHECK_TEXT(exg_cpu_of_model("Znver4Model")->core, "Zen 4");
	CHECK_TEXT(exg_cpu_of_model("SapphireRapidsModel")->core,
	           exg_cpu_named("emeraldrapids")->core);
	CHECK(!exg_cpu_of_model("GenericPostRAModel"));
}

static void fusion_follows_the_cpu(void)
{
	const struct exg_cpu *intel = exg_cpu_named("icelake-server");
	const struct exg_cpu *zen2 = exg_cpu_named("znver2"), *zen3 = exg_cpu_named("znver3");

	CHECK(exg_cpu_fuses(intel, EXG_FUSIBLE_TEST, JS) &&
	      exg_cpu_fuses(intel, EXG_FUSIBLE_AND, JO));
	CHECK(exg_cpu_fuses(intel, EXG_FUSIBLE_CMP, JB) &&
	      exg_cpu_fuses(intel, EXG_FUSIBLE_CMP, JG));
	CHECK(!exg_cpu_fuses(intel, EXG_FUSIBLE_CMP, JS) &&
	      !exg_cpu_fuses(intel, EXG_FUSIBLE_CMP, JO));
	CHECK(!exg_cpu_fuses(intel, EXG_FUSIBLE_ADD_SUB, JNP));
	CHECK(exg_cpu_fuses(intel, EXG_FUSIBLE_INC_DEC, JE));
	CHECK(exg_cpu_fuses(intel, EXG_FUSIBLE_INC_DEC, JL));
	CHECK(!exg_cpu_fuses(intel, EXG_FUSIBLE_INC_DEC, JB));
	CHECK(!exg_cpu_fuses(intel, EXG_FUSIBLE_INC_DEC, JA));
	CHECK(!exg_cpu_fuses(intel, EXG_FUSIBLE_OR_XOR, JE));
	CHECK(exg_cpu_fuses(zen2, EXG_FUSIBLE_CMP, JS) &&
	      !exg_cpu_fuses(zen2, EXG_FUSIBLE_ADD_SUB, JE));
	CHECK(exg_cpu_fuses(zen3, EXG_FUSIBLE_OR_XOR, JS) &&
	      !exg_cpu_fuses(zen3, EXG_FUSIBLE_NONE, JE));
}

int main(void)
{
	RUN(the_signature_overrules_llvms_name_for_another_core);
	RUN(llvms_name_stands_where_it_is_right);
	RUN(llvms_guess_at_a_new_model_names_no_core);
	RUN(an_unlisted_name_has_no_names_or_counters);
	RUN(every_row_is_whole_and_found_by_its_name);
	RUN(a_model_belongs_to_one_core);
	RUN(fusion_follows_the_cpu);
	return finish();
}
