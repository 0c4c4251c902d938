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

/* The options that are not about a patch hold for a table too. */
static struct exg_patch_request read_options(void)
{
	const struct exg_patch_request request = {
		.checkout = exg_option("--patch"),
		.series = exg_option("--series"),
		.fork = exg_option("--fork") ? checked_name(exg_option("--fork")) : NULL,
		.opcodes = patterns_of("--opcode"),
		.top = exg_option_unsigned("--top", 0, 0, UINT32_MAX),
	};

	if (exg_option("--left") &&
	    (request.checkout || request.top || request.opcodes || exg_option("--sched-class")))
		exg_usage_error("--left is about the whole fit; leave out --patch, --top, --opcode "
		                "and --sched-class");
	if ((request.series || request.fork) && !request.checkout)
		exg_usage_error("%s needs --patch, with the checkout of llvm-project",
		                request.series ? "--series" : "--fork");
	return request;
}

static void tell_outcome(const struct exg_fit *fit, const struct exg_fit_input *input, bool whole)
{
	size_t opcodes = 0, disagreed = 0, left = 0;

	EXG_EACH (change, &fit->changes)
		opcodes += change->opcodes.count;
	EXG_EACH (measured, &input->cases) {
		disagreed += exg_disagrees(measured->row->verdict);
		left += measured->fitted.left != NULL;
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
	struct exg_fit_input input = {0};
	struct exg_error error;
	struct exg_fit fit;

	exg_cli_start(help, argc, argv);
	struct exg_patch_request request = read_options();
	const char *classes = patterns_of("--sched-class");
	const char *cpu = exg_option("--mcpu") ? checked_cpu(exg_option("--mcpu")) : NULL;
	struct exg_table_reader *reader = exg_table_open((size_t)(argc - optind), argv + optind);
	struct exg_weights *weights = exg_weights_read(exg_option("--weights"), &error);
	/* A patch is fitted with the changes past --top too, and leaves those out by itself. */
	const struct exg_fit_options options = {
		.weights = weights,
		.top = request.checkout && request.top ? SIZE_MAX : request.top,
		.for_new_model = request.fork,
		.opcodes = request.opcodes,
		.classes = classes};

	exg_or_die(weights && exg_fit_input_read(&input, reader, cpu, &error) &&
	                   exg_fit_check_choice(&input.cases, &options, &error),
	           &error);
	fit = exg_fit(input.model, input.cases.items, input.cases.count, &options);
	request.fit = &fit;
	request.input = &input;
	request.weights = weights;
	if (exg_option("--left"))
		exg_write_left(&fit, &input.cases, stdout);
	else if (request.checkout)
		exg_or_die(exg_patch_write(&request, stdout, &error), &error);
	else
		exg_write_mended(&fit, stdout);
	fflush(stdout);
	exg_cli_check_output();
	if (!exg_option("--left"))
		tell_outcome(&fit, &input, exg_fit_is_whole(&options));
	exg_fit_free(&fit);
	exg_fit_input_free(&input);
	exg_weights_free(weights);
	exg_table_close(reader);
	return exg_cli_finish(0);
}
