/* json_writer.h: JSON, written as it is made. Start with {.out = stream}. */
#ifndef EXG_REPORT_JSON_WRITER_H
#define EXG_REPORT_JSON_WRITER_H

#include <stdbool.h>
#include <stdio.h>

struct exg_json {
	FILE *out;
	int depth;
	int flat_from; /* the depth at which the present one-line container stands, or 0 */
	bool has_members;
};

/* In every function, key is NULL outside an object. */

/* bracket is '{' or '['. A flat container and all that is in it take one line. */
void exg_json_open(struct exg_json *json, const char *key, char bracket, bool flat);
void exg_json_close(struct exg_json *json, char bracket);
void exg_json_text(struct exg_json *json, const char *key, const char *text);
/* NAN is null. */
void exg_json_number(struct exg_json *json, const char *key, double number);
/* The text as it is: a number, true, false or null. */
void exg_json_literal(struct exg_json *json, const char *key, const char *text);
void exg_json_bool(struct exg_json *json, const char *key, bool value);

#endif
