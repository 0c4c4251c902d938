#include "report/json_writer.h"

#include <math.h>
#include <stdlib.h>

#include "base/utf8.h"

static void put_string(FILE *out, const char *text)
{
	putc_unlocked('"', out);
	for (const unsigned char *c = (const unsigned char *)exg_valid_utf8(text); *c; c++) {
		if (*c == '"' || *c == '\\')
			putc_unlocked('\\', out);
		if (*c < ' ' || *c == 0x7f)
			fprintf(out, "\\u%04x", *c);
		else
			putc_unlocked(*c, out);
	}
	putc_unlocked('"', out);
}

static void new_line(const struct exg_json *json)
{
	fprintf(json->out, "\n%*s", 2 * json->depth, "");
}

static void begin_member(struct exg_json *json, const char *key)
{
	if (json->has_members)
		fputs_unlocked(json->flat_from ? ", " : ",", json->out);
	if (json->depth && !json->flat_from)
		new_line(json);
	json->has_members = true;
	if (key) {
		put_string(json->out, key);
		fputs_unlocked(": ", json->out);
	}
}

void exg_json_open(struct exg_json *json, const char *key, char bracket, bool flat)
{
	begin_member(json, key);
	putc_unlocked(bracket, json->out);
	json->depth++;
	json->has_members = false;
	if (flat && !json->flat_from)
		json->flat_from = json->depth;
}

void exg_json_close(struct exg_json *json, char bracket)
{
	const bool on_own_line = json->has_members && !json->flat_from;

	if (json->flat_from == json->depth--)
		json->flat_from = 0;
	if (on_own_line)
		new_line(json);
	putc_unlocked(bracket, json->out);
	json->has_members = true;
	if (!json->depth)
		putc_unlocked('\n', json->out);
}

void exg_json_text(struct exg_json *json, const char *key, const char *text)
{
	begin_member(json, key);
	put_string(json->out, text);
}

void exg_json_literal(struct exg_json *json, const char *key, const char *text)
{
	begin_member(json, key);
	fputs_unlocked(text, json->out);
}

/* In the fewest digits that read back as the same number. */
void exg_json_number(struct exg_json *json, const char *key, double number)
{
	char text[32] = "null";

	for (int digits = 15; digits <= 17 && isfinite(number); digits++) {
		snprintf(text, sizeof text, "%.*g", digits, number);
		if (strtod(text, NULL) == number)
			break;
	}
	exg_json_literal(json, key, text);
}

void exg_json_bool(struct exg_json *json, const char *key, bool value)
{
	exg_json_literal(json, key, value ? "true" : "false");
}
