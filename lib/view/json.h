/* json.h: answers that are more than a table, built with Jansson.
 *
 *	exg_json_write(stdout, json_pack("{so so s[o]}", "name", exg_json_string(name),
 *	                                 "cycles", exg_json_real(cycles, 4), "parts", part));
 *
 *	{
 *	  "name": "find",
 *	  "cycles": 212.0,
 *	  "parts": [
 *	    {"cause": "cache-misses", "cycles": 171.0}
 *	  ]
 *	}
 */
#ifndef EXG_VIEW_JSON_H
#define EXG_VIEW_JSON_H

#include <jansson.h>

#include "view/view.h"

/* Any bytes: those that are not UTF-8 become U+FFFD. NULL gives "". */
json_t *exg_json_string(const char *text);
/* Rounded to that many decimals, and an integer with none; null for NAN. */
json_t *exg_json_real(double number, int decimals);

/* Ends a full row of a view for JSON without writing it, and gives it as an item for a list.
 * Only the writers below can read it. */
json_t *exg_json_take_row(struct exg_view *view);

/* Writes a whole document, and releases it. What holds only scalars and lists of them takes one
 * line. */
void exg_json_write(FILE *stream, json_t *document);

/* A document like a view's, {"llvm": "22.1.0", NAME: [items]}, written an item at a time. Without
 * a name it is the bare list. */
struct exg_json_list {
	FILE *stream;
	const char *name;
	size_t count; /* starts as 0 */
};

void exg_json_list_add(struct exg_json_list *list, json_t *item); /* releases the item */
void exg_json_list_end(struct exg_json_list *list);

#endif
