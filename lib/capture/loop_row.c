#include "capture/loop_row.h"

#include <inttypes.h>
#include <string.h>

#include "isa/names.h"

/* The long ones come last, so that a person can cut them off. */
static const char *const columns[] = {
	"opcode",    "name",      "function",    "source",       "share",   "mode",   "status",
	"reason",    "note",      "bound",       "stride",       "typical", "flips",  "forwards",
	"denormals", "splits",    "sched_class", "opcode_index", "form",    "count",  "asm",
	"hex",       "insts",     "sizes",       "addresses",    "detour",  "blocks", "meetings",
	"needs",     "needed_by", "regs",        "loop",
};

static void set_and_clear(struct exg_row *row, exg_column column, struct exg_buffer *text)
{
	exg_row_set(row, column, exg_buffer_text(text));
	exg_buffer_free(text);
}

/* A near branch's target is given as the distance from the head, which the name has the address of.
 */
static void print(struct exg_target *target, const struct exg_located *located, uint64_t head,
                  struct exg_buffer *text)
{
	enum { NEAR = 1 << 20 };
	const size_t start = text->length;
	const int64_t distance = (int64_t)(located->target - head);

	if (located->bytes[0] == 0xf0)
		exg_buffer_puts(text, "lock ");
	exg_inst_print(target, &located->inst, text);
	if (!located->target)
		return;
	exg_buffer_truncate(text, (size_t)(strrchr(text->data + start, ' ') - text->data));
	if (distance < -NEAR || distance > NEAR)
		exg_buffer_printf(text, " 0x%" PRIx64, located->target);
	else if (distance)
		exg_buffer_printf(text, " head%+" PRId64, distance);
	else
		exg_buffer_puts(text, " head");
}

static void describe_path(struct exg_row *row, struct exg_target *target,
                          const struct exg_snapshot *snapshot)
{
	const struct exg_located *path = snapshot->iteration.path.items;
	const unsigned sched_class = exg_sched_class_resolve(target, &path[0].inst);
	struct exg_buffer text = {0}, hex = {0}, insts = {0}, sizes = {0}, addresses = {0};
	bool touches_memory = false;

	for (size_t i = 0; i < snapshot->iteration.path.count; i++) {
		struct exg_opcode_info info;

		exg_opcode_describe(path[i].inst.opcode, &info);
		touches_memory |= info.may_load || info.may_store || info.call;
		exg_buffer_separate(&text, "; ");
		print(target, &path[i], snapshot->head, &text);
		exg_buffer_put_hex(&hex, path[i].bytes, path[i].size);
		exg_buffer_separate(&insts, "; ");
		exg_exact_write(&path[i].inst, &insts);
		exg_buffer_printf(&sizes, i ? " %u" : "%u", path[i].size);
		exg_buffer_printf(&addresses, i ? " %" PRIx64 : "%" PRIx64, path[i].address);
	}
	set_and_clear(row, EXG_COL_ASM, &text);
	set_and_clear(row, EXG_COL_HEX, &hex);
	set_and_clear(row, EXG_COL_INSTS, &insts);
	set_and_clear(row, EXG_COL_SIZES, &sizes);
	set_and_clear(row, exg_column_named("addresses"), &addresses);
	if (sched_class)
		exg_sched_class_name(target, sched_class, &text);
	set_and_clear(row, EXG_COL_SCHED_CLASS, &text);
	exg_row_set(row, EXG_COL_OPCODE, exg_opcode_name(path[0].inst.opcode));
	exg_row_setf(row, EXG_COL_OPCODE_INDEX, "%u", path[0].inst.opcode);
	exg_row_set(row, EXG_COL_FORM, touches_memory ? "mem" : "reg");
	exg_row_set(row, EXG_COL_COUNT, "1");
}

static void describe_behaviour(struct exg_row *row, const struct exg_snapshot *snapshot)
{
	const struct exg_access_pattern *accesses = &snapshot->accesses;
	struct exg_buffer forwards = {0};

	exg_row_setf(row, exg_column_named("typical"), "%.2f", snapshot->iteration.typical);

	exg_row_setf(row, exg_column_named("flips"), "%.3f",
	             (double)snapshot->iteration.flips / (double)snapshot->recording.iterations);
	if (snapshot->iteration.detour.length)
		exg_row_setf(row, exg_column_named("detour"), "%s:%.4g",
		             snapshot->iteration.detour.data, snapshot->iteration.detour_share);
	exg_row_set(row, exg_column_named("blocks"), exg_buffer_text(&snapshot->blocks));
	exg_row_set(row, exg_column_named("meetings"), exg_buffer_text(&accesses->meetings));
	exg_row_set(row, exg_column_named("denormals"), exg_buffer_text(&accesses->denormals));
	exg_row_set(row, exg_column_named("splits"), exg_buffer_text(&accesses->splits));
	if (accesses->stride)
		exg_row_setf(row, EXG_COL_STRIDE, "%" PRIu64, accesses->stride);
	for (size_t i = 0; i < accesses->forwards.count; i++) {
		const struct exg_forward *forward = &accesses->forwards.items[i];

		exg_buffer_separate(&forwards, " ");
		exg_buffer_printf(&forwards, "%zu:%zu:%zu:%.2f", forward->store, forward->load,
		                  forward->distance, forward->share);
	}
	set_and_clear(row, exg_column_named("forwards"), &forwards);
}

void exg_loop_row_fill(struct exg_row *row, struct exg_target *target,
                       const struct exg_hot_loop *loop)
{
	const struct exg_snapshot *snapshot = &loop->snapshot;
	struct exg_buffer recording = {0}, regs = {0};

	exg_row_reset(row, (struct exg_origin){0});
	for (size_t i = 0; i < EXG_COUNT(columns); i++)
		exg_row_append(row, exg_column_named(columns[i]), "", 0);
	exg_row_set(row, EXG_COL_NAME, exg_buffer_text(&loop->place.name));
	exg_row_set(row, EXG_COL_FUNCTION, exg_buffer_text(&loop->place.function));
	exg_row_set(row, EXG_COL_SOURCE, exg_buffer_text(&loop->place.source));
	exg_row_setf(row, EXG_COL_SHARE, "%.3f", loop->share);
	if (snapshot->quality <= EXG_SNAPSHOT_REFUSED) {
		exg_row_set(row, EXG_COL_STATUS, "skipped");
		exg_row_set(row, EXG_COL_REASON, snapshot->reason.text);
		return;
	}
	exg_row_set(row, EXG_COL_STATUS, "ok");
	exg_row_set(row, EXG_COL_NOTE, exg_buffer_text(&snapshot->note));
	exg_row_set(row, EXG_COL_BOUND, snapshot->quality == EXG_SNAPSHOT_UPPER ? "upper" : "");
	exg_row_set(row, EXG_COL_NEEDS, exg_buffer_text(&snapshot->needs));
	exg_row_set(row, EXG_COL_NEEDED_BY, exg_buffer_text(&snapshot->needed_by));
	describe_path(row, target, snapshot);
	describe_behaviour(row, snapshot);
	exg_recording_write(&snapshot->recording, &recording, &regs);
	set_and_clear(row, EXG_COL_REGS, &regs);
	set_and_clear(row, EXG_COL_LOOP, &recording);
}
