/* exg-info: the scheduling model's view of each instruction, and why a loop is slow. */

#include "cli/cli.h"
#include "report/info.h"

static const enum exg_format formats[] = {EXG_FORMAT_TEXT, EXG_FORMAT_TSV, EXG_FORMAT_JSON,
                                          EXG_FORMAT_HTML};

static const char help[] =
	"usage: exg-info [options] [file ...]\n"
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
	"  exg-asm loop.s | exg-run | exg-info --explain --measured sweep.tsv\n";

struct options {
	enum { INSTRUCTIONS, EXPLAIN, OPCODES, PROBES } job;
	const char *cpu;
	char *measured, *against;
	struct exg_mended *mended;
	struct exg_assembler_options assembler;
};

static struct options read_options(struct exg_info *info)
{
	struct options options = {
		.job = exg_option("--probes")    ? PROBES
	               : exg_option("--opcodes") ? OPCODES
	               : exg_option("--explain") ? EXPLAIN
	                                         : INSTRUCTIONS,
		.cpu = exg_option("--mcpu"),
		.measured = exg_option("--measured"),
		.against = exg_option("--against"),
		.assembler.syntax = exg_option_choice("--syntax", EXG_SYNTAX_AUTO, "att intel"),
		.assembler.intel_text = exg_option_choice("--output-syntax", 0, "att intel"),
		.assembler.hex = exg_option("--hex"),
		.assembler.whole = exg_option("--all"),
	};
	struct exg_error error;

	options.assembler.functions =
		exg_option_values("--function", &options.assembler.function_count);
	options.assembler.as_mca = options.job == INSTRUCTIONS;
	info->sink.format = formats[exg_option_choice("--format", 0, "table tsv json html")];
	info->groups = (exg_option("--full") ? EXG_INFO_FULL : 0) |
	               (exg_option("--encoding") ? EXG_INFO_ENCODING : 0) |
	               (exg_option("--barriers") ? EXG_INFO_BARRIERS : 0) |
	               (options.measured ? EXG_INFO_MEASURED : 0);
	if (exg_option("--model") &&
	    !(options.mended = exg_mended_read(exg_option("--model"), &error)))
		exg_die("%s", error.text);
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
		         exg_plural(exg_assembler_left_out(assembler)));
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
		exg_or_die(exg_loop_set_read(&set, count ? paths[i] : "-", &error), &error);
	if (!set.loops.count && options->assembler.function_count)
		exg_die("no loop of the input is in function %s", options->assembler.functions[0]);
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

	exg_cli_start(help, argc, argv);
	info.sink = exg_sink_to(stdout, exg_cli_colour(stdout));
	options = read_options(&info);
	if (options.job == PROBES && optind < argc)
		exg_usage_error("--probes reads no file");
	if (options.job == PROBES)
		exg_probes_write(stdout);
	else
		status = (options.job == INSTRUCTIONS ? show_instructions : show_loops)(
			&info, &options, (size_t)(argc - optind), argv + optind);
	exg_model_close(info.model);
	exg_mended_free(options.mended);
	return exg_cli_finish(status);
}
