/* merge.c: one point from all the rows of an opcode, with an axis for each mode. */

#include "cluster/private.h"

/* Among an opcode's rows of one mode, only those of the highest priority count. */
static unsigned priority_of(const struct exg_row *row, enum exg_mode mode)
{
	bool exact = !exg_equal(exg_row_get(row, EXG_COL_BOUND), "upper");
	bool settled = !exg_equal(exg_row_get(row, EXG_COL_STATUS), "noisy");
	bool plain = !*exg_row_get(row, EXG_COL_VARIANT);

	if (mode == EXG_LATENCY)
		return exact ? 1u + settled : 0;
	return 1u + 4u * plain + 2u * exact + settled;
}

bool exg_merged_add(struct exg_merged *merged, const struct exg_row *row, double value,
                    struct exg_error *error)
{
	enum exg_mode mode;

	if (!exg_mode_parse(exg_row_get(row, EXG_COL_MODE), &mode, error))
		return exg_prefix(error, "--merge-modes needs each row's mode");

	unsigned priority = priority_of(row, mode);
	/* The longest path is the latency; whatever disturbs the other modes only adds to them. */
	bool better =
		mode == EXG_LATENCY ? value > merged->values[mode] : value < merged->values[mode];

	if (priority > merged->priorities[mode] ||
	    (priority == merged->priorities[mode] && better)) {
		merged->priorities[mode] = priority;
		merged->values[mode] = value;
	}
	return true;
}

unsigned exg_merged_coordinates(const struct exg_merged *merged,
                                struct exg_coordinates *coordinates)
{
	unsigned modes = 0;

	coordinates->count = 0;
	for (enum exg_mode mode = 0; mode < EXG_MODE_COUNT; mode++) {
		const char *name = exg_mode_name(mode);

		if (merged->priorities[mode] == 0)
			continue;
		modes |= 1u << mode;
		coordinates->items[coordinates->count++] =
			(struct exg_coordinate){name, strlen(name), merged->values[mode]};
	}
	return modes;
}
