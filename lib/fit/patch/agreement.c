#include "fit/patch/agreement.h"

#include <stdio.h>

#include "base/alloc.h"

static void veto(struct exg_agreement *all, const struct exg_rw *rw)
{
	all[rw->number].vetoed = true;
	for (size_t i = 0; i < rw->parts.count; i++)
		veto(all, rw->parts.items[i]);
}

/* A sequence that is to change gets a new write, so it has no say in those that it is made of. */
static void ask(struct exg_agreement *all, const struct exg_rw *rw, const struct exg_costs *wanted)
{
	struct exg_agreement *own = &all[rw->number];
	struct exg_costs old = exg_rw_costs(rw);

	if (!exg_costs_differences(&old, wanted)) {
		veto(all, rw);
	} else if (rw->kind == EXG_RW_COSTS) {
		own->vetoed |= own->wanted && exg_costs_differences(&own->costs, wanted);
		own->wanted = true;
		own->costs = *wanted;
	}
}

/* As in `let Latency = !add(Other.Latency, 4)`, which would move with Other. */
static bool has_field_read(const struct exg_patch_plan *plan, const struct exg_rw *rw)
{
	char access[256];

	snprintf(access, sizeof access, "%s.", exg_td_text(rw->record));
	return exg_syntax_find(plan->file.code, plan->file.whole, access).end;
}

struct exg_agreement *exg_agreements_find(const struct exg_patch_plan *plan)
{
	const struct exg_records *records = &plan->records;
	struct exg_agreement *all = exg_alloc(records->all.count + 1, sizeof *all);

	for (size_t opcode = 0; opcode < records->opcodes.count; opcode++) {
		const struct exg_branches *branches = &plan->changed[opcode];
		const struct exg_rws *list = &records->operands[opcode].list;

		for (size_t i = 0; !branches->count && i < list->count; i++)
			veto(all, list->items[i]);
		for (size_t i = 0; i < branches->count; i++) {
			const struct exg_branch *branch = &branches->items[i];

			for (unsigned k = 0; k < branch->wanted.write_count && branch->writes[k];
			     k++) {
				struct exg_costs wanted = exg_branch_wanted_write(branch, k);

				ask(all, branch->writes[k], &wanted);
			}
		}
	}
	for (size_t i = 0; i < records->all.count; i++)
		if (all[i].wanted && !all[i].vetoed)
			all[i].vetoed = records->all.items[i]->shared ||
			                has_field_read(plan, records->all.items[i]);
	return all;
}
