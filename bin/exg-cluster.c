/* exg-cluster: labels the rows of a table with their clusters. */

#include "cli/cli.h"
#include "cluster/cluster.h"

static const char help[] =
	"usage: exg-cluster [options] [file ...]\n"
	"Groups the rows of a table by their values, and labels each with its cluster.\n"
	"\n"
	"  -e, --epsilon E     points at most E apart are neighbours (default 0.1)\n"
	"  -n, --min-points N  a dense point has N neighbours, with itself (default 3)\n"
	"  --algorithm dbscan|naive\n"
	"                      naive makes one cluster of each opcode and class\n"
	"  --no-stabilize      let an opcode and config lie in several clusters\n"
	"  --merge-modes       one point of an opcode's latency, throughput and uops\n"
	"  --columns A,B       cluster these columns instead of value and ports\n"
	"  --filter reg-only|mem-only\n"
	"                      keep only register forms, or only memory forms\n"
	"\n"
	"example:\n"
	"  exg-gen --opcode 'ADD*rr' | exg-asm | exg-run | exg-cluster | exg-report\n";

static void add_columns(struct exg_cluster_options *options, char *list)
{
	while (list) {
		const char *name = exg_trim(strsep(&list, ","));
		exg_column column = exg_column_named(name);

		if (!*name)
			exg_usage_error("--columns: a name is empty; write them as a,b");
		for (size_t i = 0; i < options->column_count; i++)
			if (options->columns[i] == column)
				exg_usage_error("--columns: '%s' is named twice", name);
		if (options->column_count == EXG_MAX_DIMENSIONS)
			exg_usage_error("--columns: more dimensions than the limit of %u",
			                EXG_MAX_DIMENSIONS);
		options->columns[options->column_count++] = column;
	}
}

static void read_options(struct exg_cluster_options *options)
{
	static const char *const forms[] = {NULL, "reg", "mem"};
	size_t count;
	char **lists = exg_option_values("--columns", &count);

	options->epsilon = exg_option_double("--epsilon", 0.1, 0, 1e150);
	options->min_points = (uint32_t)exg_option_unsigned("--min-points", 3, 0, UINT32_MAX);
	options->algorithm = exg_option_choice("--algorithm", EXG_DBSCAN, "dbscan naive");
	options->stabilize = !exg_option("--no-stabilize");
	options->merge_modes = exg_option("--merge-modes");
	options->form = forms[exg_option_choice("--filter", 0, "all reg-only mem-only")];
	for (size_t i = 0; i < count; i++)
		add_columns(options, lists[i]);
	if (options->merge_modes && options->column_count)
		exg_usage_error("--merge-modes takes each mode's value; drop it or --columns");
}

int main(int argc, char *argv[])
{
	struct exg_cluster_options options = {0};
	struct exg_table_reader *in;
	struct exg_error error;

	exg_cli_start(help, argc, argv);
	read_options(&options);
	in = exg_table_open((size_t)(argc - optind), argv + optind);
	exg_or_die(exg_cluster_table(in, &options, stdout, &error), &error);
	exg_table_close(in);
	return exg_cli_finish(0);
}
