/* bare_stub.h: the only code of the bare process, and the memory through which C commands it.
 * bare_stub.S includes this file too. */
#ifndef EXG_EXEC_BARE_STUB_H
#define EXG_EXEC_BARE_STUB_H

/* The stub lies at EXG_RECORDING_EXIT, and the control block follows it. */
#define EXG_STUB_BYTES 0x8000
#define EXG_STUB_SOCKET 0

#define EXG_COMMAND_CALL 0
#define EXG_COMMAND_ENTER 1
#define EXG_COMMAND_RESUME 2
#define EXG_COMMAND_CALL_AND_RESUME (-1)

#define EXG_CONTROL_GENERAL 0x1000
#define EXG_CONTROL_RIP 0x1080
#define EXG_CONTROL_RFLAGS 0x1088
#define EXG_CONTROL_AFTER 0x1090
#define EXG_CONTROL_COMMAND 0x1110
#define EXG_CONTROL_CALL 0x1118
#define EXG_CONTROL_COMPONENTS 0x1150
#define EXG_CONTROL_RUNS 0x1158
#define EXG_CONTROL_FORGET 0x1160
#define EXG_CONTROL_COPIES 0x1168
#define EXG_CONTROL_COPY_COUNT 0x1170
#define EXG_CONTROL_PATIENCE 0x1178
#define EXG_CONTROL_SIGNAL 0x1180
#define EXG_CONTROL_INFO 0x1188
#define EXG_CONTROL_CONTEXT 0x1190
#define EXG_CONTROL_STARTED 0x1198
#define EXG_CONTROL_TICKS 0x11a0

#define EXG_BARE_MOST_RUNS 32

#ifndef __ASSEMBLER__

#include "base/base.h"

struct exg_bare_control {
	uint8_t xsave[EXG_CONTROL_GENERAL];
	uint64_t general[16], rip, rflags;
	uint64_t after[16]; /* the general registers at the end of the last run */
	uint64_t command;
	uint64_t call[7]; /* a system call's number, then its result; and its arguments */
	uint64_t components;
	uint64_t runs, forget;
	uint64_t copies, copy_count; /* an array of exg_page_copy */
	int64_t patience;            /* ticks of the timer until a run is stopped */
	uint64_t signal, info, context;
	uint64_t started;
	uint64_t ticks[EXG_BARE_MOST_RUNS]; /* the last run's come first */
	_Alignas(64) uint8_t signal_stack[0x10000];
};

_Static_assert(offsetof(struct exg_bare_control, command) == EXG_CONTROL_COMMAND, "layout");
_Static_assert(offsetof(struct exg_bare_control, ticks) == EXG_CONTROL_TICKS, "layout");

/* Position-independent code, to be copied. It begins with the exit of a run. */
extern const uint8_t exg_stub[EXG_STUB_BYTES];
/* Places in it: where it first waits for a command, and the handlers of faults and of the timer. */
extern const uint8_t exg_stub_serve[], exg_stub_on_signal[], exg_stub_on_tick[];
#endif

#endif
