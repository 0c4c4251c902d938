/* plan.h: the steps from a fit to a patch, in their order. For lib/fit/patch alone. */
#ifndef EXG_FIT_PATCH_PLAN_H
#define EXG_FIT_PATCH_PLAN_H

#include "fit/patch/patch.h"
#include "fit/patch/text.h"
#include "llvm/tablegen.h"

/* ---- checkout.c: the x86 target's TableGen files ---- */

struct exg_checkout {
	const char *dir;
	const char *target; /* the directory of X86.td, relative to dir */
	bool is_newer;      /* than the LLVM that exg was built with */
	struct exg_buffer llvm_path, target_path, include_path, main_path, main_text;
};

/* Fails on an older release than exg was built with. Close it in either case. */
bool exg_checkout_open(struct exg_checkout *checkout, const char *dir, struct exg_error *error);
void exg_checkout_close(struct exg_checkout *checkout);
/* Appends the whole file. */
bool exg_checkout_read(const char *path, struct exg_buffer *text);

/* A model's file as patched, and X86.td with it. */
struct exg_patched_files {
	const char *main_text, *name, *text;
};

/* Resolves X86.td, as it stands if patched is NULL. */
struct exg_td *exg_checkout_parse(const struct exg_checkout *checkout,
                                  const struct exg_patched_files *patched, struct exg_error *error);

/* ---- opcode_set.c: the opcodes that an InstRW names ---- */

/* The target's instructions, sorted by name. An opcode is a position in here. */
struct exg_td_opcodes {
	struct exg_td_opcode {
		const char *name;
		const struct exg_td_value *record;
	} *items;
	size_t count;
};

struct exg_opcode_set {
	size_t *items;
	size_t count, capacity;
};

/* The caller frees the items. */
struct exg_td_opcodes exg_td_opcodes_read(struct exg_td *td);
bool exg_td_opcodes_find(const struct exg_td_opcodes *opcodes, const char *name, size_t *opcode);

/* Adds what a dag names, or one of its arguments: an instruction, or a pattern of instregex.
 * False where llvm-tblgen would stop, as at a pattern without a match, and at an unknown operator.
 */
bool exg_opcode_set_add(struct exg_opcode_set *set, const struct exg_td_opcodes *opcodes,
                        const struct exg_td_value *value);
bool exg_opcode_set_has(const struct exg_opcode_set *set, size_t opcode);

/* ---- records.c: one scheduling model as its records state it ---- */

#define EXG_NO_CHANGE SIZE_MAX

enum exg_rw_kind {
	EXG_RW_COSTS,    /* a WriteRes or ReadAdvance, or their Sched... forms */
	EXG_RW_SEQUENCE, /* the sum of its parts */
	EXG_RW_VARIANT,  /* the first of its parts whose predicate holds */
	EXG_RW_OPAQUE,   /* unsupported, or with a field that struct exg_costs cannot carry */
};

struct exg_rws {
	struct exg_rw **items;
	size_t count, capacity;
};

/* A SchedWrite or SchedRead, with aliases followed. */
struct exg_rw {
	const char *name; /* as an InstRW refers to it; NULL for a variant's list of several */
	enum exg_rw_kind kind;
	bool is_read;
	bool shared;                       /* another model uses the record too */
	const struct exg_td_value *record; /* the one that gives its costs or parts; or NULL */
	struct exg_rws parts;
	/* The resources in the record's own order, and by its own names. */
	unsigned listed[EXG_MAX_HOLDS], listed_count;
	/* A write's latency[0] and the rest, or a read's advance[0]: as patched so far, in the
	 * checkout, and once the change with that number is made. */
	struct exg_costs costs, stock, edited;
	size_t change;

	struct exg_extent statement;   /* none unless it stands by itself in the model's file */
	struct exg_rw *plain, *folded; /* the other write that its Pair multiclass makes, or NULL */
	struct exg_opcode_set users;
};

struct exg_instrw {
	const struct exg_td_value *record;
	struct exg_opcode_set opcodes;
	struct exg_extent statement;
};

/* The writes and reads of one opcode. */
struct exg_operand_rws {
	struct exg_rws list;           /* those that hold */
	struct exg_rws own;            /* the instruction's SchedRW: its scheduling class */
	const struct exg_instrw *from; /* the override that gives the list, or NULL */
};

struct exg_records {
	struct exg_td *td;
	const struct exg_model *built_in; /* the same inside exg, which numbers the resources */
	const struct exg_fork *fork;      /* if not NULL, it has renamed those resources */
	const struct exg_td_value *model;
	struct exg_td_opcodes opcodes;
	struct exg_operand_rws *operands; /* by opcode */
	struct exg_instrw *instrws;
	size_t instrw_count;
	struct exg_rws all;
};

/* The caller sets td, which may be NULL after a failure, built_in and fork, and zeroes the rest.
 * Free the records, and td with them, after a failure too. */
bool exg_records_read(struct exg_records *records, const char *cpu, struct exg_error *error);
void exg_records_free(struct exg_records *records);
/* The Processor record of that name, or NULL. */
const struct exg_td_value *exg_records_cpu(const struct exg_records *records, const char *name);
/* The resource that stands for this one in a struct exg_costs. */
unsigned exg_records_first_alike(const struct exg_records *records, unsigned resource);

/* ---- branches.c: an opcode's costs for each way that its variants can go ---- */

struct exg_branch {
	/* No variant is among these. Those past the last are NULL. */
	struct exg_rw *writes[EXG_MAX_WRITES], *reads[EXG_MAX_READS];
	char *predicate;           /* its TableGen text; NULL when exg cannot find that */
	struct exg_condition when; /* what tells it from its twin, where a change split a branch */

	/* In the checkout; by the whole fit; as patched so far; and before the latest commit. */
	struct exg_costs old, fitted, wanted, before;
	size_t change;                  /* the one that gives `fitted`, or EXG_NO_CHANGE */
	const struct exg_inst *example; /* NULL when it was not measured */
	EXG_LIST(const struct exg_case *) cases;
};

/* In the order in which their predicates are tried. An opcode without variants has one. */
struct exg_branches {
	struct exg_branch *items;
	size_t count, capacity;
	const struct exg_rw *variant; /* one whose predicates they follow, or NULL */
};

/* None for a list that the model does not support, or whose records exg cannot restate. */
struct exg_branches exg_branches_of(const struct exg_rws *list);
void exg_branches_free(struct exg_branches *branches);

/* The sum of a write's parts, or a read's advance, as patched so far. All zero for NULL. */
struct exg_costs exg_rw_costs(const struct exg_rw *rw);
/* What the branch's own writes and reads come to, as patched so far. */
struct exg_costs exg_branch_costs(const struct exg_branch *branch);
/* Adds the uops and resources times the sign. False when that takes one below zero. */
bool exg_costs_add_work(struct exg_costs *to, const struct exg_costs *costs, int sign);
/* What one of its writes must cost for the branch to have these costs. */
struct exg_costs exg_branch_write_for(const struct exg_branch *branch,
                                      const struct exg_costs *costs, unsigned position);

/* ---- plan.c: the fit's changes and its evidence, matched with the records ---- */

struct exg_planned_opcode {
	struct exg_branches branches;
	unsigned built_in; /* its number in exg's LLVM, if `known` */
	bool known;
	bool can_override;
	bool is_fixed; /* its costs must stay, and no override may see to that */
	double weight; /* in the vote on its classes */
};

/* An opcode of a change that the patch does not make. */
struct exg_omission {
	size_t change;
	const char *opcode, *why;
};

struct exg_patch_plan {
	const struct exg_patch_request *request;
	struct exg_checkout checkout;
	struct exg_records records;
	const char *measured_cpu; /* LLVM's name for the one that the rows came from, or "" */
	struct exg_td_file file;  /* the model's own */
	char *file_name;          /* without its directory */
	struct exg_extent block;  /* the braces of `let SchedModel = ... in` */
	char *prefix;             /* of the names in that file: "Zn3" */
	struct exg_planned_opcode *opcodes;
	/* The fit's changes, in the order in which they are made. Those that must come before the
	 * issue width are first, and those past --top last. */
	EXG_LIST(const struct exg_change *) changes;
	size_t before_width, made;
	EXG_LIST(struct exg_omission) omissions;
	/* What each new record says, and under the same number its name. They last through a
	 * series. */
	struct exg_map new_records, new_names;
};

/* The caller sets the request, the checkout, the records and measured_cpu, and zeroes the rest.
 * Free the plan after a failure too. */
bool exg_patch_plan_make(struct exg_patch_plan *plan, struct exg_error *error);
void exg_patch_plan_free(struct exg_patch_plan *plan);
/* The def or defm that made the record; none when it does not stand by itself in the file. */
struct exg_extent exg_patch_plan_statement(const struct exg_patch_plan *plan,
                                           const struct exg_td_value *record);

/* ---- vote.c: which classes are edited, and which opcodes are exceptions ---- */

/* Sets `edited` and `change` of the writes that are to be edited. */
void exg_vote_on_classes(struct exg_patch_plan *plan);
/* Sets the writes' costs, and the branches' wanted ones, to those after that many changes. */
void exg_take_changes(struct exg_patch_plan *plan, size_t count);

/* ---- style.c: text for costs and opcodes ---- */

/* A write's costs as the values of its fields. */
struct exg_write_text {
	char resources[EXG_MAX_HOLDS * 64], cycles[EXG_MAX_HOLDS * 12], latency[128];
	bool one_cycle_each; /* as without ReleaseAtCycles */
	bool same_resources; /* as `like` lists */
};

/* Resources keep the order and the names that they have in `like`, which may be NULL, and the
 * latency its derivation. Other resources are named as for the opcode's operation.
 */
struct exg_write_text exg_write_text_of(const struct exg_patch_plan *plan,
                                        const struct exg_costs *costs, const struct exg_rw *like,
                                        size_t opcode);
/* list is what stands between the brackets. */
void exg_write_instrw(const struct exg_patch_plan *plan, const char *list,
                      const struct exg_opcode_set *opcodes, struct exg_buffer *out);

bool exg_same_operation(const char *opcode, const char *other);

/* ---- in_place.c, overrides.c, take_out.c: the edits to the file ---- */

/* Whether the write's statement can be edited; for a Pair, so that both writes have the costs that
 * they hold now. */
bool exg_can_edit(const struct exg_patch_plan *plan, const struct exg_rw *write);
/* Gives each write's statement the costs that the write holds now. */
void exg_edit_writes(struct exg_patch_plan *plan);
void exg_edit_issue_width(struct exg_patch_plan *plan, unsigned width);

/* Gives an InstRW to each opcode that its writes and reads no longer serve. */
void exg_add_overrides(struct exg_patch_plan *plan);

/* leaving has a flag for each opcode. */
void exg_take_out_of_instrw(struct exg_patch_plan *plan, const struct exg_instrw *instrw,
                            const bool *leaving);
/* Removes the records that the edits so far leave without a user. */
void exg_take_out_unused(struct exg_patch_plan *plan);

void exg_define_added_resources(struct exg_patch_plan *plan);

/* ---- fork.c: a copy of the model under another name, for one CPU ---- */

struct exg_fork {
	struct exg_map old_names, new_names; /* under the same numbers */
	struct exg_buffer prefix;
	char *model, *file_name;
	char *cpu;       /* the one that it is registered for */
	bool cpu_is_new; /* LLVM had no name for it */
	char *main_text; /* X86.td with it */
};

/* Fails where the model was made for another core than the one that is to be patched. */
bool exg_check_model_is_own(const struct exg_patch_plan *plan, struct exg_error *error);
/* The fork must be zeroed. Free it after a failure too. */
bool exg_fork_make(struct exg_fork *fork, const struct exg_patch_plan *plan,
                   struct exg_error *error);
void exg_fork_free(struct exg_fork *fork);
/* Appends the text with the fork's names; as it is if fork is NULL. */
void exg_fork_rename(const struct exg_fork *fork, const char *text, struct exg_buffer *out);
/* The fork's file, from that of the model, as patched. The caller frees it. */
char *exg_fork_text(struct exg_fork *fork, const struct exg_patch_plan *plan, const char *text);

/* ---- effect.c, mca_tests.c, message.c: what a reviewer is told ---- */

/* The model as patched so far, in exg's own terms. The caller closes it. */
struct exg_model *exg_patched_model(const struct exg_patch_plan *plan, unsigned issue_width);
struct exg_retrial exg_retrial_under(struct exg_model *model, const struct exg_case *measured);

/* What one commit, or the whole patch, does: from the branches' `before` to their `wanted`. */
struct exg_commit {
	size_t first, end; /* the changes that it makes */
	bool forks;        /* it adds the fork's file */
	struct exg_model *before, *after;
};

/* An instruction that takes the branch, if that was measured; else a made-up one, which may not. */
bool exg_example_of(const struct exg_planned_opcode *opcode, const struct exg_branch *branch,
                    struct exg_inst *inst);
/* Appends a sentence on the measured cases, and one on the timed blocks if there are any.
 * block_cycles carries llvm-mca's value for each of those from commit to commit, and starts zeroed.
 */
void exg_describe_effect(const struct exg_patch_plan *plan, const struct exg_commit *commit,
                         double *block_cycles, struct exg_buffer *out);

#define EXG_MCA_TESTS "test/tools/llvm-mca/X86"

/* The checkout's tests of llvm-mca that run on the model. */
struct exg_mca_tests {
	struct exg_mca_test {
		char *path, *text; /* relative to EXG_MCA_TESTS */
	} *items;
	size_t count, capacity;
	bool exist; /* for any model */
};

/* cpus are names with spaces between them. */
struct exg_mca_tests exg_mca_tests_read(const struct exg_checkout *checkout, const char *cpus);
void exg_mca_tests_free(struct exg_mca_tests *tests);
/* The paths of those that the commit outdates. */
struct exg_map exg_mca_tests_outdated(const struct exg_mca_tests *tests,
                                      const struct exg_patch_plan *plan,
                                      const struct exg_commit *commit);

struct exg_messenger {
	const struct exg_patch_plan *plan;
	const struct exg_fork *fork; /* or NULL */
	struct exg_buffer cpus;      /* those that get the changes, with spaces between them */
	struct exg_mca_tests tests;
	double *block_cycles;
};

struct exg_messenger exg_messenger_open(const struct exg_patch_plan *plan,
                                        const struct exg_fork *fork);
void exg_messenger_close(struct exg_messenger *messenger);
/* A subject, a blank line and a body, with no line that git or patch would take for a diff. */
void exg_write_message(struct exg_messenger *messenger, const struct exg_commit *commit,
                       struct exg_buffer *out);

/* ---- series.c: commits as files for git am ---- */

/* Each is a message, a NUL and a diff. */
struct exg_commit_texts {
	struct exg_buffer *items;
	size_t count, capacity;
};

/* Fails if the directory holds another series, or cannot be made. */
bool exg_series_check(const char *dir, struct exg_error *error);
/* Writes each file's name to out. A failure leaves none of the files. */
bool exg_series_write(const struct exg_commit_texts *series,
                      const struct exg_patch_request *request, FILE *out, struct exg_error *error);

#endif
