#include "gen/gen.h"

#include <fnmatch.h>

#include "input/input.h"
#include "llvm/assembler.h"

static void choose(struct exg_selection *selection, unsigned opcode)
{
	if (!selection->chosen[opcode])
		*EXG_PUSH(selection) = opcode;
	selection->chosen[opcode] = true;
}

void exg_select_all(struct exg_selection *selection)
{
	for (unsigned opcode = 0; opcode < exg_opcode_count(); opcode++)
		choose(selection, opcode);
}

static bool by_pattern(struct exg_selection *selection, const char *pattern, int flags)
{
	bool found = false;

	for (unsigned opcode = 0; opcode < exg_opcode_count(); opcode++) {
		if (fnmatch(pattern, exg_opcode_name(opcode), flags) == 0) {
			choose(selection, opcode);
			found = true;
		}
	}
	return found;
}

static bool by_name(struct exg_selection *selection, const char *name, struct exg_error *error)
{
	unsigned opcode;

	/* Letter case tells opcodes apart, so it is ignored only when nothing matches with it. */
	if (strpbrk(name, "*?["))
		return by_pattern(selection, name, 0) ||
		       by_pattern(selection, name, FNM_CASEFOLD) ||
		       exg_fail(error, "no opcode matches '%.80s'; exg-gen --list shows the names",
		                name);
	if (!exg_opcode_find(name, &opcode))
		return exg_opcode_unknown(name, error);
	choose(selection, opcode);
	return true;
}

static bool by_index(struct exg_selection *selection, const char *text, struct exg_error *error)
{
	uint64_t index;

	if (exg_equal(text, "-1"))
		exg_select_all(selection);
	else if (exg_parse_unsigned(text, 10, &index) && index < exg_opcode_count())
		choose(selection, (unsigned)index);
	else
		return exg_fail(error, "bad opcode index '%.80s'; give 0 to %u, or -1 for all",
		                text, exg_opcode_count() - 1);
	return true;
}

/* Adds each name that the opcode goes by, followed by a space. It is given LLVM's bare
 * description, since making every opcode's record would take ten times as long. */
typedef void names_of(struct exg_target *target, const struct exg_opcode_info *info,
                      const struct exg_inst *sample, struct exg_buffer *names);
static void add_mnemonic(struct exg_target *target, const struct exg_inst *inst, bool intel,
                         struct exg_buffer *names)
{
	exg_add_mnemonic(target, inst, intel, names);
	exg_buffer_putc(names, ' ');
}

/* AT&T's and Intel's, under every condition code or comparison that is part of the name. */
static void mnemonics_of(struct exg_target *target, const struct exg_opcode_info *info,
                         const struct exg_inst *sample, struct exg_buffer *names)
{
	struct exg_inst inst = *sample;
	int condition = exg_operand_with_role(info, EXG_ROLE_CONDITION);
	int predicate = strstr(info->name, "CMP") || strstr(info->name, "PCOM")
	                        ? exg_operand_with_role(info, EXG_ROLE_IMMEDIATE)
	                        : -1;
	int varied = condition >= 0 ? condition : predicate;
	/* A predicate past the last named one is printed as a number, after the bare mnemonic. */
	int last = condition >= 0 ? 15 : predicate >= 0 ? 32 : 0;

	for (int value = 0; value <= last; value++) {
		if (varied >= 0)
			inst.operands[varied].value = value;
		add_mnemonic(target, &inst, false, names);
		add_mnemonic(target, &inst, true, names);
	}
}

/* The class as declared, and as it resolves for ordinary operands and for an idiom's. */
static void sched_classes_of(struct exg_target *target, const struct exg_opcode_info *info,
                             const struct exg_inst *sample, struct exg_buffer *names)
{
	struct exg_inst same = *sample;
	unsigned classes[3] = {info->sched_class, exg_sched_class_resolve(target, sample)};

	for (unsigned i = 1; i < same.operand_count; i++)
		if (info->operands[i].role == EXG_ROLE_REGISTER &&
		    info->operands[i].register_class == info->operands[0].register_class)
			same.operands[i] = same.operands[0];
	classes[2] = exg_sched_class_resolve(target, &same);
	for (size_t i = 0; i < EXG_COUNT(classes); i++) {
		if (classes[i]) {
			exg_sched_class_name(target, classes[i], names);
			exg_buffer_putc(names, ' ');
		}
	}
}

static bool find_names(struct exg_target *target, unsigned opcode, names_of *property,
                       struct exg_buffer *names)
{
	struct exg_inst sample = {.opcode = opcode};
	struct exg_opcode_info info;

	exg_opcode_describe(opcode, &info);
	if (info.pseudo || exg_ends_with(info.name, "_PREFIX"))
		return false;
	exg_example_operands(&info, &sample);
	if (!exg_inst_is_well_formed(&sample))
		return false;
	exg_buffer_clear(names);
	property(target, &info, &sample, names);
	return true;
}

/* Chooses the opcodes with a name that fits the pattern, or is one of its words. `known` collects
 * all names, for suggestions.
 */
static bool by_property(struct exg_selection *selection, struct exg_target *target,
                        names_of *property, const char *pattern, struct exg_map *known)
{
	EXG_SCOPED(buffer) names = {0};
	bool found = false;

	for (unsigned opcode = 0; opcode < exg_opcode_count(); opcode++) {
		if (!find_names(target, opcode, property, &names))
			continue;
		for (char *rest = names.data, *name; (name = strsep(&rest, " ")) && *name;) {
			exg_map_add(known, name, strlen(name));
			if (fnmatch(pattern, name, FNM_CASEFOLD) == 0 ||
			    exg_has_word(pattern, name)) {
				choose(selection, opcode);
				found = true;
			}
		}
	}
	return found;
}

/* An assembler also takes other spellings, such as jz for je and sal for shl. It needs operands to
 * tell which instruction is meant, so the word is tried with each of these. */
static const char trial_operands[] =
	";label;%al;%ax;%eax;%rax;(%rax);%cx,%ax;%ecx,%eax;%rcx,%rax;%ecx,%rax;%st(1),%st;"
	"%xmm1,%xmm0;%xmm2,%xmm1,%xmm0;%xmm2,%xmm1,%k1;%edx,%ecx,(%rax);%rdx,%rcx,(%rax);";

static bool by_alias(struct exg_selection *selection, struct exg_target *target, const char *word,
                     struct exg_map *known)
{
	EXG_SCOPED(buffer) text = {0}, names = {0};
	EXG_SCOPED(assembly) assembly = {0};

	if (exg_matches("*[![:alnum:]_]*", word))
		return false;
	for (const char *operands = trial_operands; *operands; operands = strchr(operands, ';') + 1)
		exg_buffer_printf(&text, "%s %.*s\n", word, (int)strcspn(operands, ";"), operands);
	exg_text_assemble(target, &text, false, &assembly);
	EXG_EACH (statement, &assembly.statements)
		if (statement->kind == EXG_STATEMENT_INSTRUCTION &&
		    !(exg_opcode_get(statement->inst.opcode)->traits & EXG_PREFIX))
			add_mnemonic(target, &statement->inst, false, &names);
	return names.length && by_property(selection, target, mnemonics_of, names.data, known);
}

static bool refuse(const struct exg_map *known, enum exg_selector selector, const char *typed,
                   struct exg_error *error)
{
	struct exg_suggestions nearest = {.typed = typed};

	for (size_t i = 0; i < known->count; i++)
		exg_suggest(&nearest, known->items[i].bytes);
	for (unsigned i = 0; selector == EXG_BY_ANY_NAME && i < exg_opcode_count(); i++)
		exg_suggest(&nearest, exg_opcode_name(i));
	return exg_fail(error, "no opcode has the %s '%.80s'%s",
	                selector == EXG_BY_SCHED_CLASS ? "scheduling class"
	                : selector == EXG_BY_MNEMONIC  ? "mnemonic"
	                                               : "name or mnemonic",
	                typed, exg_suggestions_text(&nearest));
}

/* The exact name of an opcode that runs means that one alone. Else a mnemonic comes first. */
static bool by_any_name(struct exg_selection *selection, struct exg_target *target,
                        const char *word, struct exg_map *mnemonics)
{
	unsigned opcode;

	if (exg_opcode_find(word, &opcode) && exg_equal(word, exg_opcode_name(opcode)) &&
	    !exg_why_not_runnable(target, opcode)) {
		choose(selection, opcode);
		return true;
	}
	return by_property(selection, target, mnemonics_of, word, mnemonics) ||
	       by_pattern(selection, word, 0) || by_pattern(selection, word, FNM_CASEFOLD);
}

static bool select_one(struct exg_selection *selection, struct exg_target *target,
                       enum exg_selector selector, const char *item, struct exg_error *error)
{
	EXG_SCOPED(map) known = {0};

	if (selector == EXG_BY_NAME || selector == EXG_BY_INDEX)
		return (selector == EXG_BY_NAME ? by_name : by_index)(selection, item, error);
	if (selector == EXG_BY_SCHED_CLASS)
		return by_property(selection, target, sched_classes_of, item, &known) ||
		       refuse(&known, selector, item, error);
	return (selector == EXG_BY_ANY_NAME
	                ? by_any_name(selection, target, item, &known)
	                : by_property(selection, target, mnemonics_of, item, &known)) ||
	       by_alias(selection, target, item, &known) || refuse(&known, selector, item, error);
}

bool exg_select(struct exg_selection *selection, struct exg_target *target,
                enum exg_selector selector, const char *list, struct exg_error *error)
{
	EXG_AUTOFREE char *copy = exg_strdup(list);

	for (char *rest = copy, *item; (item = strtok_r(rest, ",; \t\"", &rest));)
		if (!select_one(selection, target, selector, item, error))
			return false;
	return true;
}

bool exg_select_from_file(struct exg_selection *selection, struct exg_target *target,
                          const char *path, struct exg_error *error)
{
	struct exg_input *input = exg_input_open(path, error);
	enum exg_read read = EXG_READ_FAILED;
	struct exg_line line;

	while (input && (read = exg_input_line(input, &line, error)) == EXG_READ_OK) {
		line.text[strcspn(line.text, "#")] = '\0';
		/* The list may be a table's first column, cut out with its heading. */
		if (!exg_equal_nocase(exg_trim(line.text), "opcode") &&
		    !exg_select(selection, target, EXG_BY_NAME, line.text, error)) {
			exg_locate(error, line.at);
			break;
		}
	}
	exg_input_close(input);
	return read == EXG_READ_END;
}

bool exg_selection_keep_runnable(struct exg_selection *selection, struct exg_target *target,
                                 struct exg_error *error)
{
	unsigned first = selection->items[0];
	size_t kept = 0;

	for (size_t i = 0; i < selection->count; i++) {
		unsigned opcode = selection->items[i];

		selection->chosen[opcode] = !exg_why_not_runnable(target, opcode);
		if (selection->chosen[opcode])
			selection->items[kept++] = opcode;
	}
	selection->count = kept;
	return kept || exg_fail(error, "nothing chosen can be measured on %s; %s is skipped as %s",
	                        exg_target_cpu(target), exg_opcode_name(first),
	                        exg_why_not_runnable(target, first));
}
