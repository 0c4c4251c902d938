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

/* The options that select opcodes have their selector as their value. */
enum { ALL = 256, CONFIG, MODE, MCPU, MATTR, LIST, RUNNABLE, SHAPES };

static const struct option options[] = {
	{"opcode", required_argument, NULL, EXG_BY_NAME},
	{"mnemonic", required_argument, NULL, EXG_BY_MNEMONIC},
	{"name", required_argument, NULL, EXG_BY_ANY_NAME},
	{"runnable", no_argument, NULL, RUNNABLE},
	{"shapes", no_argument, NULL, SHAPES},
	{"sched-class", required_argument, NULL, EXG_BY_SCHED_CLASS},
	{"opcode-index", required_argument, NULL, EXG_BY_INDEX},
	{"all", no_argument, NULL, ALL},
	{"config", required_argument, NULL, CONFIG},
	{"mode", required_argument, NULL, MODE},
	{"mcpu", required_argument, NULL, MCPU},
	{"mattr", required_argument, NULL, MATTR},
	{"list", no_argument, NULL, LIST},
	{0},
};

static const struct exg_tool tool = {"exg-gen", help, "", options};

/* Selecting waits for the last option, since a scheduling class depends on --mcpu. */
struct opcode_request {
	enum exg_selector selector;
	const char *list;
};

struct gen_settings {
	struct opcode_request *items;
	size_t count, capacity;
	const char *cpu;
	struct exg_buffer features;
	bool list, runnable;
};

static void read_options(int argc, char *argv[], struct gen_settings *settings,
                         struct exg_generator *generator)
{
	struct exg_error error;

	for (int option; (option = exg_cli_option(argc, argv)) != -1;) {
		switch (option) {
		case ALL:
			*EXG_PUSH(settings) = (struct opcode_request){EXG_BY_INDEX, "-1"};
			break;
		case CONFIG:
			generator->config_pattern = optarg;
			break;
		case MODE:
			if (!exg_modes_parse(optarg, &generator->modes, &error))
				exg_usage_error("%s", error.text);
			break;
		case MCPU:
			settings->cpu = optarg;
			break;
		case MATTR:
			exg_buffer_printf(&settings->features, "%s,", optarg);
			break;
		case LIST:
			settings->list = true;
			break;
		case RUNNABLE:
			settings->runnable = true;
			break;
		case SHAPES:
			generator->all_indexed = true;
			break;
		default:
			*EXG_PUSH(settings) =
				(struct opcode_request){(enum exg_selector)option, optarg};
		}
	}
	if (optind < argc)
		exg_usage_error("unexpected argument '%s'; name opcodes with --opcode",
		                argv[optind]);
	if (!settings->count && !settings->list)
		exg_usage_error("no opcode chosen; give --opcode NAME or --all, or see --help");
	if (!generator->modes)
		generator->modes = EXG_ALL_MODES;
}

static void select_opcodes(const struct gen_settings *settings, struct exg_target *target,
                           struct exg_selection *selection)
{
	struct exg_error error;

	if (!settings->count)
		exg_select_all(selection);
	for (const struct opcode_request *request = settings->items;
	     request && request < settings->items + settings->count; request++) {
		bool from_stdin = request->selector == EXG_BY_NAME && exg_equal(request->list, "-");

		if (!(from_stdin ? exg_select_from_file(selection, target, "-", &error)
		                 : exg_select(selection, target, request->selector, request->list,
		                              &error)))
			exg_die("%s", error.text);
	}
	if (!selection->count)
		exg_die("no opcode names in the input; give one name a line");
	if (settings->runnable && !exg_selection_keep_runnable(selection, target, &error))
		exg_die("%s", error.text);
}

int main(int argc, char *argv[])
{
	static struct gen_settings settings;
	struct exg_generator generator = {0};
	struct exg_selection selection = {0};
	struct exg_buffer text = {0};
	struct exg_error error;
	size_t written = 0;

	exg_cli_start(&tool);
	read_options(argc, argv, &settings, &generator);
	generator.target = exg_target_open(settings.cpu, settings.features.data, &error);
	if (!generator.target)
		exg_usage_error("%s", error.text);
	select_opcodes(&settings, generator.target, &selection);

	for (size_t i = 0; i < selection.count; i++) {
		exg_buffer_clear(&text);
		if (settings.list)
			exg_buffer_printf(&text, "%s\n", exg_opcode_name(selection.items[i]));
		else
			exg_generate(&generator, selection.items[i], &text);
		written += fwrite(exg_buffer_text(&text), 1, text.length, stdout);
		exg_cli_check_output();
	}
	if (!written)
		exg_die("no config matches '%s'; run without --config to see them",
		        generator.config_pattern);
	exg_buffer_free(&text);
	exg_selection_free(&selection);
	exg_target_close(generator.target);
	return exg_cli_finish(0);
}
