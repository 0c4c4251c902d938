/* exg-yaml: converts between llvm-exegesis's YAML and tables. */
#include "cli/cli.h"
#include "table/table.h"
#include "yaml/yaml.h"

static const char help[] =
	"usage: exg-yaml [options] [file ...]\n"
	"Turns llvm-exegesis's YAML into a table, or a table into that YAML.\n"
	"\n"
	"  --mode M    keep only latency, inverse_throughput or uops; llvm-exegesis\n"
	"              reads one mode at a time, so a table of several needs this\n"
	"  --mcpu CPU  resolve scheduling classes for this CPU, not the YAML's own\n"
	"\n"
	"example:\n"
	"  exg-yaml --mode latency sweep.tsv >latency.yaml\n"
	"  exg-yaml latency.yaml | exg-cluster | exg-report --inconsistencies\n";

enum { MOST_WARNINGS = 10 };

struct conversion {
	const char *mode;          /* NULL for all */
	struct exg_target *target; /* of --mcpu, or NULL */
	bool has_read_yaml;
	struct exg_table_writer *out;
	struct exg_exporter *exporter;
	size_t read, kept, set_aside, noisy;
};

static bool keeps(struct conversion *conversion, const struct exg_row *row)
{
	bool kept =
		!conversion->mode || exg_equal(exg_row_get(row, EXG_COL_MODE), conversion->mode);

	conversion->read++;
	conversion->kept += kept;
	return kept;
}

/* Whether the row was set aside, as the importer and the exporter say with an error's text. */
static bool is_set_aside(struct conversion *conversion, const struct exg_error *why)
{
	if (*why->text && conversion->set_aside++ < MOST_WARNINGS)
		exg_warn("%s", why->text);
	return *why->text;
}

static void import_file(struct conversion *conversion, struct exg_input *input)
{
	struct exg_importer *in = exg_importer_open(input, conversion->target);
	struct exg_row *row = exg_row_new();
	struct exg_error error;

	conversion->has_read_yaml = true;
	while (exg_read_or_die(exg_import(in, row, &error), &error)) {
		if (!keeps(conversion, row))
			continue;
		is_set_aside(conversion, &error);
		exg_table_write(conversion->out, row);
		exg_cli_check_output();
	}
	exg_row_free(row);
	exg_importer_close(in);
}

static void export_file(struct conversion *conversion, struct exg_input *input)
{
	struct exg_table_reader *in = exg_table_open_input(input);
	struct exg_error error;
	struct exg_row *row;
	enum exg_read result;

	if (conversion->target)
		exg_usage_error(
			"--mcpu is for reading YAML; a table's rows keep the CPU that ran them");
	if (!conversion->exporter)
		conversion->exporter = exg_exporter_new();
	while ((result = exg_table_read(in, &row, &error)) == EXG_READ_OK) {
		const bool is_noisy = exg_equal(exg_row_get(row, EXG_COL_STATUS), "noisy");

		if (!keeps(conversion, row))
			continue;
		exg_or_die(exg_exporter_add(conversion->exporter, row, &error), &error);
		conversion->noisy += !is_set_aside(conversion, &error) && is_noisy;
	}
	exg_or_die(result == EXG_READ_END || exg_table_was_empty(in), &error);
	exg_table_close(in);
}

static void convert(struct conversion *conversion, const char *path)
{
	struct exg_error error;
	struct exg_input *input = exg_input_open(path, &error);

	exg_or_die(input, &error);

	const enum exg_input_kind kind = exg_input_await_kind(input);

	if (kind == EXG_INPUT_EMPTY)
		exg_input_close(input);
	else if (kind == EXG_INPUT_YAML ? conversion->exporter != NULL : conversion->has_read_yaml)
		exg_die("%s: this is not of the same format as the files before it; convert them "
		        "apart",
		        exg_input_name(input));
	else
		(kind == EXG_INPUT_YAML ? import_file : export_file)(conversion, input);
}

int main(int argc, char *argv[])
{
	struct conversion conversion = {.out = exg_table_writer_new(stdout)};
	struct exg_error error;

	exg_cli_start(help, argc, argv);
	conversion.mode = exg_option_mode();
	if (exg_option("--mcpu") &&
	    !(conversion.target = exg_target_open(exg_option("--mcpu"), NULL, &error)))
		exg_usage_error("--mcpu: %s", error.text);
	if (optind == argc)
		convert(&conversion, "-");
	for (int i = optind; i < argc; i++)
		convert(&conversion, argv[i]);
	if (conversion.read == 0)
		exg_die("the input is empty: it has no document and no row");
	if (conversion.kept == 0)
		exg_die("the input has nothing in mode %s", conversion.mode);
	if (conversion.set_aside)
		exg_warn("%zu of %zu %s", conversion.set_aside, conversion.kept,
		         conversion.exporter
		                 ? "rows have no instructions to write, and are left out"
		                 : "documents have names that this LLVM lacks, and are skipped "
		                   "rows");
	if (conversion.noisy)
		exg_warn("%zu of %zu rows %s noisy, which only the info field says; llvm-exegesis "
		         "takes such values for good ones, so measure them again with exg-run "
		         "--resume",
		         conversion.noisy, conversion.kept, conversion.noisy == 1 ? "is" : "are");
	if (conversion.exporter)
		exg_exporter_write(conversion.exporter, stdout);
	exg_exporter_free(conversion.exporter);
	exg_target_close(conversion.target);
	exg_table_writer_free(conversion.out);
	return exg_cli_finish(0);
}
