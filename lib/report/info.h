/* info.h: the model's view of each instruction of a snippet, as exg-info shows it. */
#ifndef EXG_REPORT_INFO_H
#define EXG_REPORT_INFO_H

#include "asm/assemble.h"
#include "report/info_measured.h"
#include "report/json_writer.h"

enum exg_info_format { EXG_INFO_TABLE, EXG_INFO_TSV, EXG_INFO_JSON };

/* The optional groups of columns. */
enum { EXG_INFO_FULL = 1, EXG_INFO_BARRIERS = 2, EXG_INFO_ENCODING = 4, EXG_INFO_MEASURED = 8 };

/* The caller sets the members before `snippets`; the rest start as zero. */
struct exg_info {
	FILE *out;
	enum exg_info_format format;
	unsigned groups;
	bool colour;
	struct exg_model *model;
	const struct exg_measured_table *measured; /* for EXG_INFO_MEASURED */

	size_t snippets; /* written so far */
	struct exg_table_writer *writer;
	struct exg_json json;
};

/* An instruction whose class has no model gets empty cells. */
void exg_info_write(struct exg_info *info, const struct exg_snippet *snippet);
void exg_info_finish(struct exg_info *info);

#endif
