#include "job/setup.h"

void exg_setup_give(struct exg_setup *setup, unsigned slot, uint64_t value)
{
	setup->given[slot] = true;
	for (size_t at = 0; at < EXG_SLOT_BYTES; at += sizeof value)
		memcpy(setup->values[slot] + at, &value, sizeof value);
}

void exg_setup_reset(struct exg_setup *setup)
{
	for (size_t i = 0; i < setup->memory.count; i++)
		exg_buffer_free(&setup->memory.items[i].pattern);
	free(setup->memory.items);
	memset(setup, 0, sizeof *setup);
}
