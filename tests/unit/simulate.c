/* LLVM's simulator on stock and changed costs. */

#include "check.h"
#include "model/model.h"

static const char *simulate(struct exg_model *model, const char *hex, double *cycles)
{
	struct exg_row *row = exg_row_new();
	struct exg_body body = {0};
	const char *refusal;

	exg_row_set(row, EXG_COL_HEX, hex);
	CHECK(exg_body_read(&body, model->target, row));
	refusal = exg_simulate_pass(model, &body, cycles);
	free(body.items);
	exg_row_free(row);
	return refusal;
}

static void check_pass(const char *cpu, const char *hex, double want)
{
	struct exg_error error;
	struct exg_model *model = exg_model_open(cpu, &error);
	double cycles = 0;

	CHECK(!simulate(model, hex, &cycles));
	CHECK_NEAR(cycles, want, 1e-9);
	exg_model_close(model);
}

static void chains_ports_and_idioms_set_the_pace(void)
{
	check_pass("skylake", "480fafc0", 3);         /* imul %rax, %rax */
	check_pass("skylake", "486bc305486bd305", 2); /* two imul $5, %rbx: both need port 1 */
	check_pass("skylake", "480fafc031c0", 1);     /* imul, then xor %eax, %eax */
	check_pass("skylake", "c5f859c0480fafc0", 4); /* vmulps beside imul */
	check_pass("skylake", "480307", 1);           /* add (%rdi), %rax reads rax late */
	check_pass("atom", "4801c0", 1);              /* an in-order pipeline */
}

static void changed_costs_are_what_runs(void)
{
	struct exg_error error;
	struct exg_model *model = exg_model_open("skylake", &error);
	struct exg_opcode_info imul;
	unsigned opcode;
	double cycles = 0;

	CHECK(exg_opcode_find("IMUL64rr", &opcode));
	exg_opcode_describe(opcode, &imul);
	exg_model_class(model, imul.sched_class)->raw.writes[0].cycles = 7;
	CHECK(!simulate(model, "480fafc0", &cycles));
	CHECK_NEAR(cycles, 7, 1e-9);
	exg_model_close(model);
}

static void calls_and_missing_models_are_refused(void)
{
	struct exg_error error;
	struct exg_model *skylake = exg_model_open("skylake", &error);
	struct exg_model *k8 = exg_model_open("k8", &error);
	double cycles;

	CHECK(simulate(skylake, "ffd0", &cycles));
	CHECK(simulate(k8, "480fafc0", &cycles));
	exg_model_close(skylake);
	exg_model_close(k8);
}

int main(void)
{
	RUN(chains_ports_and_idioms_set_the_pace);
	RUN(changed_costs_are_what_runs);
	RUN(calls_and_missing_models_are_refused);
	return finish();
}
