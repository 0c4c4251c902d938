/* columns.h: column names as small numbers, the same in every row of a process. */
#ifndef EXG_TABLE_COLUMNS_H
#define EXG_TABLE_COLUMNS_H

#include "base/base.h"

#define EXG_MAX_COLUMNS 1024u

/* T declares a column of text, and N one of numbers. */
/* clang-format off */

/* The columns of exg(5), which pass from tool to tool. */
#define EXG_STREAM_COLUMNS(T, N) \
	/* what is measured */ \
	T(OPCODE, "opcode") T(NAME, "name") T(MODE, "mode") T(SRC, "src") T(DST, "dst") \
	T(VARIANT, "variant") T(CONFIG, "config") T(SCHED_CLASS, "sched_class") \
	N(OPCODE_INDEX, "opcode_index") T(FORM, "form") T(ASM, "asm") T(HEX, "hex") \
	T(FUNCTION, "function") N(STRIDE, "stride") N(WEIGHT, "weight") T(CODE, "code") \
	T(LLVM, "llvm") T(DATA, "data") \
	/* how it is run */ \
	T(INSTS, "insts") T(SIZES, "sizes") N(COUNT, "count") N(BREAKERS, "breakers") \
	T(HELPERS, "helpers") T(CUT, "cut") T(REST, "rest") T(COUNTER, "counter") \
	T(NEEDS, "needs") T(NEEDED_BY, "needed_by") T(USES, "uses") T(REGS, "regs") \
	T(MEMORY, "memory") T(FIXUPS, "fixups") T(ADDRESS, "address") \
	T(SOURCE, "source") N(SHARE, "share") \
	/* captured loops, from OBSERVED to LOOP */ \
	N(OBSERVED, "observed") N(OBSERVED_SPREAD, "observed_spread") \
	N(NANOSECONDS, "nanoseconds") N(SECONDS, "seconds") N(OBSERVED_ERROR, "observed_error") \
	N(INSTRUCTIONS, "observed_instructions") \
	T(KIND, "kind") T(PHASES, "phases") T(TIMELINE, "timeline") T(KERNEL, "kernel") \
	N(FAULTS, "faults") N(THREADS, "threads") T(CALLEES, "callees") T(CALLER, "caller") \
	T(SAMPLES, "samples") N(RUN_SECONDS, "run_seconds") N(RUN_KERNEL, "run_kernel") \
	N(RUN_CROWDED, "run_crowded") T(RUN_EXIT, "run_exit") N(SAMPLE_COUNT, "sample_count") \
	T(EXPERIMENTS, "experiments") T(SUSPECTS, "suspects") \
	T(SHARED, "shared") N(BYTES, "bytes") T(ADDRESSES, "addresses") N(TYPICAL, "typical") \
	T(DETOUR, "detour") T(BLOCKS, "blocks") N(FLIPS, "flips") T(FORWARDS, "forwards") \
	T(MEETINGS, "meetings") T(DENORMALS, "denormals") T(SPLITS, "splits") T(LOOP, "loop") \
	/* results */ \
	N(VALUE, "value") N(SPREAD, "spread") T(BOUND, "bound") N(FLOOR, "floor") \
	N(PASS_CYCLES, "pass_cycles") T(RANGE, "range") T(PORTS, "ports") T(HOLDS, "holds") \
	T(METHOD, "method") \
	T(STATUS, "status") T(REASON, "reason") T(NOTE, "note") T(CPU, "cpu") T(CPUID, "cpuid") \
	T(TRIPLE, "triple") T(CORE, "core") T(CLUSTER, "cluster") N(UNSTABLE, "unstable") \
	N(CLUSTER_ORDER, "cluster_order") \
	/* fields of llvm-exegesis's YAML */ \
	T(REGISTER_INITIAL_VALUES, "register_initial_values") \
	N(MIN_INSTRUCTIONS, "min_instructions") T(INFO, "info") \
	T(ASSEMBLED_SNIPPET, "assembled_snippet") T(PER_SNIPPET, "per_snippet")

/* Columns that only a tool's answer has. In a table of measurements these names are the user's. */
#define EXG_ANSWER_COLUMNS(T, N) \
	/* exg-run --structure */ \
	T(UNIT, "unit") \
	/* exg-info */ \
	N(LINE, "line") T(INSTRUCTION, "instruction") N(CYCLES_PER_BYTE, "cycles_per_byte") \
	T(LIMIT, "limit") N(LIMIT_CYCLES, "limit_cycles") T(LIMIT_BASIS, "limit_basis") \
	T(NEXT_LIMIT, "next_limit") N(NEXT_CYCLES, "next_cycles") N(UNEXPLAINED, "unexplained") \
	T(EXPLANATION, "explanation") N(PREDICTED, "predicted") T(CAUSE, "cause") \
	N(SPEEDUP, "speedup") \
	/* exg-fit */ \
	T(WHEN, "when") T(LATENCY, "latency") T(ADVANCES, "advances") N(UOPS, "uops") \
	T(RESOURCES, "resources") N(THROUGHPUT, "throughput") N(ISSUE_WIDTH, "issue_width") \
	T(OLD_LATENCY, "old_latency") T(OLD_ADVANCES, "old_advances") N(OLD_UOPS, "old_uops") \
	T(OLD_RESOURCES, "old_resources") N(OLD_THROUGHPUT, "old_throughput") \
	N(OLD_ISSUE_WIDTH, "old_issue_width") N(CHANGE, "change") N(IMPACT, "impact") \
	T(SUMMARY, "summary") \
	/* exg-report */ \
	N(MODEL, "model") T(VERDICT, "verdict") T(MODEL_PORTS, "model_ports")

#define EXG_COLUMN_CONSTANT(constant, name) EXG_COL_##constant,
enum {
	EXG_STREAM_COLUMNS(EXG_COLUMN_CONSTANT, EXG_COLUMN_CONSTANT)
	EXG_KNOWN_COLUMN_COUNT, /* of the stream's columns */
	EXG_LAST_STREAM_COLUMN = EXG_KNOWN_COLUMN_COUNT - 1,
	EXG_ANSWER_COLUMNS(EXG_COLUMN_CONSTANT, EXG_COLUMN_CONSTANT)
	EXG_DECLARED_COLUMN_COUNT
};
/* clang-format on */

/* An EXG_COL_ constant, or what exg_column_named gave for another name. */
typedef unsigned exg_column;

/* Any letter case finds a column. Another name is written as it was first spelled. */
exg_column exg_column_named(const char *name);
/* Like exg_column_named, but false for a name that it has never been given. */
bool exg_column_find(const char *name, exg_column *column);
const char *exg_column_name(exg_column column);
/* Whether it is declared above as a column of numbers. */
bool exg_column_is_number(exg_column column);

static inline bool exg_column_is_captured(exg_column column)
{
	return column >= EXG_COL_OBSERVED && column <= EXG_COL_LOOP;
}

struct exg_column_list {
	exg_column *items;
	size_t count, capacity;
};

bool exg_column_list_has(const struct exg_column_list *list, exg_column column);

#endif
