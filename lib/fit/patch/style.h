/* style.h: TableGen text for costs and opcodes, written as the model's file writes its own. */
#ifndef EXG_FIT_PATCH_STYLE_H
#define EXG_FIT_PATCH_STYLE_H

#include "fit/patch/plan.h"

struct exg_td_style {
	const struct exg_records *records;
	char prefix[32];     /* of the model's names: "Zn3" */
	unsigned last_group; /* the highest N of its ...WriteResGroupN, where most are named so */
	const char *comma;   /* between resources, and between their cycles */
	const char *def;     /* before an InstRW */
	bool uops_first;     /* NumMicroOps stands before ReleaseAtCycles */
};

struct exg_td_style exg_td_style_of(const struct exg_patch_plan *plan);

/* A write's costs as the values of its fields. */
struct exg_write_text {
	char resources[EXG_MAX_HOLDS * 64], cycles[EXG_MAX_HOLDS * 12], latency[12], uops[12];
	bool one_cycle_each; /* as without ReleaseAtCycles */
	bool same_resources; /* as `like` lists, whose own text may use aliases */
};

/* Resources keep the order and the names that they have in `like`, which may be NULL. */
struct exg_write_text exg_write_text_of(const struct exg_td_style *style,
                                        const struct exg_costs *costs, const struct exg_rw *like);

void exg_td_style_write(const struct exg_td_style *style, const char *name,
                        const struct exg_write_text *text, struct exg_buffer *out);
/* list is what stands between the brackets. */
void exg_td_style_instrw(const struct exg_td_style *style, const char *list,
                         const struct exg_opcode_set *opcodes, struct exg_buffer *out);
/* Appends "(instrs A, B)", or for many opcodes an instregex, wrapped under its first item. */
void exg_td_style_instrs(const struct exg_td_style *style, const struct exg_opcode_set *opcodes,
                         struct exg_buffer *out);

#endif
