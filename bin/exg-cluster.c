/* exg-cluster: labels the rows of a table with their clusters. */

#include "cli/cli.h"
#include "cluster/cluster.h"
#include "table/table.h"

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

enum { ALGORITHM = 256, NO_STABILIZE, MERGE_MODES, COLUMNS, FILTER };

static const struct option long_options[] = {
	{"epsilon", required_argument, NULL, 'e'},
	{"min-points", required_argument, NULL, 'n'},
	{"algorithm", required_argument, NULL, ALGORITHM},
	{"no-stabilize", no_argument, NULL, NO_STABILIZE},
	{"merge-modes", no_argument, NULL, MERGE_MODES},
	{"columns", required_argument, NULL, COLUMNS},
	{"filter", required_argument, NULL, FILTER},
	{0},
};

static const struct exg_tool tool = {"exg-cluster", help, "e:n:", long_options};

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

static void parse_options(int argc, char *argv[], struct exg_cluster_options *options)
{
	static const char *const algorithms[] = {
		[EXG_DBSCAN] = "dbscan", [EXG_NAIVE] = "naive", NULL};
	static const char *const filters[] = {"all", "reg-only", "mem-only", NULL};
	static const char *const forms[] = {NULL, "reg", "mem"};

	for (int option; (option = exg_cli_option(argc, argv)) != -1;) {
		if (option == 'e')
			options->epsilon = exg_cli_double("--epsilon", optarg, 0, 1e150);
		else if (option == 'n')
			options->min_points =
				(uint32_t)exg_cli_unsigned("--min-points", optarg, 0, UINT32_MAX);
		else if (option == ALGORITHM)
			options->algorithm = exg_cli_choice("--algorithm", optarg, algorithms);
		else if (option == NO_STABILIZE)
			options->stabilize = false;
		else if (option == MERGE_MODES)
			options->merge_modes = true;
		else if (option == COLUMNS)
			add_columns(options, optarg);
		else if (option == FILTER)
			options->form = forms[exg_cli_choice("--filter", optarg, filters)];
	}
	if (options->merge_modes && options->column_count)
		exg_usage_error("--merge-modes takes each mode's value; drop it or --columns");
}

static void read_rows(struct exg_clustering *clustering, struct exg_table_reader *in)
{
	const struct exg_unusable_rows *unusable = exg_clustering_unusable(clustering);
	struct exg_error error;
	struct exg_row *row;
	enum exg_read result;

	while ((result = exg_table_read(in, &row, &error)) == EXG_READ_OK)
		if (!exg_clustering_add(clustering, row, &error))
			exg_die("%s", error.text);
	if (result == EXG_READ_FAILED)
		exg_die("%s", error.text);
	if (unusable->count == 1)
		exg_warn("%s; the row is labelled error", unusable->first.text);
	else if (unusable->count)
		exg_warn("%s; this row and %zu more without a finite number are labelled error",
		         unusable->first.text, unusable->count - 1);
}

static void write_rows(const struct exg_clustering *clustering, size_t count)
{
	struct exg_table_writer *out = exg_table_writer_new(stdout);
	struct exg_row *row = exg_row_new();

	for (size_t i = 0; i < count; i++) {
		exg_clustering_get(clustering, i, row);
		exg_table_write(out, row);
		exg_cli_check_output();
	}
	exg_row_free(row);
	exg_table_writer_free(out);
}

int main(int argc, char *argv[])
{
	struct exg_cluster_options options = {.epsilon = 0.1, .min_points = 3, .stabilize = true};

	exg_cli_start(&tool);
	parse_options(argc, argv, &options);

	struct exg_table_reader *in = exg_table_open((size_t)(argc - optind), argv + optind);
	struct exg_clustering *clustering = exg_clustering_new(&options);

	for (size_t i = 0; i < options.column_count; i++)
		exg_table_expect_numbers(in, options.columns[i]);
	read_rows(clustering, in);
	exg_table_close(in);

	size_t count = exg_clustering_run(clustering);

	if (count == 0)
		exg_die("--filter %s-only left no row", options.form);
	write_rows(clustering, count);
	exg_clustering_free(clustering);
	return exg_cli_finish(0);
}
