/* What exg-run makes of a row's cells, and the harness, in this process. */
#include "calibrate/calibrate.h"
#include "check.h"
#include "cpu/cpu.h"
#include "exec/host.h"
#include "exec/loop.h"
#include "job/job.h"
#include "llvm/host.h"

static struct exg_error error;
static struct exg_cores cores;
static struct exg_job job;
static struct exg_host host;

/* Takes pairs of a column's name and its cell, then NULL. */
static bool parse(const char *const *cells)
{
	static struct exg_buffer packed;
	struct exg_row *row = exg_row_new();

	exg_row_set(row, EXG_COL_MODE, "latency");
	exg_row_set(row, EXG_COL_HEX, "90");
	for (; *cells; cells += 2)
		exg_row_set(row, exg_column_named(cells[0]), cells[1]);
	exg_buffer_clear(&packed);
	exg_job_pack(row, &packed);
	exg_job_unpack(row, packed.data, packed.length);
	bool read = exg_job_read(&job, row, &error);

	exg_row_free(row);
	return read;
}

#define PARSE(...) parse((const char *const[]){__VA_ARGS__, NULL})

static void values_are_extended_or_repeated(void)
{
	CHECK(PARSE("regs", "r9=1234 v17=3f800000* st1=3fff8000000000000000"));
	CHECK(memcmp(job.setup.values[9], "\x34\x12\0\0\0\0\0\0", 8) == 0);
	CHECK(memcmp(job.setup.values[EXG_SLOT_VECTOR + 17] + 60, "\0\0\x80\x3f", 4) == 0);
	CHECK(memcmp(job.setup.values[EXG_SLOT_X87 + 1] + 7, "\x80\xff\x3f", 3) == 0);
	CHECK(job.setup.given[9] && !job.setup.given[8]);
	CHECK(!PARSE("regs", "rax=10000000000000000") && !PARSE("regs", "v32=0"));
}

static void damaged_cells_are_read_or_refused_by_name(void)
{
	static const char *const cells[][2] = {
		{"regs", "rax=1 v3=3f80* k1=ff mxcsr=1f80"},
		{"memory", "10000000:64:0102 20:1:ff"},
		{"helpers", "unit:2:1:4839c8 chain:1:3:90"},
		{"fixups", "0:1:abs:10"},
		{"uses", "rax r15 flags ymm"},
		{"counter", "rax:-16:r9:4"},
	};
	uint64_t seed = 3;

	for (int trial = 0; trial < 20000; trial++) {
		const char *const *cell = cells[random_below(&seed, EXG_COUNT(cells))];
		char text[64];

		snprintf(text, sizeof text, "%s", cell[1]);
		for (int i = 0; i < 2; i++)
			text[random_below(&seed, strlen(cell[1]))] =
				"019fvr:=* -"[random_below(&seed, 12)];
		CHECK(PARSE(cell[0], text) || strncmp(error.text, cell[0], strlen(cell[0])) == 0);
	}
}

static void every_copy_reaches_the_same_data(void)
{
	uint8_t copy[6];
	int32_t field;

	CHECK(PARSE("hex", "8b0500000000", "fixups", "2:4:rel:1ffffffc"));
	CHECK(exg_code_place(&job.body, copy, 0x30000000));
	memcpy(&field, copy + 2, sizeof field);
	CHECK(0x30000006 + field == 0x20000000);
	CHECK(!exg_code_place(&job.body, copy, 0x130000000));
}

static bool run_once(void)
{
	struct exg_plan plan = {.request = {.body = &job.body, .setup = &job.setup}};

	exg_space_reset(&job.setup, (struct exg_background){0});
	return exg_plan_run_part(&plan, job.body.bytes.length);
}

static bool scratch_holds(const char *bytes, size_t length)
{
	return memcmp((const void *)0x10000000, bytes, length) == 0;
}

static void a_pattern_keeps_its_phase_across_pages(void)
{
	/* movl 0x10001000, %eax; movl %eax, 0x10000000 */
	CHECK(PARSE("hex", "8b04250010001089042500000010", "memory",
	            "10000ffe:64:010203 10001002:1:ff"));
	CHECK(run_once() && scratch_holds("\x03\x01\xff\x03", 4));
}

static void upper_halves_are_loaded_only_for_code_that_uses_them(void)
{
	/* vextractf128 $1, %ymm3, 0x10000000 */
	static const char hex[] = "c4e37d191c250000001001";

	if (!exg_host_has_feature("avx")) {
		skip("this CPU lacks AVX");
		return;
	}
	CHECK(PARSE("hex", hex, "regs", "v3=0102*", "uses", "ymm"));
	CHECK(run_once() && scratch_holds("\x02\x01\x02\x01", 4));
	CHECK(PARSE("hex", hex, "regs", "v3=0102*", "uses", "xmm"));
	CHECK(run_once() && scratch_holds("\0\0\0\0", 4));
}

static void masks_and_the_widest_vectors_are_loaded(void)
{
	/* vextractf32x4 $3, %zmm3, 0x10000000; the same from %zmm19 to 0x10000002;
	 * kmovw %k2, 0x10000004 */
	static const char hex[] =
		"62f37d48191c25000000100362e37d48191c250200001003c5f891142504000010";

	if (!exg_host_has_feature("avx512f")) {
		skip("this CPU lacks AVX-512");
		return;
	}
	CHECK(PARSE("hex", hex, "regs", "v3=0102* v19=0304* k2=0506", "uses", "zmm mask"));
	CHECK(run_once() && scratch_holds("\x02\x01\x04\x03\x06\x05", 6));
}

static void mmx_and_x87_registers_are_loaded(void)
{
	/* movq %mm5, 0x10000000 */
	CHECK(PARSE("hex", "0f7f2c2500000010", "regs", "mm5=0708", "uses", "mmx"));
	CHECK(run_once() && scratch_holds("\x08\x07\0\0", 4));
	/* fxch; fistl 0x10000000 */
	CHECK(PARSE("hex", "d9c9db142500000010", "regs", "st1=4000c000000000000000", "uses",
	            "x87"));
	CHECK(run_once() && scratch_holds("\x03\0\0\0", 4));
}

static void the_processor_finds_a_cut_instruction(void)
{
	size_t offset;

	/* nop; addq %rbx, %rax; movl $1, %eax */
	CHECK(PARSE("hex", "904801d8b801000000"));
	for (size_t size = 1; size <= 9; size++)
		CHECK(exg_boundary_find(&job.body, size, &job.setup, (struct exg_defaults){0},
		                        &offset) &&
		      offset == (size == 9   ? 9
		                 : size >= 4 ? 4
		                             : 1));
}

static void the_closing_branch_stays_off_32_byte_boundaries(void)
{
	struct exg_failure failure;

	CHECK(PARSE("hex", "90", "uses", ""));
	for (uint64_t copies = 2; copies <= 64; copies++) {
		struct exg_loop loops[2] = {{.copies = 3 * copies}, {.copies = copies}};

		CHECK(exg_loops_write(loops, 2, &job.body, &job.setup, &failure));
		for (int i = 0; i < 2; i++) {
			uint64_t first = loops[i].top + loops[i].copies;

			CHECK(first / 32 == (first + exg_pieces_count[1].length) / 32);
		}
	}
}

static void a_counter_runs_the_body_as_its_own_loop(void)
{
	/* incq (%rdi); addq $4, %rax; cmpq %rsi, %rax; jne */
	const char *hex = "48ff074883c0044839f07500";
	struct exg_loop_request request = {.body = &job.body,
	                                   .setup = &job.setup,
	                                   .counter = &job.counter,
	                                   .least_cycles = 3000,
	                                   .ticks_per_cycle = 1,
	                                   .shape = EXG_USUAL_SHAPE};
	uint64_t count;

	CHECK(PARSE("hex", hex, "sizes", "3 4 3 2", "counter", "rax:4:rsi:0", "regs",
	            "rdi=10000000", "memory", "10000000:8:00", "uses", "rax rsi rdi flags"));
	CHECK(exg_plan_make(&host.plan, &request) && host.plan.request.counter);
	memcpy(&count, (const void *)0x10000000, sizeof count);
	CHECK(count > 1 && count == exg_plan_pair(&host.plan).passes[EXG_LONG]);
	/* A counter that miscounts is given up. */
	job.counter.offset = -8;
	CHECK(exg_plan_make(&host.plan, &request) && !host.plan.request.counter);
}

/* Nanoseconds of the task's clock stand in for a cycle counter. */
static double nanoseconds_of(struct exg_timer *timer, const char *hex)
{
	struct exg_loop_request request = {.body = &job.body, .setup = &job.setup};
	struct exg_timing timing = {.cycles = NAN};

	CHECK(PARSE("hex", hex, "uses", "rax rbx") && exg_timer_time(timer, request, &timing));
	return timing.cycles;
}

static void a_counter_can_be_the_source_of_cycles(void)
{
	struct exg_event event;
	struct exg_timer timer;
	int right = 0;
	struct exg_calibration calibration;
	struct exg_timer_settings settings = {
		{"host", .listed = exg_cpu_named(exg_host_cpu())->width}, .wait = 30};

	exg_calibration_start(&calibration, &timer, &host.machine, settings);
	exg_calibrate(&calibration);
	if (!exg_event_encode("task-clock", &event, &error) ||
	    !(host.cycles = exg_counters_open(&event, 1, false, &error))) {
		skip("perf events are refused here");
		return;
	}
	timer.least_passes = 20000;
	/* The frequency may change between any two timings, so most pairs must show it, not all. */
	for (int pair = 0; pair < 21; pair++)
		right +=
			fabs(nanoseconds_of(&timer, "480fafc0") / nanoseconds_of(&timer, "4801d8") -
		             3) < 0.75;
	CHECK(right > 10);
	exg_counters_close(host.cycles);
	host.cycles = NULL;
}

int main(void)
{
	if (!exg_cores_allowed(&cores, NULL, &error) || !exg_host_open(&host, &cores, 10, &error)) {
		printf("Bail out! %s\n", error.text);
		return 1;
	}
	RUN(values_are_extended_or_repeated);
	RUN(damaged_cells_are_read_or_refused_by_name);
	RUN(every_copy_reaches_the_same_data);
	RUN(a_pattern_keeps_its_phase_across_pages);
	RUN(upper_halves_are_loaded_only_for_code_that_uses_them);
	RUN(masks_and_the_widest_vectors_are_loaded);
	RUN(mmx_and_x87_registers_are_loaded);
	RUN(the_processor_finds_a_cut_instruction);
	RUN(the_closing_branch_stays_off_32_byte_boundaries);
	RUN(a_counter_runs_the_body_as_its_own_loop);
	RUN(a_counter_can_be_the_source_of_cycles);
	return finish();
}
