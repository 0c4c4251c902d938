/* plan.h: the steps from a fit to a patch, in their order. For lib/fit/patch alone. */
#ifndef EXG_FIT_PATCH_PLAN_H
#define EXG_FIT_PATCH_PLAN_H

#include "fit/patch/patch.h"
#include "fit/patch/text.h"
#include "llvm/tablegen.h"

#define EXG_NO_CHANGE SIZE_MAX

/* ---- One scheduling model, as its records state it ---- */

struct exg_rws {
	struct exg_rw **items;
	size_t count, capacity;
};

struct exg_opcode_set {
	struct exg_td_opcode **items;
	size_t count, capacity;
};

/* A SchedWrite or SchedRead, with aliases followed. */
struct exg_rw {
	const char *name; /* as an InstRW refers to it; "" for a variant's list of several */
	enum {
		EXG_RW_COSTS,    /* a WriteRes or ReadAdvance, or their Sched... forms */
		EXG_RW_SEQUENCE, /* the sum of its parts */
		EXG_RW_VARIANT,  /* the first of its parts whose predicate holds */
		EXG_RW_OPAQUE,   /* unsupported, or with a field that exg's costs cannot carry */
	} kind;
	bool is_read;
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

/* An opcode's costs for one way that its variants can go. */
struct exg_branch {
	/* No variant is among these. Those past the last are NULL. */
	struct exg_rw *writes[EXG_MAX_WRITES], *reads[EXG_MAX_READS];
	const char *predicate;     /* its TableGen text */
	struct exg_condition when; /* what tells it from its twin, where a change split a branch */

	/* In the checkout; by the whole fit; as patched so far; and before the latest commit. */
	struct exg_costs old, fitted, wanted, before;
	size_t change; /* the one that gives `fitted`, or EXG_NO_CHANGE */
	EXG_LIST(const struct exg_case *) cases;
};

/* In the order in which their predicates are tried. An opcode without variants has one. */
struct exg_branches {
	struct exg_branch *items;
	size_t count, capacity;
	const struct exg_rw *variant; /* one whose predicates they follow, or NULL */
};

struct exg_td_opcode {
	const char *name;
	struct exg_rws list;           /* the writes and reads that hold */
	struct exg_rws own;            /* the instruction's SchedRW: its scheduling class */
	const struct exg_instrw *from; /* the override that gives the list, or NULL */
	struct exg_branches branches;

	unsigned built_in; /* its number in exg's LLVM, if `known` */
	bool known, can_override;
	bool is_fixed; /* its costs must stay, and no override may see to that */
	bool leaves;   /* its InstRW, in the commit at hand */
	double weight; /* in the vote on its classes */
};

struct exg_records {
	struct exg_td *td;
	const struct exg_model *built_in; /* the same inside exg, which numbers the resources */
	const struct exg_fork *fork;      /* if not NULL, it has renamed those resources */
	const struct exg_td_value *model;
	struct exg_map names; /* of the opcodes, under the same numbers */
	EXG_LIST(struct exg_td_opcode) opcodes;
	EXG_LIST(struct exg_instrw) instrws;
	struct exg_rws all;
};

/* ---- A patch in the making ---- */

/* A copy of the model under another name, for one CPU. */
struct exg_fork {
	struct exg_map old_names, new_names; /* under the same numbers */
	const char *prefix, *model, *file_name;
	const char *cpu;       /* the one that it is registered for */
	bool cpu_is_new;       /* LLVM had no name for it */
	const char *main_text; /* X86.td with it */
};

/* An opcode of a change that the patch does not make. */
struct exg_omission {
	size_t change;
	const char *opcode, *why;
};

struct exg_mca_test {
	const char *path, *text;
};

struct exg_mail {
	struct exg_buffer message, diff;
};

struct exg_patch {
	const struct exg_patch_request *request;
	struct exg_map *texts;    /* the pool in which all its texts live */
	const char *measured_cpu; /* LLVM's name for the one that the rows came from, or "" */

	const char *llvm_dir, *target_dir; /* the checkout's llvm, and the directory of X86.td */
	const char *main_text;             /* X86.td */
	bool is_newer;                     /* than the LLVM that exg was built with */
	struct exg_records records;
	const char *model_name, *file_name;
	const char *prefix;      /* of the names in the model's file: "Zn3" */
	struct exg_td_file file; /* the model's own */
	struct exg_extent block; /* the braces of `let SchedModel = ... in` */
	struct exg_fork *fork;   /* or NULL */

	/* The fit's changes, in the order in which they are made. Those that must come before the
	 * issue width are first, and those past --top last. */
	EXG_LIST(const struct exg_change *) changes;
	size_t before_width, made;
	EXG_LIST(struct exg_omission) omissions;
	/* What each new record says, and under the same number its name. They last through a
	 * series. */
	struct exg_map new_records, new_names;

	struct exg_map cpus; /* those that get the changes */
	/* The checkout's tests of llvm-mca that run on those. */
	EXG_LIST(struct exg_mca_test) tests;
	bool has_tests;       /* for any CPU */
	double *block_cycles; /* llvm-mca's, for each timed block; 0 until it is simulated */
	EXG_LIST(struct exg_mail) mails;
};

/* A formatted text that lives as long as the patch. */
#define exg_textf(patch, ...) exg_pooled_format((patch)->texts, __VA_ARGS__)

static inline const char *exg_text_at(const struct exg_patch *patch, const char *text,
                                      struct exg_extent part)
{
	return exg_textf(patch, "%.*s", (int)(part.end - part.start), text + part.start);
}

/* checkout.c: the x86 target's TableGen files */

/* Fails on an older release than exg was built with. */
bool exg_checkout_open(struct exg_patch *patch, struct exg_error *error);
/* The whole file, which the caller frees; or NULL. */
char *exg_checkout_read(const char *path);
/* Resolves X86.td as it stands, or else with this text for the model's file. */
struct exg_td *exg_checkout_parse(const struct exg_patch *patch, const char *patched,
                                  struct exg_error *error);

/* records.c, opcode_set.c */

/* The caller sets td, which may be NULL after a failure, built_in and fork, and zeroes the rest.
 * Free the records, and td with them, after a failure too. */
bool exg_records_read(struct exg_records *records, const char *cpu, struct exg_error *error);
void exg_records_free(struct exg_records *records);
/* The record of that class that has the name, as its own or in its field Name; or NULL. */
const struct exg_td_value *exg_records_find(const struct exg_records *records,
                                            const char *class_name, const char *name);

struct exg_td_opcode *exg_opcode_named(const struct exg_records *records, const char *name);
/* Adds what a dag names, or one of its arguments: an instruction, or a pattern of instregex. False
 * at a pattern without a match, where llvm-tblgen would stop, and at an unknown operator. */
bool exg_opcode_set_add(struct exg_opcode_set *set, const struct exg_records *records,
                        const struct exg_td_value *value);
bool exg_opcode_set_has(const struct exg_opcode_set *set, const struct exg_td_opcode *opcode);

/* branches.c */

/* None for a list that the model does not support, or whose records exg cannot restate. */
struct exg_branches exg_branches_of(const struct exg_rws *list);
/* The sum of a write's parts, or a read's advance, as patched so far. All zero for NULL. */
struct exg_costs exg_rw_costs(const struct exg_rw *rw);
/* What the branch's own writes and reads come to, as patched so far. */
struct exg_costs exg_branch_costs(const struct exg_branch *branch);
/* Adds the uops and resources times the sign. False when that takes one below zero. */
bool exg_costs_add_work(struct exg_costs *to, const struct exg_costs *costs, int sign);
/* What one of its writes must cost for the branch to have these costs. */
struct exg_costs exg_branch_write_for(const struct exg_branch *branch,
                                      const struct exg_costs *costs, unsigned position);

/* plan.c: the fit's changes and its evidence, matched with the records */

bool exg_plan_changes(struct exg_patch *patch, struct exg_error *error);
/* The def or defm that made the record; none when it does not stand by itself in the file. */
struct exg_extent exg_def_of(const struct exg_patch *patch, const struct exg_td_value *record);

/* fork.c */

/* Fails where the model was made for another core than the one that is to be patched. */
bool exg_check_model_is_own(const struct exg_patch *patch, struct exg_error *error);
/* Fills in the patch's fork, which must be zeroed. */
bool exg_fork_make(struct exg_patch *patch, struct exg_error *error);
/* Appends the text with the fork's names; as it is if fork is NULL. */
void exg_fork_rename(const struct exg_fork *fork, const char *text, struct exg_buffer *out);
/* The fork's file, from that of the model, as patched. The caller frees it. */
char *exg_fork_text(const struct exg_patch *patch, const char *text);

/* vote.c: which classes are edited, and which opcodes are exceptions */

/* Sets `edited` and `change` of the writes that are to be edited. */
void exg_vote_on_classes(struct exg_patch *patch);
/* Sets the writes' costs, and the branches' wanted ones, to those after that many changes. */
void exg_take_changes(struct exg_patch *patch, size_t count);

/* style.c: costs and opcodes as TableGen */

/* A write's costs as the values of its fields. */
struct exg_write_text {
	const char *resources, *cycles, *latency;
	bool same_resources; /* as `like` lists */
};

/* Resources keep the order and the names that they have in `like`, which may be NULL, and the
 * latency its derivation. Other resources are named as for the opcode's operation. */
struct exg_write_text exg_write_text_of(const struct exg_patch *patch,
                                        const struct exg_costs *costs, const struct exg_rw *like,
                                        const char *opcode);
/* list is what stands between the brackets. */
const char *exg_instrw_text(const struct exg_patch *patch, const char *list,
                            const struct exg_opcode_set *opcodes);
/* Whether one of the write's users is a form of the opcode's operation. */
bool exg_serves_operation(const struct exg_rw *write, const char *opcode);

/* in_place.c, overrides.c, take_out.c, added.c: the edits to the file, in their order */

/* Whether the write's statement can be edited; for a Pair, so that both writes have the costs that
 * they hold now. */
bool exg_can_edit(const struct exg_patch *patch, const struct exg_rw *write);
void exg_edit_issue_width(struct exg_patch *patch, unsigned width);
/* Gives each write's statement the costs that the write holds now. */
void exg_edit_writes(struct exg_patch *patch);
/* Gives an InstRW to each opcode that its writes and reads no longer serve, and sets `leaves`. */
void exg_add_overrides(struct exg_patch *patch);
/* Takes the opcodes that leave out of their InstRW, and then removes the records without a user. */
void exg_take_out(struct exg_patch *patch);
void exg_define_added_resources(struct exg_patch *patch);

/* effect.c, mca_tests.c, message.c, programs.c, series.c: what a reviewer gets */

/* What one commit, or the whole patch, does: from the branches' `before` to their `wanted`. */
struct exg_commit {
	size_t first, end; /* the changes that it makes */
	bool forks;        /* it adds the fork's file */
	struct exg_model *before, *after;
};

/* The model as patched so far, in exg's own terms. The caller closes it. */
struct exg_model *exg_patched_model(const struct exg_patch *patch, unsigned issue_width);
struct exg_retrial exg_retrial_under(struct exg_model *model, const struct exg_case *measured);
/* An instruction that takes the branch, if that was measured; else a made-up one, which may not. */
bool exg_example_of(const struct exg_td_opcode *opcode, const struct exg_branch *branch,
                    struct exg_inst *inst);
/* A sentence on the measured cases, and some on the timed blocks if there are any. */
const char *exg_describe_effect(const struct exg_patch *patch, const struct exg_commit *commit);

#define EXG_MCA_TESTS "test/tools/llvm-mca/X86"

void exg_mca_tests_read(struct exg_patch *patch);
/* The paths of those that the commit outdates. */
struct exg_map exg_mca_tests_outdated(const struct exg_patch *patch,
                                      const struct exg_commit *commit);

/* A subject, a blank line and a body, with no line that git or patch would take for a diff. */
void exg_write_message(const struct exg_patch *patch, const struct exg_commit *commit,
                       struct exg_buffer *out);

/* Appends a unified diff of a file of the target. The texts differ; old is NULL for a new file. */
bool exg_add_diff(const struct exg_patch *patch, const char *name, const char *old, const char *new,
                  struct exg_buffer *out, struct exg_error *error);
/* "Name <address>", as git would write it in the checkout. */
const char *exg_git_author(const struct exg_patch *patch);

/* Fails if the directory holds another series, or cannot be read. */
bool exg_series_check(const char *dir, struct exg_error *error);
/* Writes each file's name to out. A failure leaves none of the files. */
bool exg_series_write(const struct exg_patch *patch, FILE *out, struct exg_error *error);

#endif
