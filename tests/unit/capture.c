/* The loop column, and the moving of instructions that exg-capture relies on. */
#include "check.h"

#include "capture/translator.h"
#include "exec/xsave_area.h"
#include "job/columns.h"

static void fill(uint8_t *bytes, size_t size, uint64_t *seed)
{
	for (size_t i = 0, length = random_below(seed, size + 1); i < length; i++)
		bytes[i] = random_below(seed, 256);
}

static bool read_cells(struct exg_recording *recording, const char *loop, const char *regs,
                       struct exg_error *error)
{
	struct exg_setup setup = {0};

	return exg_regs_read(&setup, regs, error) &&
	       exg_recording_read(recording, loop, &setup, error);
}

static void a_recording_reads_back_as_written(void)
{
	struct exg_recording read = {0};
	struct exg_error error;

	for (uint64_t round = 1, seed = 1; round <= 30; round++) {
		struct exg_recording written = {
			.iterations = round, .checksum = ~seed, .forget = round % 2};
		struct exg_buffer loop = {0}, regs = {0};

		fill((uint8_t *)&written.state, sizeof written.state, &seed);
		written.state.rip = 0x555555555000 + round;
		for (uint64_t i = 0; i <= round % 4; i++) {
			struct exg_recorded_page *page = EXG_PUSH(&written.pages);

			page->address = (round + i) << 32;
			fill(page->bytes, sizeof page->bytes, &seed);
		}
		exg_recording_write(&written, &loop, &regs);
		if (CHECK(read_cells(&read, loop.data, regs.data, &error))) {
			CHECK(memcmp(&read.state, &written.state, sizeof read.state) == 0);
			CHECK(read.iterations == round && read.checksum == written.checksum);
			CHECK(read.forget == written.forget &&
			      read.pages.count == written.pages.count);
			CHECK(memcmp(read.pages.items, written.pages.items,
			             read.pages.count * sizeof *read.pages.items) == 0);
		}
		exg_recording_free(&written);
		exg_buffer_free(&loop);
		exg_buffer_free(&regs);
	}
	CHECK(read_cells(&read, "", "", &error) && read.iterations == 0);
	exg_recording_free(&read);
}

static void a_damaged_cell_is_refused(void)
{
#define START "start=1000 iterations=5 "
	static const char *const cells[] = {
		START,                    /* no pages */
		"start=1000 1000=90",     /* no iterations */
		START "1fff=9090",        /* across the end of a page */
		START "2000=90 1000=90",  /* out of order */
		START "1000=9",           /* half a byte */
		START "0=90",             /* the null page */
		START "1e7600000000=90",  /* the stub's own */
		START "800000000000=90",  /* the kernel's */
		START "1000=90 colour=1", /* no such entry */
	};
	struct exg_recording recording = {0};
	struct exg_buffer large = {0};
	struct exg_error error;

	CHECK(read_cells(&recording, START "1000=90", "rflags=2", &error));
	CHECK(!read_cells(&recording, START "1000=90", "", &error));
	for (size_t i = 0; i < EXG_COUNT(cells); i++)
		CHECK(!read_cells(&recording, cells[i], "rflags=2", &error) &&
		      strstr(error.text, "loop: "));
	exg_buffer_puts(&large, START);
	for (unsigned page = 1; page <= EXG_MOST_RECORDED_PAGES + 1; page++)
		exg_buffer_printf(&large, " %x000=", page);
	CHECK(!read_cells(&recording, large.data, "rflags=2", &error));
	CHECK_TEXT(error.text, "loop: more than 7 MiB of pages");
	exg_buffer_free(&large);
	exg_recording_free(&recording);
}

static void only_groups_that_hold_something_are_in_use(void)
{
	enum { IN_USE_AT = 512, XMM = 1 };
	struct exg_thread_state state = {0}, again;
	uint8_t area[EXG_XSAVE_AREA_BYTES];

	if (!exg_xsave_components()) {
		skip("this CPU lacks XSAVE");
		return;
	}
	state.groups[exg_register_groups[XMM].at] = 7;
	exg_xsave_area_write(&state, area);
	CHECK(area[IN_USE_AT] == 1 << XMM && area[160] == 7);
	exg_xsave_area_read(&again, area);
	CHECK(memcmp(state.groups, again.groups, sizeof state.groups) == 0);
}

static void locate(struct exg_instruction *instruction, struct exg_target *target, const char *hex)
{
	struct exg_buffer bytes = {0};

	exg_buffer_add_from_hex(&bytes, hex, strlen(hex));
	exg_instruction_decode(instruction, target, (uint8_t *)bytes.data, bytes.length, 0x1000);
	exg_buffer_free(&bytes);
}

static void control_flow_is_told_apart(void)
{
	static const struct {
		const char *hex;
		enum exg_control control;
		uint64_t target;
	} cases[] = {
		{"75fe", EXG_MAY_BRANCH, 0x1000},
		{"0f8410000000", EXG_MAY_BRANCH, 0x1016},
		{"67e305", EXG_MAY_BRANCH, 0x1008},
		{"f2e900010000", EXG_JUMPS, 0x1106},
		{"3effe0", EXG_JUMPS, 0},
		{"67e8faffffff", EXG_CALLS, 0x1000},
		{"666648e800000000", EXG_CALLS, 0x1008},
		{"41ff5308", EXG_CALLS, 0},
		{"f3c3", EXG_RETURNS, 0},
		{"0f05", EXG_CALLS_SYSTEM, 0},
		{"0f31", EXG_READS_CLOCK, 0},
		{"0fc7f0", EXG_UNREPEATABLE, 0},
		{"f0ff00", EXG_GOES_ON, 0},
		{"f30f1efa", EXG_GOES_ON, 0},
	};
	struct exg_error error;
	struct exg_target *target = exg_target_open("skylake", NULL, &error);
	struct exg_instruction instruction;

	for (size_t i = 0; i < EXG_COUNT(cases); i++) {
		locate(&instruction, target, cases[i].hex);
		check_at(exg_control_of(&instruction) == cases[i].control &&
		                 exg_branch_target(&instruction) == cases[i].target &&
		                 instruction.size == strlen(cases[i].hex) / 2,
		         __FILE__, __LINE__, cases[i].hex);
	}
	exg_target_close(target);
}

/* The moved instruction stands between a spill and a load of its old end, and a reload. */
static void a_moved_instruction_gets_a_spare_base_for_rip(void)
{
	static const char *const cases[][2] = {
		{"8b0510000000", "8b8610000000"},                 /* mov 16(%rsi), %eax */
		{"8b3510000000", "8bb710000000"},                 /* mov 16(%rdi), %esi */
		{"f083051000000005", "f083861000000005"},         /* lock addl $5, 16(%rsi) */
		{"62f17c48580510000000", "62f17c48588610000000"}, /* vaddps 16(%rsi), ... */
	};
	enum { BEFORE = 7 + 10, AFTER = 7 };
	struct exg_error error;
	struct exg_emitter emitter = {.target = exg_target_open("skylake-avx512", NULL, &error)};
	struct exg_instruction instruction;

	for (size_t i = 0; i < EXG_COUNT(cases); i++) {
		struct exg_buffer hex = {0};

		locate(&instruction, emitter.target, cases[i][0]);
		if (CHECK(exg_emit_moved(&emitter, &instruction) &&
		          emitter.bytes.length > BEFORE + AFTER)) {
			exg_buffer_put_hex(&hex, emitter.bytes.data + BEFORE,
			                   emitter.bytes.length - BEFORE - AFTER);
			CHECK_TEXT(hex.data, cases[i][1]);
			CHECK(memcmp(emitter.bytes.data + BEFORE - 8,
			             &(uint64_t){exg_instruction_end(&instruction)}, 8) == 0);
		}
		exg_buffer_free(&hex);
		exg_buffer_free(&emitter.bytes);
	}
	exg_target_close(emitter.target);
}

int main(void)
{
	RUN(a_recording_reads_back_as_written);
	RUN(a_damaged_cell_is_refused);
	RUN(only_groups_that_hold_something_are_in_use);
	RUN(control_flow_is_told_apart);
	RUN(a_moved_instruction_gets_a_spare_base_for_rip);
	return finish();
}
