/* access_log.h: code for a translator to put before an instruction, which logs the addresses that
 * the instruction is about to touch. */
#ifndef EXG_CAPTURE_LAB_ACCESS_LOG_H
#define EXG_CAPTURE_LAB_ACCESS_LOG_H

#include "capture/translator.h"
#include "exec/bare_process.h"
#include "isa/instruction.h"

/* Where the log lies in the bare process. The page after it is not mapped. */
#define EXG_ACCESS_LOG (EXG_BARE_SPARE + (64 << 20))
enum { EXG_ACCESS_LOG_WORDS = 1 << 19, EXG_MOST_ACCESSES = 16 };

struct exg_memory_access {
	uint64_t address;
	uint32_t size; /* of a repeated comparison, the most that it may read */
	bool loads, stores;
};

/* Maps the log, and returns our view of it; or NULL. */
uint64_t *exg_access_log_open(void);
/* Empties it for a run from that state. Returns where the first entry will be. */
const uint64_t *exg_access_log_rewind(uint64_t *log, const struct exg_thread_state *state);
/* The ways in which an instruction touches memory, for the next two; 0 for none. */
unsigned exg_access_ways(const struct exg_instruction *instruction);
void exg_access_log_emit(struct exg_emitter *emitter, const struct exg_instruction *instruction,
                         unsigned ways);
/* Takes the entries of one run of the instruction, and returns how many accesses it made. */
size_t exg_access_log_read(const uint64_t **entry, const struct exg_instruction *instruction,
                           unsigned ways, struct exg_memory_access accesses[EXG_MOST_ACCESSES]);

#endif
