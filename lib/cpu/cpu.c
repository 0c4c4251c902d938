/* cpu.c: finding a row of the table, by name or by CPUID's signature. */
#include <cpuid.h>

#include "cpu/private.h"

const struct exg_cpu *exg_cpu_named(const char *name)
{
	for (size_t i = 0; i < exg_cpu_count; i++)
		if (exg_has_word(exg_cpus[i].names, name))
			return &exg_cpus[i];
	return &exg_unlisted_cpu;
}

const struct exg_cpu *exg_cpu_of_core(const char *name, bool on_efficiency_core)
{
	const struct exg_cpu *cpu = exg_cpu_named(name);

	return on_efficiency_core && !cpu->is_efficiency_core ? &exg_hybrid_efficiency_core : cpu;
}

const struct exg_cpu *exg_cpu_of_model(const char *sched_model)
{
	for (size_t i = 0; i < exg_cpu_count; i++)
		if (exg_has_word(exg_cpus[i].sched_models, sched_model))
			return &exg_cpus[i];
	return NULL;
}

bool exg_cpu_fuses(const struct exg_cpu *cpu, enum exg_fusible first, unsigned condition)
{
	return condition < 16 && cpu->fusion[first] >> condition & 1;
}

struct exg_signature exg_host_signature(void)
{
	/* CPUID traps on a virtual machine, so it is asked once. */
	static struct exg_signature host;
	unsigned highest, ebx, ecx, edx;

	if (host.eax)
		return host;
	__cpuid(0, highest, ebx, ecx, edx);
	if (ebx == signature_AMD_ebx)
		host.vendor = EXG_VENDOR_AMD;
	if (ebx == signature_INTEL_ebx)
		host.vendor = EXG_VENDOR_INTEL;
	__cpuid(1, host.eax, ebx, ecx, edx);
	host.is_guest = ecx >> 31;
	return host;
}

static bool has_model(const char *models, unsigned model)
{
	for (char *end; *models; models = end) {
		unsigned long low = strtoul(models, &end, 16);
		unsigned long high = *end == '-' ? strtoul(end + 1, &end, 16) : low;

		if (low <= model && model <= high)
			return true;
	}
	return false;
}

static bool has_signature(const struct exg_cpu *cpu, struct exg_signature signature)
{
	const uint32_t eax = signature.eax;
	const unsigned family = (eax >> 8 & 0xf) + (eax >> 20 & 0xff);
	const unsigned model = (eax >> 4 & 0xf) | (eax >> 12 & 0xf0);

	return cpu->vendor == signature.vendor && cpu->family == family &&
	       has_model(cpu->models, model);
}

const char *exg_cpu_true_name(struct exg_signature signature, const char *llvm_name)
{
	static char usual[32];
	const struct exg_cpu *named = exg_cpu_named(llvm_name);

	for (const struct exg_cpu *cpu = exg_cpus; cpu < exg_cpus + exg_cpu_count; cpu++) {
		if (!has_signature(cpu, signature))
			continue;
		if (exg_equal(cpu->core, named->core))
			return llvm_name;
		snprintf(usual, sizeof usual, "%.*s", (int)strcspn(cpu->names, " "), cpu->names);
		return usual;
	}
	return named->guessed ? "generic" : llvm_name;
}
