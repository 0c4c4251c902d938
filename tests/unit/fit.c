/* Costs against LLVM's tables, and the fit's promises on seeded random measurements. */
#include <unistd.h>

#include "check.h"
#include "fit/fit.h"

static const char *const cpus[] = {"haswell", "skylake-avx512", "alderlake", "btver2",
                                   "znver2",  "znver3",         "znver4"};

static unsigned cycles_on(const struct exg_sched_class *class, unsigned resource)
{
	for (unsigned i = 0; i < class->use_count; i++)
		if (class->uses[i].resource == resource)
			return class->uses[i].release - class->uses[i].acquire;
	return 0;
}

static void check_costs_as_text(struct exg_model *model, const struct exg_costs *costs)
{
	struct exg_buffer text = {0};
	struct exg_costs read = {0};
	struct exg_error error;

	for (size_t i = 0; i < EXG_COUNT(exg_cost_columns); i++) {
		exg_buffer_clear(&text);
		exg_costs_write(model, costs, exg_cost_columns[i].part, &text);
		CHECK(exg_costs_parse(model, &read, exg_cost_columns[i].part,
		                      exg_buffer_text(&text), &error));
	}
	check_at(!exg_costs_differences(&read, costs), __FILE__, __LINE__, text.data);
	exg_buffer_free(&text);
}

static void costs_give_every_class_back(void)
{
	for (size_t i = 0; i < EXG_COUNT(cpus); i++) {
		struct exg_error error;
		struct exg_model *model = exg_model_open(cpus[i], &error);

		for (unsigned id = 1; id < model->raw.class_count; id++) {
			const struct exg_class *class = exg_model_class(model, id);
			struct exg_class *copy;

			if (!class->modelled)
				continue;
			copy = exg_class_with_costs(model, class, &class->costs);
			for (unsigned resource = 1; resource < model->raw.resource_count;
			     resource++)
				check_at(cycles_on(&copy->raw, resource) ==
				                 cycles_on(&class->raw, resource),
				         __FILE__, __LINE__, class->name);
			check_costs_as_text(model, &class->costs);
			exg_class_free(copy);
		}
		exg_model_close(model);
	}
}

static FILE *create(const char *path)
{
	FILE *file = fopen(path, "w");

	if (!file)
		abort();
	return file;
}

/* Near what real cores do, so that some rows match, with bounds and fractions among them. */
static void write_random_rows(FILE *out, const char *cpu, uint64_t *seed)
{
	static const char *const opcodes[] = {"ADD64rr",   "ADD32rr",  "ADD64rm",     "ADD32mr",
	                                      "ADC64rr",   "IMUL64rr", "MUL64r",      "MULX64rr",
	                                      "DIV32r",    "MOV64rr",  "MOV64rm",     "MOV64mr",
	                                      "LEA64r",    "XOR32rr",  "SETCCr",      "VMULPSYrr",
	                                      "VMULPSYrm", "VDIVPSrr", "VFMADD231PSr"};
	static const char *const chains[] = {"src1\tdst",   "src2\tdst",  "addr\tdst",
	                                     "src1\tflags", "flags\tdst", "\t"};
	static const char *const variants[] = {"", "", "", "idiom", "fast", "slow"};
	static const char *const ports[] = {"",
	                                    "P1=1",
	                                    "P0+P1=1",
	                                    "P0+P1+P5+P6=1 P2+P3=1",
	                                    "P0+P6=2",
	                                    "FP0+FP1=1",
	                                    "ALU1=1 LD=1",
	                                    "ALU0+ALU1+ALU2+ALU3=1",
	                                    "P0=0.5 P1=0.5 P5=0"};
	static const double throughputs[] = {0.17, 0.25, 0.33, 0.5, 0.56, 1, 1, 2, 7.3};

	fputs("opcode\tcpu\tvariant\tbound\tmode\tsrc\tdst\tvalue\tmethod\tports\n", out);
	for (int i = 0; i < 120; i++) {
		const uint64_t mode = random_below(seed, 4);

		fprintf(out, "%s\t%s\t", opcodes[random_below(seed, EXG_COUNT(opcodes))], cpu);
		fprintf(out, "%s\t", variants[random_below(seed, EXG_COUNT(variants))]);
		fputs(random_below(seed, 5) ? "exact\t" : "upper\t", out);
		if (mode == 0) {
			fprintf(out, "throughput\t\t\t%g\t\t\n",
			        throughputs[random_below(seed, EXG_COUNT(throughputs))]);
		} else if (mode == 1) {
			fprintf(out, "uops\t\t\t%d\t", 1 + (int)random_below(seed, 3));
			fputs(random_below(seed, 3) ? "inferred\t" : "pmu\t", out);
			fprintf(out, "%s\n", ports[random_below(seed, EXG_COUNT(ports))]);
		} else {
			fprintf(out, "latency\t%s\t",
			        chains[random_below(seed, EXG_COUNT(chains))]);
			fprintf(out, "%d\t\t\n", 1 + (int)random_below(seed, 6));
		}
	}
}

static enum exg_verdict *judge_file(char *path, const struct exg_mended *mended, size_t *count)
{
	struct exg_table_reader *reader = exg_table_open(1, &path);
	struct exg_judge *judge =
		exg_judge_open(reader, (struct exg_judge_options){.mended = mended});
	enum exg_verdict *verdicts = exg_alloc(1000, sizeof *verdicts);
	struct exg_error error;
	struct exg_judged row;

	for (*count = 0; exg_judge_next(judge, &row, &error) == EXG_READ_OK;)
		verdicts[(*count)++] = row.verdict;
	exg_judge_close(judge);
	exg_table_close(reader);
	return verdicts;
}

static void fit_file(char *sweep, const char *table, const struct exg_weights *weights)
{
	struct exg_table_reader *reader = exg_table_open(1, &sweep);
	FILE *out = create(table);
	struct exg_fit_input input;
	struct exg_error error;
	struct exg_fit fit;

	CHECK(exg_fit_input_read(&input, reader, NULL, &error));
	fit = exg_fit(input.model, input.cases.items, input.cases.count,
	              &(struct exg_fit_options){.weights = weights});
	exg_write_mended(&fit, out);
	fclose(out);
	exg_fit_free(&fit);
	exg_fit_input_free(&input);
	exg_table_close(reader);
}

/* Through the table and back, as exg-report --model would. */
static void no_match_is_lost(void)
{
	char sweep[] = "/tmp/exg-sweep-XXXXXX", table[] = "/tmp/exg-mended-XXXXXX";
	size_t matches = 0, before = 0, after = 0;
	struct exg_error error;
	struct exg_weights *weights = exg_weights_read(NULL, &error);
	uint64_t seed = 1;

	close(mkstemp(sweep));
	close(mkstemp(table));
	for (size_t trial = 0; trial < 12 * EXG_COUNT(cpus); trial++) {
		FILE *out = create(sweep);
		enum exg_verdict *old, *new;
		struct exg_mended *mended;
		size_t count, count_again;

		write_random_rows(out, cpus[trial % EXG_COUNT(cpus)], &seed);
		fclose(out);
		fit_file(sweep, table, weights);
		mended = exg_mended_read(table, &error);
		old = judge_file(sweep, NULL, &count);
		new = judge_file(sweep, mended, &count_again);
		CHECK(mended && count_again == count);
		for (size_t i = 0; i < count; i++) {
			CHECK(old[i] != EXG_MATCH || new[i] == EXG_MATCH);
			matches += old[i] == EXG_MATCH;
			before += exg_disagrees(old[i]);
			after += exg_disagrees(new[i]);
		}
		free(old);
		free(new);
		exg_mended_free(mended);
	}
	CHECK(matches > 500 && after < before);
	exg_weights_free(weights);
	unlink(sweep);
	unlink(table);
}

int main(void)
{
	RUN(costs_give_every_class_back);
	RUN(no_match_is_lost);
	return finish();
}
