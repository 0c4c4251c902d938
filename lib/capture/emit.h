/* emit.h: writes machine code, and moves a program's instructions into it. */
#ifndef EXG_CAPTURE_EMIT_H
#define EXG_CAPTURE_EMIT_H

#include "capture/instruction.h"

enum { EXG_JUMP_BYTES = 5 };

/* Nothing that is emitted here changes the flags. */
struct exg_emitter {
	struct exg_target *target;
	struct exg_buffer bytes;
	uint64_t address; /* where the first byte will run */
	uint64_t spill;   /* eight writable bytes within 2 GiB of the code */
};

#define EXG_EMIT(emitter, literal) exg_buffer_add(&(emitter)->bytes, literal, sizeof(literal) - 1)

uint64_t exg_emit_here(const struct exg_emitter *emitter);
void exg_emit_number(struct exg_emitter *emitter, uint64_t number, size_t size);
/* Ends an instruction with the 32-bit distance to that address. */
void exg_emit_distance(struct exg_emitter *emitter, uint64_t to);
void exg_emit_jump(struct exg_emitter *emitter, uint64_t to);
/* Each moves a whole general register, given by its number. */
void exg_emit_store(struct exg_emitter *emitter, unsigned reg, uint64_t address);
void exg_emit_load(struct exg_emitter *emitter, unsigned reg, uint64_t address);
void exg_emit_constant(struct exg_emitter *emitter, unsigned reg, uint64_t value);

/* Code that does what an EXG_GOES_ON instruction does in its own place. False if there is none. */
bool exg_emit_moved(struct exg_emitter *emitter, const struct exg_located *located);
/* Code that loads rax with where an indirect jump or call goes. */
bool exg_emit_destination(struct exg_emitter *emitter, const struct exg_located *located);

#endif
