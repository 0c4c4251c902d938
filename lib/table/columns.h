/* columns.h: column names as small numbers, the same in every row of a process. */
#ifndef EXG_TABLE_COLUMNS_H
#define EXG_TABLE_COLUMNS_H

#include <stdbool.h>
#include <stddef.h>

#define EXG_MAX_COLUMNS 1024u

/* The columns of exg(5). */
/* clang-format off */
#define EXG_KNOWN_COLUMNS(X)                                                                       \
	X(OPCODE, "opcode") X(NAME, "name") X(MODE, "mode") X(SRC, "src") X(DST, "dst") \
	X(VARIANT, "variant") X(CONFIG, "config") X(STATUS, "status") X(REASON, "reason") \
	X(NOTE, "note") X(SCHED_CLASS, "sched_class") X(OPCODE_INDEX, "opcode_index") \
	X(FORM, "form") X(ASM, "asm") X(HEX, "hex") X(INSTS, "insts") X(SIZES, "sizes") \
	X(COUNT, "count") X(BREAKERS, "breakers") X(HELPERS, "helpers") X(CUT, "cut") \
	X(NEEDS, "needs") X(USES, "uses") X(REGS, "regs") X(MEMORY, "memory") X(FIXUPS, "fixups") \
	X(ADDRESS, "address") X(VALUE, "value") X(SPREAD, "spread") X(BOUND, "bound") \
	X(PORTS, "ports") X(METHOD, "method") X(CPU, "cpu") X(CPUID, "cpuid") X(TRIPLE, "triple") \
	X(CLUSTER, "cluster") X(UNSTABLE, "unstable") X(CLUSTER_ORDER, "cluster_order") \
	X(FUNCTION, "function") X(SOURCE, "source") X(SHARE, "share") X(WEIGHT, "weight") \
	X(STRIDE, "stride") X(REST, "rest") X(LOOP, "loop") X(FLOOR, "floor") \
	X(PASS_CYCLES, "pass_cycles") X(RANGE, "range") X(CORE, "core") X(CODE, "code") \
	X(COUNTER, "counter") X(NEEDED_BY, "needed_by")
/* clang-format on */

#define EXG_COLUMN_CONSTANT(constant, name) EXG_COL_##constant,
enum { EXG_KNOWN_COLUMNS(EXG_COLUMN_CONSTANT) EXG_KNOWN_COLUMN_COUNT };

/* An EXG_COL_ constant, or what exg_column_named gave for another name. */
typedef unsigned exg_column;

/* Any letter case finds a column. Another name is written as it was first spelled. */
exg_column exg_column_named(const char *name);
/* Like exg_column_named, but false for a name that it has never been given. */
bool exg_column_find(const char *name, exg_column *column);
const char *exg_column_name(exg_column column);

struct exg_column_list {
	exg_column *items;
	size_t count, capacity;
};

bool exg_column_list_has(const struct exg_column_list *list, exg_column column);

#endif
