/* exg-info: the scheduling model's view of each instruction, and why a loop is slow. */
#include <stdlib.h>

#include "base/alloc.h"
#include "cli/cli.h"
#include "report/info.h"

static const char *const formats[] = {"table", "tsv", "json", "html", NULL};
static const enum exg_format format_of[] = {EXG_FORMAT_TEXT, EXG_FORMAT_TSV, EXG_FORMAT_JSON,
                                            EXG_FORMAT_HTML};
static const char *const syntaxes[] = {"att", "intel", NULL};

static const struct exg_tool tool = {
	.name = "exg-info",
	.help = "usage: exg-info [options] [file ...]\n"
		"Shows what LLVM's scheduling model says of each instruction, or explains from\n"
		"measured costs what limits each loop. Runs nothing.\n\n"
		"  --explain          say what binds each loop, and what there is to gain\n"
		"  --against FILE     with it, compare a program's run with that saved one\n"
		"  --opcodes          list the opcodes whose costs --explain needs\n"
		"  --probes           write snippets for its other costs, as of a misprediction\n"
		"  --measured FILE    a table from exg-run: the costs to explain by, or to\n"
		"                     show beside the model's\n"
		"  --mcpu CPU         any x86 CPU (default: the one measured, else the host)\n"
		"  --model FILE       the model as mended by exg-fit\n"
		"  --function NAME    only that function; may be repeated\n"
		"  --all              every instruction, not only those of inner loops\n"
		"  --full             add resources, opcode names and comments; with --explain,\n"
		"                     every loop of a program and its instructions\n"
		"  --encoding         add each instruction's size and bytes\n"
		"  --barriers         add the load and store barriers\n"
		"  --format F         table (the default), tsv, json, or html with --explain\n"
		"  --syntax S         read att or intel; recognised by default\n"
		"  --output-syntax S  write att (the default) or intel\n"
		"  --hex              read machine code in hex, one snippet on each line\n\n"
		"example:\n"
		"  echo 'vmulps (%rdi), %ymm1, %ymm2' | exg-info --mcpu skylake --full\n"
		"  exg-asm loop.s | exg-run | exg-info --explain --measured sweep.tsv\n",
	.short_options = "",
	.long_options =
		(const struct option[]){
			{"explain", no_argument, NULL, 'X'},
			{"against", required_argument, NULL, 'A'},
			{"opcodes", no_argument, NULL, 'o'},
			{"probes", no_argument, NULL, 'P'},
			{"mcpu", required_argument, NULL, 'p'},
			{"model", required_argument, NULL, 'M'},
			{"function", required_argument, NULL, 'F'},
			{"all", no_argument, NULL, 'a'},
			{"output-syntax", required_argument, NULL, 'S'},
			{"full", no_argument, NULL, 'u'},
			{"encoding", no_argument, NULL, 'e'},
			{"barriers", no_argument, NULL, 'b'},
			{"measured", required_argument, NULL, 'm'},
			{"format", required_argument, NULL, 'f'},
			{"syntax", required_argument, NULL, 's'},
			{"hex", no_argument, NULL, 'x'},
			{0},
		},
};

struct options {
	enum { INSTRUCTIONS, EXPLAIN, OPCODES, PROBES } job;
	const char *cpu;
	char *measured, *against;
	struct exg_mended *mended;
	struct {
		char **items;
		size_t count, capacity;
	} functions;
	struct exg_assembler_options assembler;
};

static struct options read_options(int argc, char *argv[], struct exg_info *info)
{
	struct options options = {.assembler.syntax = EXG_SYNTAX_AUTO};
	struct exg_error error;

	for (int option; (option = exg_cli_option(argc, argv)) != -1;) {
		switch (option) {
		case 'X':
			options.job = EXPLAIN;
			break;
		case 'A':
			options.against = optarg;
			break;
		case 'o':
			options.job = OPCODES;
			break;
		case 'P':
			options.job = PROBES;
			break;
		case 'M':
			exg_mended_free(options.mended);
			if (!(options.mended = exg_mended_read(optarg, &error)))
				exg_die("%s", error.text);
			break;
		case 'F':
			*EXG_PUSH(&options.functions) = optarg;
			break;
		case 'a':
			options.assembler.whole = true;
			break;
		case 'S':
			options.assembler.intel_text = exg_cli_choice("--output-syntax", optarg,
			                                              syntaxes) == EXG_SYNTAX_INTEL;
			break;
		case 'p':
			options.cpu = optarg;
			break;
		case 'u':
			info->groups |= EXG_INFO_FULL;
			break;
		case 'e':
			info->groups |= EXG_INFO_ENCODING;
			break;
		case 'b':
			info->groups |= EXG_INFO_BARRIERS;
			break;
		case 'm':
			info->groups |= EXG_INFO_MEASURED;
			options.measured = optarg;
			break;
		case 'f':
			info->sink.format = format_of[exg_cli_choice("--format", optarg, formats)];
			break;
		case 's':
			options.assembler.syntax = exg_cli_choice("--syntax", optarg, syntaxes);
			break;
		default:
			options.assembler.hex = true;
		}
	}
	options.assembler.functions = options.functions.items;
	options.assembler.function_count = options.functions.count;
	options.assembler.as_mca = options.job == INSTRUCTIONS;
	if (options.job != INSTRUCTIONS && info->groups & (EXG_INFO_ENCODING | EXG_INFO_BARRIERS))
		exg_usage_error("--encoding and --barriers do not go with --explain or --opcodes");
	if (options.job != EXPLAIN && (options.against || info->sink.format == EXG_FORMAT_HTML))
		exg_usage_error("--against and --format html go only with --explain");
	return options;
}

static struct exg_model *open_model(const struct options *options, const char *cpu)
{
	struct exg_error error;
	struct exg_model *model = exg_model_open_mended(cpu, options->mended, &error);

	if (!model)
		exg_usage_error("%s: %s", options->mended ? "--model" : "--mcpu", error.text);
	if (!model->raw.class_count && options->job == INSTRUCTIONS)
		exg_die("LLVM has no scheduling model for %s; name another CPU with --mcpu",
		        model->cpu);
	return model;
}

/* Says what the output will lack, and returns whether it will be whole. */
static bool check_snippet(struct exg_model *model, const struct exg_snippet *snippet)
{
	bool whole = !snippet->failure && !snippet->undecoded_line;

	if (snippet->failure)
		exg_warn("%s", snippet->failure);
	else if (snippet->undecoded_line)
		exg_warn("%s: line %lu has bytes that are no instruction; they are left out",
		         snippet->name, snippet->undecoded_line);
	for (size_t i = 0; i < snippet->count; i++) {
		const struct exg_source_instruction *instruction = &snippet->instructions[i];

		if (exg_model_class_of(model, &instruction->inst)->modelled)
			continue;
		exg_warn("%s:%lu: the model of %s lacks '%s'; try another --mcpu",
		         instruction->at.file, instruction->at.line, model->cpu, instruction->text);
		whole = false;
	}
	return whole;
}

static int show_instructions(struct exg_info *info, const struct options *options, size_t count,
                             char *const *paths)
{
	struct exg_assembler *assembler;
	struct exg_measured_table *table = NULL;
	struct exg_error error;
	enum exg_read result;
	bool whole = true;

	if (options->cpu || !options->measured)
		info->model = open_model(options, options->cpu);
	if (options->measured &&
	    !(info->measured = table = exg_measured_table_read(options->measured, options->cpu,
	                                                       options->mended, &error)))
		exg_die("%s", error.text);
	if (!info->model)
		info->model = open_model(options, exg_measured_table_cpu(table));
	assembler = exg_assembler_open(info->model->target, options->assembler, count, paths);
	while ((result = exg_assembler_next(assembler, &error)) == EXG_READ_OK) {
		const struct exg_snippet *snippet = exg_assembler_snippet(assembler);

		whole &= check_snippet(info->model, snippet);
		if (snippet->count)
			exg_info_write(info, snippet);
		exg_cli_check_output();
	}
	exg_info_finish(info);
	if (result == EXG_READ_FAILED)
		exg_die("%s", error.text);
	if (exg_assembler_left_out(assembler))
		exg_warn("left out %zu instruction%s outside the inner loops; --all shows "
		         "everything",
		         exg_assembler_left_out(assembler),
		         exg_assembler_left_out(assembler) == 1 ? "" : "s");
	exg_assembler_close(assembler);
	exg_measured_table_free(table);
	return whole ? 0 : EXG_EXIT_FAILURE;
}

static struct exg_loop_set read_loops(const struct exg_info *info, const struct options *options,
                                      size_t count, char *const *paths)
{
	struct exg_loop_set set = {info->model, !options->cpu && !options->mended,
	                           .assembler = options->assembler};
	struct exg_error error;

	for (size_t i = 0; i < count || i == 0; i++)
		if (!exg_loop_set_read(&set, count ? paths[i] : "-", &error))
			exg_die("%s", error.text);
	if (!set.loops.count && options->functions.count)
		exg_die("no loop of the input is in function %s", options->functions.items[0]);
	if (!set.loops.count)
		exg_die("the input has only rows of single opcodes; name it with --measured, and "
		        "give a loop");
	if (options->measured && !exg_loop_set_read_measured(&set, options->measured, &error))
		exg_die("%s", error.text);
	return set;
}

static int show_loops(struct exg_info *info, const struct options *options, size_t count,
                      char *const *paths)
{
	struct exg_loop_set set, earlier = {0};
	struct exg_error error;
	bool done = true;

	info->model = open_model(options, options->cpu);
	set = read_loops(info, options, count, paths);
	if (options->against)
		earlier = read_loops(info, options, 1, &options->against);
	if (options->job == OPCODES)
		exg_opcodes_write(&set, stdout);
	else if (!(done = exg_info_explain(info, &set, options->against ? &earlier : NULL, &error)))
		exg_warn("%s", error.text);
	done &= !set.has_bad_text;
	exg_loop_set_free(&set);
	exg_loop_set_free(&earlier);
	return done ? 0 : EXG_EXIT_FAILURE;
}

int main(int argc, char *argv[])
{
	struct exg_info info = {0};
	struct options options;
	int status = 0;

	exg_cli_start(&tool);
	info.sink = exg_sink_to(stdout, exg_cli_colour(stdout));
	options = read_options(argc, argv, &info);
	if (options.job == PROBES && optind < argc)
		exg_usage_error("--probes reads no file");
	if (options.job == PROBES)
		exg_probes_write(stdout);
	else
		status = (options.job == INSTRUCTIONS ? show_instructions : show_loops)(
			&info, &options, (size_t)(argc - optind), argv + optind);
	exg_model_close(info.model);
	exg_mended_free(options.mended);
	free(options.functions.items);
	return exg_cli_finish(status);
}
