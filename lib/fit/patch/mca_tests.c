/* mca_tests.c: which of the checkout's llvm-mca tests a change outdates. A test is taken to be
 * outdated if it runs on the model and has a changed mnemonic, with a memory operand or without. */
#include "fit/patch/plan.h"

#include <fts.h>

#include "isa/instruction.h"

#define CPU_OPTION "-mcpu="

static bool runs_on(const char *text, const char *cpus)
{
	bool found = false;

	while (!found && (text = strstr(text, CPU_OPTION))) {
		char *cpu;

		text += strlen(CPU_OPTION);
		cpu = exg_strndup(text, strcspn(text, " \t\r\n"));
		found = exg_has_word(cpus, cpu);
		free(cpu);
	}
	return found;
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

struct exg_mca_tests exg_mca_tests_read(const struct exg_checkout *checkout, const char *cpus)
{
	struct exg_mca_tests tests = {0};
	struct exg_buffer root = {0};
	FTS *tree;

	exg_buffer_printf(&root, "%s/" EXG_MCA_TESTS, checkout->llvm_path.data);
	tree = fts_open((char *[]){root.data, NULL}, FTS_LOGICAL, by_name);
	for (const FTSENT *file; tree && (file = fts_read(tree));) {
		const char *path = file->fts_path + root.length + (file->fts_level > 0);
		struct exg_buffer text = {0};

		tests.exist |= file->fts_info == FTS_F;
		if (file->fts_info == FTS_F && exg_ends_with(path, ".s") && is_plain(path) &&
		    exg_checkout_read(file->fts_path, &text) &&
		    runs_on(exg_buffer_text(&text), cpus))
			*EXG_PUSH(&tests) = (struct exg_mca_test){exg_strdup(path), text.data};
		else
			exg_buffer_free(&text);
	}
	if (tree)
		fts_close(tree);
	exg_buffer_free(&root);
	return tests;
}

void exg_mca_tests_free(struct exg_mca_tests *tests)
{
	for (size_t i = 0; i < tests->count; i++) {
		free(tests->items[i].path);
		free(tests->items[i].text);
	}
	free(tests->items);
}

/* Sets the key to the mnemonic, and a bracket if the line has a memory operand after it. */
static void make_key(const char *mnemonic, size_t length, struct exg_buffer *key)
{
	exg_buffer_clear(key);
	exg_buffer_add(key, mnemonic, length);
	if (mnemonic[strcspn(mnemonic, "(\n")] == '(')
		exg_buffer_putc(key, '(');
}

static void add_mnemonics(struct exg_target *target, struct exg_inst inst, struct exg_map *keys)
{
	enum { CONDITIONS = 16 };
	struct exg_buffer text = {0}, key = {0};
	const struct exg_opcode_info *info = &exg_opcode_get(inst.opcode)->info;
	const int condition = exg_operand_with_role(info, EXG_ROLE_CONDITION);

	for (int code = 0; code < (condition < 0 ? 1 : CONDITIONS); code++) {
		const char *mnemonic;

		if (condition >= 0)
			inst.operands[condition].value = code;
		exg_buffer_clear(&text);
		exg_inst_print(target, &inst, &text);
		mnemonic = exg_buffer_text(&text);
		if (*mnemonic == '{' || exg_starts_with(mnemonic, "lock "))
			mnemonic += strcspn(mnemonic, " ") + (strchr(mnemonic, ' ') != NULL);
		make_key(mnemonic, exg_syntax_word_length(mnemonic), &key);
		exg_map_add(keys, key.data, key.length);
	}
	exg_buffer_free(&text);
	exg_buffer_free(&key);
}

static bool has_any(const char *text, const struct exg_map *keys)
{
	struct exg_buffer key = {0};
	bool found = false;

	for (size_t length, ignored; *text && !found; text += length ? length : 1)
		if ((length = exg_syntax_word_length(text))) {
			make_key(text, length, &key);
			found = exg_map_find(keys, key.data, key.length, &ignored);
		}
	exg_buffer_free(&key);
	return found;
}

static bool is_moved(const struct exg_planned_opcode *opcode)
{
	for (size_t i = 0; i < opcode->branches.count; i++)
		if (exg_costs_differences(&opcode->branches.items[i].before,
		                          &opcode->branches.items[i].wanted))
			return true;
	return false;
}

struct exg_map exg_mca_tests_outdated(const struct exg_mca_tests *tests,
                                      const struct exg_patch_plan *plan,
                                      const struct exg_commit *commit)
{
	const bool all =
		commit->forks || commit->before->raw.issue_width != commit->after->raw.issue_width;
	struct exg_map keys = {0}, paths = {0};

	for (size_t i = 0; tests->count && i < plan->records.opcodes.count; i++) {
		const struct exg_planned_opcode *opcode = &plan->opcodes[i];
		struct exg_inst inst;

		if (is_moved(opcode) && exg_example_of(opcode, opcode->branches.items, &inst))
			add_mnemonics(commit->after->target, inst, &keys);
	}
	for (size_t i = 0; i < tests->count; i++)
		if (all || has_any(tests->items[i].text, &keys))
			exg_map_add(&paths, tests->items[i].path, strlen(tests->items[i].path));
	exg_map_free(&keys);
	return paths;
}
