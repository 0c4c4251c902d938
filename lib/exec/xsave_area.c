#include "exec/xsave_area.h"

#include <cpuid.h>
#include <sys/platform/x86.h>

enum { X87 = 0, SSE = 1, IN_USE_AT = 512 };

static size_t offsets[EXG_REGISTER_GROUPS];

uint32_t exg_xsave_components(void)
{
	static uint32_t components;
	unsigned eax, ebx, ecx, edx, enabled;

	if (components)
		return components;
	if (!CPU_FEATURE_PRESENT(OSXSAVE))
		return 0;
	__asm__("xgetbv" : "=a"(enabled), "=d"(edx) : "c"(0));
	for (size_t i = 0; i < EXG_REGISTER_GROUPS; i++) {
		const struct exg_register_group *group = &exg_register_groups[i];

		if (!(enabled & 1u << group->component))
			continue;
		__cpuid_count(0xd, group->component, eax, ebx, ecx, edx);
		offsets[i] = group->component <= SSE ? group->at : ebx;
		if (offsets[i] + group->size <= EXG_XSAVE_AREA_BYTES)
			components |= 1u << group->component;
	}
	return components;
}

void exg_xsave_area_read(struct exg_thread_state *state, const uint8_t *area)
{
	uint32_t in_use;

	memcpy(&in_use, area + IN_USE_AT, sizeof in_use);
	in_use = (in_use | 1u << X87) & exg_xsave_components(); /* x87's group holds MXCSR */
	memset(state->groups, 0, sizeof state->groups);
	for (size_t i = 0; i < EXG_REGISTER_GROUPS; i++) {
		const struct exg_register_group *group = &exg_register_groups[i];

		if (in_use & 1u << group->component)
			memcpy(state->groups + group->at, area + offsets[i], group->size);
	}
}

void exg_xsave_area_write(const struct exg_thread_state *state, uint8_t *area)
{
	uint32_t in_use = 0;

	memset(area, 0, EXG_XSAVE_AREA_BYTES);
	for (size_t i = 0; i < EXG_REGISTER_GROUPS; i++) {
		const struct exg_register_group *group = &exg_register_groups[i];
		const uint8_t *bytes = state->groups + group->at;

		if (!(exg_xsave_components() & 1u << group->component) ||
		    memcmp(area + offsets[i], bytes, group->size) == 0)
			continue;
		memcpy(area + offsets[i], bytes, group->size);
		in_use |= 1u << group->component;
	}
	memcpy(area + IN_USE_AT, &in_use, sizeof in_use);
}
