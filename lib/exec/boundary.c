#include "exec/loop.h"

#include "exec/trap.h"

bool exg_boundary_find(const struct exg_code *code, size_t size, const struct exg_setup *setup,
                       struct exg_defaults defaults, size_t *offset)
{
	struct exg_code part = *code;
	struct exg_trap trap;
	uint64_t address;

	part.bytes.length = size;
	exg_space_reset(setup, exg_image_memory(defaults));
	exg_image_load(exg_frame, setup, defaults);
	uint8_t *text = exg_space_last_code(&address, size);

	if (!exg_code_place(&part, text, address))
		return false;
	exg_harness_serialize();
	exg_frame->entry = address;
	if (exg_trap_run(&trap) || trap.kind != EXG_TRAP_JUMP || trap.detail != address + size)
		return false;
	*offset = trap.instruction - address;
	return true;
}
