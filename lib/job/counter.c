#include "job/columns.h"

void exg_counter_add(struct exg_buffer *cell, const struct exg_own_counter *counter)
{
	exg_slot_name(cell, counter->moving);
	exg_buffer_printf(cell, ":%" PRId64 ":", counter->step);
	if (counter->bound != EXG_NO_BOUND)
		exg_slot_name(cell, (unsigned)counter->bound);
	exg_buffer_printf(cell, ":%" PRId64, counter->offset);
}

static bool read_signed(struct exg_span digits, int64_t *number)
{
	bool negative = digits.length > 0 && digits.text[0] == '-';
	uint64_t size;

	if (!exg_span_number((struct exg_span){digits.text + negative, digits.length - negative},
	                     10, INT64_MAX, &size))
		return false;
	*number = negative ? -(int64_t)size : (int64_t)size;
	return true;
}

static bool read_fields(struct exg_own_counter *counter, struct exg_span rest)
{
	if (!exg_general_find(exg_span_field(&rest, ':'), &counter->moving) ||
	    !read_signed(exg_span_field(&rest, ':'), &counter->step) || counter->step == 0)
		return false;
	struct exg_span name = exg_span_field(&rest, ':');
	unsigned bound;

	if (name.length && (!exg_general_find(name, &bound) || bound == counter->moving))
		return false;
	counter->bound = name.length ? (int)bound : EXG_NO_BOUND;
	return read_signed(rest, &counter->offset);
}

bool exg_counter_read(struct exg_own_counter *counter, const char *cell, struct exg_error *error)
{
	*counter = (struct exg_own_counter){.bound = EXG_NO_BOUND};
	return !*cell || read_fields(counter, exg_span_of(cell)) ||
	       exg_cell_refuse(error, "counter", exg_span_of(cell), "MOVING:STEP:BOUND:OFFSET");
}
