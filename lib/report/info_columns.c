#include "report/info_columns.h"

#include <math.h>

#include "base/text.h"

enum {
	UOPS,
	LATENCY,
	THROUGHPUT,
	MAY_LOAD,
	MAY_STORE,
	SIDE_EFFECTS,
	BYPASS_LATENCY,
	RESOURCES,
	OPCODE,
	CLASS,
	LOAD_BARRIER,
	STORE_BARRIER,
	MEASURED_UOPS,
	MEASURED_LATENCY,
	MEASURED_THROUGHPUT,
	UOPS_VERDICT,
	LATENCY_VERDICT,
	THROUGHPUT_VERDICT,
	DISAGREEMENTS,
	SIZE,
	BYTES,
	COMMENT,
};

/* clang-format off */
const struct exg_info_column exg_info_columns[] = {
	[UOPS] = {"uops", "NumMicroOpcodes", "#uOps", 0, EXG_INFO_COUNT, 7},
	[LATENCY] = {"latency", "Latency", "Latency", 0, EXG_INFO_COUNT, 7},
	[THROUGHPUT] = {"rthroughput", "RThroughput", "RThroughput", 0, EXG_INFO_REAL, 7},
	[MAY_LOAD] = {"may_load", "mayLoad", "MayLoad", 0, EXG_INFO_FLAG, 7},
	[MAY_STORE] = {"may_store", "mayStore", "MayStore", 0, EXG_INFO_FLAG, 7},
	[SIDE_EFFECTS] = {"side_effects", "hasUnmodeledSideEffects", "HasSideEffects (U)",
		0, EXG_INFO_FLAG, 7},
	[BYPASS_LATENCY] = {"bypass_latency", "BypassLatency", "Bypass Latency",
		EXG_INFO_FULL, EXG_INFO_COUNT, 7},
	[RESOURCES] = {"resources", "Resources", "Resources (name, name[cycles] or name[from,to])",
		EXG_INFO_FULL, EXG_INFO_TEXT, 43},
	[OPCODE] = {"opcode", "Opcode", "LLVM Opcode Name", EXG_INFO_FULL, EXG_INFO_TEXT, 27},
	[CLASS] = {"sched_class", "SchedClass", NULL, EXG_INFO_FULL, EXG_INFO_TEXT, 0},
	[LOAD_BARRIER] = {"load_barrier", "LoadBarrier", "LoadBarrier",
		EXG_INFO_BARRIERS, EXG_INFO_FLAG, 7},
	[STORE_BARRIER] = {"store_barrier", "StoreBarrier", "StoreBarrier",
		EXG_INFO_BARRIERS, EXG_INFO_FLAG, 7},
	[MEASURED_UOPS] = {"measured_uops", "MeasuredMicroOpcodes",
		"Measured #uOps (! marks a disagreement)", EXG_INFO_MEASURED, EXG_INFO_REAL, 9},
	[MEASURED_LATENCY] = {"measured_latency", "MeasuredLatency",
		"Measured Latency, of the slowest operands", EXG_INFO_MEASURED, EXG_INFO_REAL, 9},
	[MEASURED_THROUGHPUT] = {"measured_rthroughput", "MeasuredRThroughput",
		"Measured RThroughput", EXG_INFO_MEASURED, EXG_INFO_REAL, 9},
	[UOPS_VERDICT] = {"uops_verdict", "MicroOpcodesVerdict", NULL,
		EXG_INFO_MEASURED, EXG_INFO_TEXT, 0},
	[LATENCY_VERDICT] = {"latency_verdict", "LatencyVerdict", NULL,
		EXG_INFO_MEASURED, EXG_INFO_TEXT, 0},
	[THROUGHPUT_VERDICT] = {"rthroughput_verdict", "RThroughputVerdict", NULL,
		EXG_INFO_MEASURED, EXG_INFO_TEXT, 0},
	[DISAGREEMENTS] = {"disagreements", "Disagreements", NULL,
		EXG_INFO_MEASURED, EXG_INFO_TEXT, 0},
	[SIZE] = {"size", "EncodingSize", "Encoding Size", EXG_INFO_ENCODING, EXG_INFO_COUNT, 7},
	[BYTES] = {"hex", "Encoding", NULL, EXG_INFO_ENCODING, EXG_INFO_TEXT, 0},
	[COMMENT] = {"comment", "Comment", NULL, EXG_INFO_FULL, EXG_INFO_TEXT, 0},
};
/* clang-format on */

const size_t exg_info_column_count = EXG_COUNT(exg_info_columns);

static struct exg_info_cell number(double value)
{
	return (struct exg_info_cell){.number = value, .text = ""};
}

static struct exg_info_cell text(const char *value)
{
	return (struct exg_info_cell){.number = NAN, .text = value};
}

static struct exg_info_cell resources(const struct exg_info_line *line, struct exg_buffer *out)
{
	for (unsigned i = 0; i < line->class->raw.use_count; i++) {
		const struct exg_sched_use *use = &line->class->raw.uses[i];

		if (!use->release)
			continue;
		exg_buffer_separate(out, ",");
		exg_buffer_puts(out, line->model->resources[use->resource].raw.name);
		if (use->acquire)
			exg_buffer_printf(out, "[%u,%u]", use->acquire, use->release);
		else if (use->release > 1)
			exg_buffer_printf(out, "[%u]", use->release);
	}
	return text(exg_buffer_text(out));
}

static struct exg_info_cell barrier(const struct exg_info_line *line, const char *fence)
{
	return number(exg_equal(line->opcode.name, fence) ||
	              exg_equal(line->opcode.name, "MFENCE"));
}

static struct exg_info_cell measured_cell(const struct exg_info_line *line, size_t column)
{
	static const enum exg_mode modes[] = {EXG_UOPS, EXG_LATENCY, EXG_INVERSE_THROUGHPUT};
	const enum exg_mode mode = modes[(column - MEASURED_UOPS) % EXG_COUNT(modes)];
	const struct exg_judged *row = line->measured.slowest[mode];
	const enum exg_verdict verdict = line->measured.verdicts[mode];

	if (!row)
		return text("");
	if (column >= UOPS_VERDICT)
		return text(exg_verdict_name(verdict, false));
	return (struct exg_info_cell){row->sample.value, "", row->sample.upper,
	                              exg_disagrees(verdict)};
}

struct exg_info_cell exg_info_cell(const struct exg_info_line *line, size_t column,
                                   struct exg_buffer *scratch)
{
	const struct exg_class *class = line->class;

	exg_buffer_clear(scratch);
	switch (column) {
	case UOPS:
		return number(class->modelled ? (double)class->raw.uops : NAN);
	case LATENCY:
		return number(class->modelled ? (double)exg_info_latency(class) : NAN);
	case THROUGHPUT:
		return number(class->modelled ? class->throughput : NAN);
	case MAY_LOAD:
		return number(line->opcode.may_load);
	case MAY_STORE:
		return number(line->opcode.may_store);
	case SIDE_EFFECTS:
		return (struct exg_info_cell){.number = line->opcode.side_effects, .text = "U"};
	case BYPASS_LATENCY:
		return number(class->modelled ? (double)exg_bypass_latency(class) : NAN);
	case RESOURCES:
		return resources(line, scratch);
	case OPCODE:
		return text(line->opcode.name);
	case CLASS:
		return text(class->name);
	case LOAD_BARRIER:
		return barrier(line, "LFENCE");
	case STORE_BARRIER:
		return barrier(line, "SFENCE");
	case DISAGREEMENTS:
		return text(exg_buffer_text(&line->measured.disagreements));
	case SIZE:
		return number((double)line->instruction->size);
	case BYTES:
		exg_buffer_put_hex(scratch, line->instruction->bytes, line->instruction->size);
		return text(exg_buffer_text(scratch));
	case COMMENT:
		return text(line->instruction->comment);
	default:
		return measured_cell(line, column);
	}
}
