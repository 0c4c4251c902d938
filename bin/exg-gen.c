/* exg-gen: writes the snippets that measure the chosen opcodes. */

#include "cli/cli.h"
#include "gen/gen.h"

static const char help[] =
	"usage: exg-gen [options]\n"
	"Writes assembly snippets that measure x86-64 opcodes.\n"
	"\n"
	"  --opcode A,B        LLVM's names or patterns; - reads names from stdin\n"
	"  --mnemonic NAME     every opcode with that mnemonic\n"
	"  --name WORD         an opcode or a mnemonic, whichever it is\n"
	"  --sched-class NAME  every opcode in that scheduling class\n"
	"  --opcode-index N    LLVM's number for an opcode\n"
	"  --all               every opcode\n"
	"  --runnable          leave out the opcodes that the CPU cannot run\n"
	"  --shapes            measure every memory operand with an index too\n"
	"  --config GLOB       only the snippets whose config matches\n"
	"  --mode M,N          latency, inverse_throughput, uops (default: all)\n"
	"  --mcpu CPU          generate for that CPU, not the host\n"
	"  --mattr +A,-B       add or remove CPU features\n"
	"  --list              print the selected names (default: all) and no snippets\n"
	"\n"
	"example:\n"
	"  exg-gen --opcode ADD32rr | exg-asm | exg-run --mode latency | exg-report\n";

/* In the order of enum exg_selector. */
static const char *const selectors[] = {"--opcode", "--mnemonic", "--sched-class", "--opcode-index",
                                        "--name"};

/* False if the option selects nothing. */
static bool select_by(const char *option, const char *list, struct exg_target *target,
                      struct exg_selection *selection)
{
	enum exg_selector selector = 0;
	struct exg_error error;

	if (exg_equal(option, "--all")) {
		exg_select_all(selection);
		return true;
	}
	while (selector < EXG_COUNT(selectors) && !exg_equal(option, selectors[selector]))
		selector++;
	if (selector == EXG_COUNT(selectors))
		return false;
	if (selector == EXG_BY_NAME && exg_equal(list, "-"))
		exg_or_die(exg_select_from_file(selection, target, "-", &error), &error);
	else
		exg_or_die(exg_select(selection, target, selector, list, &error), &error);
	return true;
}

static void select_opcodes(struct exg_target *target, struct exg_selection *selection)
{
	const char *option, *list;
	struct exg_error error;
	bool asked = false;

	for (size_t i = 0; (option = exg_option_at(i, &list)); i++)
		asked |= select_by(option, list, target, selection);
	if (!asked && !exg_option("--list"))
		exg_usage_error("no opcode chosen; give --opcode NAME or --all, or see --help");
	if (!asked)
		exg_select_all(selection);
	if (!selection->count)
		exg_die("no opcode names in the input; give one name a line");
	if (exg_option("--runnable") && !exg_selection_keep_runnable(selection, target, &error))
		exg_die("%s", error.text);
}

int main(int argc, char *argv[])
{
	EXG_AUTOFREE struct exg_selection selection = {0};
	EXG_SCOPED(buffer) text = {0};
	struct exg_error error;
	size_t written = 0;

	exg_cli_start(help, argc, argv);
	if (optind < argc)
		exg_usage_error("unexpected argument '%s'; name opcodes with --opcode",
		                argv[optind]);

	const struct exg_generator generator = {
		.target = exg_target_open(exg_option("--mcpu"), exg_option_list("--mattr"), &error),
		.modes = exg_option("--mode") ? exg_option_modes() : EXG_ALL_MODES,
		.config_pattern = exg_option("--config"),
		.all_indexed = exg_option("--shapes"),
	};

	if (!generator.target)
		exg_usage_error("%s", error.text);
	select_opcodes(generator.target, &selection);
	for (size_t i = 0; i < selection.count; i++) {
		exg_buffer_clear(&text);
		if (exg_option("--list"))
			exg_buffer_printf(&text, "%s\n", exg_opcode_name(selection.items[i]));
		else
			exg_generate(&generator, selection.items[i], &text);
		written += fwrite(exg_buffer_text(&text), 1, text.length, stdout);
		exg_cli_check_output();
	}
	if (!written)
		exg_die("no config matches '%s'; run without --config to see them",
		        generator.config_pattern);
	exg_target_close(generator.target);
	return exg_cli_finish(0);
}
