/* exg-info: the scheduling model's view of each instruction. */
#include "cli/cli.h"
#include "report/info.h"

static const char *const formats[] = {"table", "tsv", "json", NULL};
static const char *const syntaxes[] = {"att", "intel", NULL};

static const struct exg_tool tool = {
	.name = "exg-info",
	.help = "usage: exg-info [options] [file ...]\n"
		"Shows what LLVM's scheduling model says of each instruction. Runs nothing.\n\n"
		"  --mcpu CPU       any x86 CPU; the host, or that of --measured, by default\n"
		"  --full           add resources, bypass latency, opcode names and comments\n"
		"  --encoding       add each instruction's size and bytes\n"
		"  --barriers       add the load and store barriers\n"
		"  --measured FILE  add the values in a table from exg-run; mark "
		"disagreements\n"
		"  --format F       table (the default), tsv or json\n"
		"  --syntax S       att or intel; recognised by default\n"
		"  --hex            read machine code in hex, one snippet on each line\n\n"
		"example:\n"
		"  echo 'vmulps (%rdi), %ymm1, %ymm2' | exg-info --mcpu skylake --full\n",
	.short_options = "",
	.long_options =
		(const struct option[]){
			{"mcpu", required_argument, NULL, 'p'},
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
	const char *cpu;
	char *measured;
	struct exg_assembler_options assembler;
};

static struct options read_options(int argc, char *argv[], struct exg_info *info)
{
	struct options options = {.assembler.syntax = EXG_SYNTAX_AUTO};

	for (int option; (option = exg_cli_option(argc, argv)) != -1;) {
		switch (option) {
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
			info->format = exg_cli_choice("--format", optarg, formats);
			break;
		case 's':
			options.assembler.syntax = exg_cli_choice("--syntax", optarg, syntaxes);
			break;
		default:
			options.assembler.hex = true;
		}
	}
	return options;
}

static struct exg_model *open_model(const char *cpu)
{
	struct exg_error error;
	struct exg_model *model = exg_model_open(cpu, &error);

	if (!model)
		exg_usage_error("--mcpu: %s", error.text);
	if (!model->raw.class_count)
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
		const struct exg_instruction *instruction = &snippet->instructions[i];

		if (exg_model_class_of(model, &instruction->inst)->modelled)
			continue;
		exg_warn("%s:%lu: the model of %s lacks '%s'; try another --mcpu",
		         instruction->at.file, instruction->at.line, model->cpu, instruction->text);
		whole = false;
	}
	return whole;
}

int main(int argc, char *argv[])
{
	struct exg_info info = {.out = stdout};
	struct exg_assembler *assembler;
	struct exg_sweep *sweep = NULL;
	struct options options;
	struct exg_error error;
	enum exg_read result;
	bool whole = true;

	exg_cli_start(&tool);
	options = read_options(argc, argv, &info);
	info.colour = exg_cli_colour(stdout);
	if (options.cpu || !options.measured)
		info.model = open_model(options.cpu);
	if (options.measured &&
	    !(info.sweep = sweep = exg_sweep_read(options.measured, options.cpu, &error)))
		exg_die("%s", error.text);
	if (!info.model)
		info.model = open_model(exg_sweep_cpu(sweep));
	assembler = exg_assembler_open(info.model->target, options.assembler,
	                               (size_t)(argc - optind), argv + optind);
	while ((result = exg_assembler_next(assembler, &error)) == EXG_READ_OK) {
		const struct exg_snippet *snippet = exg_assembler_snippet(assembler);

		whole &= check_snippet(info.model, snippet);
		if (snippet->count)
			exg_info_write(&info, snippet);
		exg_cli_check_output();
	}
	exg_info_finish(&info);
	if (result == EXG_READ_FAILED)
		exg_die("%s", error.text);
	exg_assembler_close(assembler);
	exg_sweep_free(sweep);
	exg_model_close(info.model);
	return exg_cli_finish(whole ? 0 : EXG_EXIT_FAILURE);
}
