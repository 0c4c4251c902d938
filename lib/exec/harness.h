/* harness.h: the code around a body, and the page through which C talks to it.
 * harness.S includes this file too. */
#ifndef EXG_EXEC_HARNESS_H
#define EXG_EXEC_HARNESS_H

/* Below 2 GiB, so that the harness can reach it without a register. */
#define EXG_FRAME_ADDRESS 0x3b7d0000

#define EXG_FRAME_GENERAL 0xb00
#define EXG_FRAME_RFLAGS 0xb80
#define EXG_FRAME_FS_BASE 0xb88
#define EXG_FRAME_ENTRY 0xb90
#define EXG_FRAME_EXIT 0xb98
#define EXG_FRAME_STARTED 0xba0
#define EXG_FRAME_ENDED 0xba8
#define EXG_FRAME_COUNTER 0xbb0
#define EXG_FRAME_PARKED 0xbb8
#define EXG_FRAME_AFTER 0xbc0
#define EXG_FRAME_GS_BASE 0xbd8
#define EXG_FRAME_USES_MMX 0xbe0
#define EXG_FRAME_X87 32

#define EXG_HOST_XSAVE 1
#define EXG_HOST_FSGSBASE 2
#define EXG_HOST_PKRU 4

/* x87, SSE, AVX, the three of AVX-512, and APX. */
#define EXG_XSAVE_COMPONENTS 0x800e7
#define EXG_DEFAULT_MXCSR 0x1f80
#define EXG_DEFAULT_FPCW 0x37f

#define EXG_PIECE_BYTES 64
#define EXG_CHAIN_LINKS 60
#define EXG_STREAM_SLOTS 240
#define EXG_SHORT_STREAM_SLOTS 24
#define EXG_VECTOR_GROUPS 96

#ifndef __ASSEMBLER__
#include <signal.h>

#include "base/base.h"

/* What a run left behind. */
struct exg_after {
	uint64_t rflags, fs_base;
	uint32_t mxcsr;
	uint16_t x87_status;
};

struct exg_frame {
	uint8_t xsave[EXG_FRAME_GENERAL];
	uint64_t general[16], rflags, fs_base;
	uint64_t entry, exit;
	uint64_t started, ended; /* time stamps */
	uint64_t counter;        /* iterations to go */
	uint64_t parked;
	struct exg_after after;
	uint64_t gs_base;
	bool uses_mmx;
};

_Static_assert(offsetof(struct exg_frame, rflags) == EXG_FRAME_RFLAGS, "frame layout");
_Static_assert(offsetof(struct exg_frame, after) == EXG_FRAME_AFTER, "frame layout");
_Static_assert(offsetof(struct exg_frame, uses_mmx) == EXG_FRAME_USES_MMX, "frame layout");

extern struct exg_frame *const exg_frame;

/* Position-independent code to be copied beside a body. */
struct exg_piece {
	uint8_t length;
	uint8_t bytes[EXG_PIECE_BYTES - 1];
};

/* These end in a 32-bit displacement, to be aimed at the top of the loop. */
extern const struct exg_piece exg_piece_start;
/* They count in that general register; the last one, in memory. */
extern const struct exg_piece exg_pieces_count[17];
/* The same, and they keep the flags. */
extern const struct exg_piece exg_pieces_count_keeping_flags[17];
/* They save that general register in the frame's `parked`. */
extern const struct exg_piece exg_pieces_park[16];
/* Follows the loop. */
extern const struct exg_piece exg_piece_stop;

/* Call once, with EXG_HOST_ bits. */
void exg_harness_init(unsigned host, void (*handler)(int, siginfo_t *, void *));
/* Loads the frame's registers and jumps to its entry. */
void exg_harness_enter(void);
/* Not for calling: a jump here, in any state, returns from exg_harness_enter. */
void exg_harness_exit(void);
/* A signal handler that calls the one given above in a state fit for C. */
void exg_harness_signal(int signal, siginfo_t *info, void *context);
/* Makes the processor see code that was written through another mapping. */
void exg_harness_serialize(void);

/* The probes of measure/machine.h. Each returns the ticks that it took. */
uint64_t exg_chain_of_adds(uint64_t iterations);
uint64_t exg_chain_of_multiplies(uint64_t iterations);
uint64_t exg_stream_of_few_nops(uint64_t iterations);
uint64_t exg_stream_of_nops(uint64_t iterations);
uint64_t exg_stream_of_long_nops(uint64_t iterations);
uint64_t exg_stream_of_moves(uint64_t iterations);
uint64_t exg_stream_of_xmm(uint64_t iterations);
uint64_t exg_stream_of_ymm(uint64_t iterations);
uint64_t exg_stream_of_zmm(uint64_t iterations);
uint64_t exg_indirect_jumps(uint64_t iterations);
uint64_t exg_stream_of_stores(uint64_t iterations);
#endif

#endif
