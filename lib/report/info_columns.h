/* info_columns.h: the columns of exg-info, the same in every format. */
#ifndef EXG_REPORT_INFO_COLUMNS_H
#define EXG_REPORT_INFO_COLUMNS_H

#include "report/info.h"

/* One instruction, with all that is known of it. */
struct exg_info_line {
	const struct exg_model *model;
	const struct exg_source_instruction *instruction;
	const struct exg_class *class;
	struct exg_opcode_info opcode;
	struct exg_measured measured;
};

enum exg_info_kind { EXG_INFO_COUNT, EXG_INFO_REAL, EXG_INFO_FLAG, EXG_INFO_TEXT };

struct exg_info_cell {
	double number; /* NAN for none; 0 or 1 for a flag */
	const char *text;
	bool upper, disagrees; /* of a measured value */
};

struct exg_info_column {
	const char *name;     /* in TSV */
	const char *json_key; /* llvm-mca's, where it has one */
	const char *title;    /* in the table's legend; NULL for a column that the table lacks */
	unsigned group;       /* 0 for always */
	enum exg_info_kind kind;
	int width; /* in the table */
};

extern const struct exg_info_column exg_info_columns[];
extern const size_t exg_info_column_count;

/* The text may lie in scratch, which is overwritten. */
struct exg_info_cell exg_info_cell(const struct exg_info_line *line, size_t column,
                                   struct exg_buffer *scratch);

#endif
