/* mca_tests.c: which of the checkout's llvm-mca tests a change outdates. A test is taken to be
 * outdated if it runs on the model and has a changed mnemonic, with a memory operand or without. */
#include "fit/patch/plan.h"

#include <fts.h>

#include "isa/instruction.h"

#define CPU_OPTION "-mcpu="

static bool runs_on(const char *text, const struct exg_map *cpus)
{
	size_t ignored;

	while ((text = strstr(text, CPU_OPTION))) {
		text += strlen(CPU_OPTION);
		if (exg_map_find(cpus, text, strcspn(text, " \t\r\n"), &ignored))
			return true;
	}
	return false;
}

/* Paths go into a shell command, and LLVM's need no quoting. */
static bool is_plain(const char *path)
{
	while (exg_syntax_is_word(*path) || (*path && strchr("/.-+", *path)))
		path++;
	return !*path;
}

static int by_name(const FTSENT **a, const FTSENT **b)
{
	return strcmp((*a)->fts_name, (*b)->fts_name);
}

void exg_mca_tests_read(struct exg_patch *patch)
{
	const char *root = exg_textf(patch, "%s/" EXG_MCA_TESTS, patch->llvm_dir);
	FTS *tree = fts_open((char *[]){(char *)root, NULL}, FTS_LOGICAL, by_name);

	for (const FTSENT *file; tree && (file = fts_read(tree));) {
		const char *path = file->fts_path + strlen(root) + (file->fts_level > 0);
		const bool is_test =
			file->fts_info == FTS_F && exg_ends_with(path, ".s") && is_plain(path);
		EXG_AUTOFREE char *text = is_test ? exg_checkout_read(file->fts_path) : NULL;

		patch->has_tests |= is_test;
		if (text && runs_on(text, &patch->cpus))
			*EXG_PUSH(&patch->tests) = (struct exg_mca_test){
				exg_pooled(patch->texts, path), exg_pooled(patch->texts, text)};
	}
	if (tree)
		fts_close(tree);
}

/* Whether the rest of the line has a memory operand. */
static bool has_address(const char *text)
{
	return text[strcspn(text, "(\n")] == '(';
}

/* The first set is for instructions without a memory operand, and the second for the others. */
static void add_mnemonics(struct exg_target *target, struct exg_inst inst, struct exg_map sets[2])
{
	enum { CONDITIONS = 16 };
	const int condition =
		exg_operand_with_role(&exg_opcode_get(inst.opcode)->info, EXG_ROLE_CONDITION);

	for (int code = 0; code < (condition < 0 ? 1 : CONDITIONS); code++) {
		EXG_SCOPED(buffer) text = {0};
		const char *mnemonic;

		if (condition >= 0)
			inst.operands[condition].value = code;
		exg_inst_print(target, &inst, &text);
		mnemonic = exg_buffer_text(&text);
		if (*mnemonic == '{' || exg_starts_with(mnemonic, "lock "))
			mnemonic += strcspn(mnemonic, " ") + (strchr(mnemonic, ' ') != NULL);
		exg_map_add(&sets[has_address(mnemonic)], mnemonic,
		            exg_syntax_word_length(mnemonic));
	}
}

static bool has_any(const char *text, const struct exg_map sets[2])
{
	for (size_t length, ignored; *text; text += length ? length : 1)
		if ((length = exg_syntax_word_length(text)) &&
		    exg_map_find(&sets[has_address(text)], text, length, &ignored))
			return true;
	return false;
}

struct exg_map exg_mca_tests_outdated(const struct exg_patch *patch,
                                      const struct exg_commit *commit)
{
	const bool all =
		commit->forks || commit->before->raw.issue_width != commit->after->raw.issue_width;
	struct exg_map mnemonics[2] = {0}, paths = {0};
	struct exg_inst inst;

	EXG_EACH (opcode, &patch->records.opcodes)
		EXG_EACH (branch, &opcode->branches)
			if (patch->tests.count &&
			    !exg_same_costs(&branch->before, &branch->wanted) &&
			    exg_example_of(opcode, branch, &inst))
				add_mnemonics(commit->after->target, inst, mnemonics);
	EXG_EACH (test, &patch->tests)
		if (all || has_any(test->text, mnemonics))
			exg_map_is_new(&paths, test->path);
	exg_map_free(&mnemonics[0]);
	exg_map_free(&mnemonics[1]);
	return paths;
}
