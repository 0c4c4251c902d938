/* tablegen.h: the records that LLVM's TableGen parser resolves, as plain C. */
#ifndef EXG_LLVM_TABLEGEN_H
#define EXG_LLVM_TABLEGEN_H

#include "base/base.h"

__BEGIN_DECLS

struct exg_td;
/* A record, list, dag, string or number. It and its text live as long as the exg_td, and two that
 * are the same record compare equal. Every function below takes NULL for a missing value. */
struct exg_td_value;

/* Parses text as the file at path. NULL on failure, after LLVM has printed why to stderr. */
struct exg_td *exg_td_parse(const char *path, const char *text, const char *const *include_dirs,
                            size_t dir_count);
void exg_td_free(struct exg_td *td); /* accepts NULL */

/* The list of all records that derive from the class. */
const struct exg_td_value *exg_td_records(struct exg_td *td, const char *class_name);
bool exg_td_defines(struct exg_td *td, const char *name);

bool exg_td_is(const struct exg_td_value *record, const char *class_name);
/* NULL for a field that is missing or unset. */
const struct exg_td_value *exg_td_field(const struct exg_td_value *record, const char *name);
/* A string, the name of a record, or that of a dag's operator; else "". */
const char *exg_td_text(const struct exg_td_value *value);
int64_t exg_td_number(const struct exg_td_value *value); /* of an int or a bit; else 0 */
/* A list's items, or a dag's arguments. Past the last there is NULL. */
size_t exg_td_count(const struct exg_td_value *value);
const struct exg_td_value *exg_td_item(const struct exg_td_value *value, size_t index);

struct exg_td_location {
	const char *path, *text; /* of the whole file; NULL when unknown */
	size_t offset;           /* inside the def, or the outermost defm, that made the record */
};

struct exg_td_location exg_td_locate(struct exg_td *td, const struct exg_td_value *record);

__END_DECLS

#endif
