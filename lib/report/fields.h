/* fields.h: the columns of a report's rows, the same in every format. */
#ifndef EXG_REPORT_FIELDS_H
#define EXG_REPORT_FIELDS_H

#include "report/report.h"
#include "view/view.h"

/* The user's own columns follow these. */
enum exg_field {
	EXG_FIELD_CLUSTER,
	EXG_FIELD_OPCODE,
	EXG_FIELD_CONFIG,
	EXG_FIELD_CLASS,
	EXG_FIELD_MODE,
	EXG_FIELD_VALUE,
	EXG_FIELD_SPREAD,
	EXG_FIELD_EXPECTED,
	EXG_FIELD_VERDICT,
	EXG_FIELD_NAME,
	EXG_FIELD_STATUS,
	EXG_FIELD_BOUND,
	EXG_FIELD_METHOD,
	EXG_FIELD_CPU,
	EXG_FIELD_REASON,
	EXG_FIELD_NOTE,
	EXG_FIELD_DEVIATION,
	EXG_FIELD_PORTS,
	EXG_FIELD_MODEL_PORTS,
	EXG_FIELD_SRC,
	EXG_FIELD_DST,
	EXG_FIELD_VARIANT,
	EXG_FIELD_UNSTABLE,
	EXG_FIELD_MODEL_CPU,
	EXG_FIELD_BASELINE,
	EXG_FIELD_WHY,
	EXG_FIELD_FUNCTION,
	EXG_FIELD_SOURCE,
	EXG_FIELD_SHARE,
	EXG_FIELD_WEIGHT,
	EXG_FIELD_STRIDE,
	EXG_FIELD_CYCLES_PER_BYTE,
	EXG_FIELD_FLOOR,
	EXG_FIELD_RANGE,
	EXG_FIELD_CORE,
	EXG_FIELD_CODE,
	EXG_FIELD_COUNT,
};

size_t exg_field_count(const struct exg_report *report);
const char *exg_field_name(const struct exg_report *report, size_t field);
bool exg_field_is_number(size_t field);
/* The text may lie in scratch, which is overwritten. */
const char *exg_field_text(const struct exg_report *report, const struct exg_judged *row,
                           size_t field, int decimals, struct exg_buffer *scratch);
/* Whether a column of the input is the user's own, such as an event's count. */
bool exg_is_users_column(exg_column column);

#endif
