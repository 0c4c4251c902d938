/* The arithmetic of lib/model, and its port names on every model that exg-run knows. */

#include "check.h"
#include "model/judge.h"

static struct exg_model *open_model(const char *cpu)
{
	struct exg_error error;

	return exg_model_open(cpu, &error);
}

/* Adding each resource's own cycles to the groups around it must give LLVM's table back. */
static void demands_explain_every_class(void)
{
	static const char *const cpus[] = {"haswell", "skylake", "icelake-server", "alderlake",
	                                   "znver2"};

	for (size_t i = 0; i < EXG_COUNT(cpus); i++) {
		struct exg_model *model = open_model(cpus[i]);

		for (unsigned id = 1; id < model->raw.class_count; id++) {
			const struct exg_class *class = exg_model_class(model, id);

			for (unsigned k = 0; class->modelled && k < class->raw.use_count; k++) {
				const exg_units units =
					model->resources[class->raw.uses[k].resource].units;
				double inside = 0;

				for (size_t d = 0; d < class->demand_count; d++)
					inside += class->demands[d].units & ~units
					                  ? 0
					                  : class->demands[d].cycles;
				CHECK_NEAR(inside, class->raw.uses[k].release, 0);
			}
		}
		exg_model_close(model);
	}
}

static void keys_name_the_right_units(void)
{
	static const char *const cases[][3] = {
		{"sandybridge", "P2+P3", "P2+P3"},
		{"haswell", "HWPort06", "P0+P6"},
		{"haswell", "3", "P0"},
		{"icelake-server", "P4+P9", "P4+P9"},
		{"sapphirerapids", "SPRPort00", "P0"},
		{"alderlake", "ADLPPort05_11", "P5+P11"},
		{"znver1", "ZnFPU0", "FP0"},
		{"znver2", "Zn2AGU", "AGU0+AGU1+AGU2"},
		{"znver3", "FP4+FP5", "FP4+FP5"},
		{"znver3", "Zn3FPU", "FP0+FP1+FP2+FP3+FP4+FP5"},
		{"znver4", "Zn4AGU", "LD+ST"},
		{"znver4", "Zn4Divider", ""},
		{"znver4", "ALU3+ALU4", ""},
	};

	for (size_t i = 0; i < EXG_COUNT(cases); i++) {
		struct exg_model *model = open_model(cases[i][0]);
		struct exg_buffer ports = {0};
		enum exg_port_evidence evidence;

		exg_units_describe(model, exg_units_of_key(model, cases[i][1], &evidence), &ports);
		CHECK_TEXT(exg_buffer_text(&ports), cases[i][2]);
		exg_buffer_free(&ports);
		exg_model_close(model);
	}
}

static void a_read_after_an_immediate_is_not_portable(void)
{
	unsigned load = 0, store = 0;

	CHECK(exg_opcode_find("ADD64rm", &load) && exg_opcode_find("ADD64mr", &store));
	CHECK(exg_read_is_portable(load, 0) && exg_read_is_portable(load, 1));
	CHECK(!exg_read_is_portable(load, 1 + EXG_MEM_INDEX));
	CHECK(exg_read_is_portable(store, EXG_MEM_BASE));
	CHECK(!exg_read_is_portable(store, EXG_MEM_OPERANDS));
}

/* A table may name any opcode and give no operands. */
static void every_opcode_can_be_made_up(void)
{
	struct exg_model *model = open_model("znver4");
	struct exg_row *row = exg_row_new();

	for (unsigned opcode = 0; opcode < exg_opcode_count(); opcode++) {
		struct exg_opcode_info info;
		struct exg_inst inst;

		exg_opcode_describe(opcode, &info);
		CHECK(!exg_tested_inst(model->target, row, opcode, &inst));
		if (!info.pseudo && exg_model_class(model, info.sched_class)->raw.variant)
			check_at(exg_model_class_of(model, &inst)->modelled, __FILE__, __LINE__,
			         info.name);
	}
	exg_row_free(row);
	exg_model_close(model);
}

static void tolerance_is_relative(void)
{
	const struct exg_tolerance usual = {0};

	CHECK(!exg_values_agree(&usual, EXG_INVERSE_THROUGHPUT, 0.25, 0.33, 0.01));
	CHECK(!exg_values_agree(&usual, EXG_INVERSE_THROUGHPUT, 0.2, 0.25, 0));
	CHECK(!exg_values_agree(&usual, EXG_LATENCY, 11, 12, 0.1));
	CHECK(exg_values_agree(&usual, EXG_LATENCY, 100, 102, 0));
}

int main(void)
{
	RUN(demands_explain_every_class);
	RUN(keys_name_the_right_units);
	RUN(a_read_after_an_immediate_is_not_portable);
	RUN(every_opcode_can_be_made_up);
	RUN(tolerance_is_relative);
	return finish();
}
