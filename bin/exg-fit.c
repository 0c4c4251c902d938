/* exg-fit: the changes that make LLVM's scheduling model agree with a sweep. */
#include <fnmatch.h>

#include "cli/cli.h"
#include "fit/fit.h"
#include "fit/patch/patch.h"

static const char help[] =
	"usage: exg-fit [options] [file ...]\n"
	"Mends LLVM's scheduling model to agree with measured sweeps. Writes a table of\n"
	"old and new costs, which exg-report and exg-info take as --model.\n\n"
	"  --patch DIR         write a diff for the LLVM checkout in DIR instead\n"
	"  --series DIR        with --patch: write a commit for each change, for git am\n"
	"  --fork NAME         with --patch: copy the model that the CPU borrows, as\n"
	"                      NAMEModel, and mend the copy\n"
	"  --left              write what still disagrees, with the reason, instead\n"
	"  --top N             only the N changes of most impact on real code\n"
	"  --opcode GLOB       only these opcodes; a list, or given again, for more\n"
	"  --sched-class NAME  only the opcodes of these scheduling classes\n"
	"  --weights FILE      the real code that decides the impact: a table from\n"
	"                      exg-asm --blocks or exg-capture\n"
	"  --mcpu CPU          mend this CPU's model, instead of that of the rows' CPU\n\n"
	"example:\n"
	"  exg-gen --all | exg-asm | exg-run >sweep.tsv\n"
	"  exg-fit --patch ~/llvm-project --top 20 sweep.tsv >fix.diff\n";

enum { LONGEST_FORK_NAME = 24 };

struct fit_request {
	const char *checkout, *series, *fork, *weights, *cpu;
	const char *opcodes, *classes;
	size_t top;
	bool left;
};

static const char *patterns_of(const char *option)
{
	if (exg_option(option) && !*exg_option(option))
		exg_usage_error("%s: the pattern is empty", option);
	return exg_option_list(option);
}

static const char *checked_cpu(const char *name)
{
	struct exg_error error;
	struct exg_target *target = exg_target_open(name, NULL, &error);

	if (!target)
		exg_usage_error("--mcpu: %s", error.text);
	exg_target_close(target);
	return name;
}

static const char *checked_name(const char *name)
{
	if (fnmatch("[A-Za-z]*", name, 0) != 0 || fnmatch("*[!A-Za-z0-9]*", name, 0) == 0 ||
	    strlen(name) > LONGEST_FORK_NAME)
		exg_usage_error("--fork: '%.60s' is no name for a model; give up to %d letters and "
		                "digits, as in LionCove",
		                name, LONGEST_FORK_NAME);
	return name;
}

static struct fit_request read_options(void)
{
	const struct fit_request request = {
		.checkout = exg_option("--patch"),
		.series = exg_option("--series"),
		.fork = exg_option("--fork") ? checked_name(exg_option("--fork")) : NULL,
		.weights = exg_option("--weights"),
		.cpu = exg_option("--mcpu") ? checked_cpu(exg_option("--mcpu")) : NULL,
		.opcodes = patterns_of("--opcode"),
		.classes = patterns_of("--sched-class"),
		.top = exg_option_unsigned("--top", 0, 0, UINT32_MAX),
		.left = exg_option("--left"),
	};

	if (request.left && (request.checkout || request.top || request.opcodes || request.classes))
		exg_usage_error("--left is about the whole fit; leave out --patch, --top, --opcode "
		                "and --sched-class");
	if ((request.series || request.fork) && !request.checkout)
		exg_usage_error("%s needs --patch, with the checkout of llvm-project",
		                request.series ? "--series" : "--fork");
	return request;
}

static void write_patch(const struct fit_request *request, const struct exg_fit *fit,
                        const struct exg_fit_input *input, const struct exg_weights *weights)
{
	const struct exg_patch_request patch = {.checkout = request->checkout,
	                                        .series = request->series,
	                                        .fork = request->fork,
	                                        .top = request->top,
	                                        .opcodes = request->opcodes,
	                                        .fit = fit,
	                                        .input = input,
	                                        .weights = weights};
	struct exg_error error;

	if (!exg_patch_write(&patch, stdout, &error))
		exg_die("%s", error.text);
}

static void tell_outcome(const struct exg_fit *fit, const struct exg_fit_input *input, bool whole)
{
	size_t opcodes = 0, disagreed = 0, left = 0;

	for (size_t i = 0; i < fit->changes.count; i++)
		opcodes += fit->changes.items[i].opcodes.count;
	for (size_t i = 0; i < input->cases.count; i++) {
		disagreed += exg_disagrees(input->cases.items[i].row->verdict);
		left += input->cases.items[i].fitted.left != NULL;
	}
	if (input->noisy)
		exg_warn("noisy rows left out: %zu; exg-run --resume measures them again",
		         input->noisy);
	if (whole)
		exg_warn("%s: changes: %zu, to %zu opcodes and variants; disagreements: %zu "
		         "before, %zu after%s",
		         fit->model->cpu, fit->changes.count, opcodes, disagreed, left,
		         left ? " (--left says why)" : "");
	else if (!fit->changes.count)
		exg_warn("none of the chosen opcodes needs a change");
}

int main(int argc, char *argv[])
{
	struct exg_table_reader *reader;
	struct exg_fit_options options;
	struct exg_weights *weights;
	struct exg_fit_input input;
	struct fit_request request;
	struct exg_error error;
	struct exg_fit fit;

	exg_cli_start(help, argc, argv);
	request = read_options();
	reader = exg_table_open((size_t)(argc - optind), argv + optind);
	if (!(weights = exg_weights_read(request.weights, &error)) ||
	    !exg_fit_input_read(&input, reader, request.cpu, &error))
		exg_die("%s", error.text);
	/* A patch is fitted with the changes past --top too, and leaves those out by itself. */
	options = (struct exg_fit_options){.weights = weights,
	                                   .top = request.checkout && request.top ? SIZE_MAX
	                                                                          : request.top,
	                                   .for_new_model = request.fork,
	                                   .opcodes = request.opcodes,
	                                   .classes = request.classes};
	if (!exg_fit_check_choice(&input.cases, &options, &error))
		exg_die("%s", error.text);
	fit = exg_fit(input.model, input.cases.items, input.cases.count, &options);
	if (request.left)
		exg_write_left(&fit, &input.cases, stdout);
	else if (!request.checkout)
		exg_write_mended(&fit, stdout);
	else
		write_patch(&request, &fit, &input, weights);
	fflush(stdout);
	exg_cli_check_output();
	if (!request.left)
		tell_outcome(&fit, &input, exg_fit_is_whole(&options));
	exg_fit_free(&fit);
	exg_fit_input_free(&input);
	exg_weights_free(weights);
	exg_table_close(reader);
	return exg_cli_finish(0);
}
