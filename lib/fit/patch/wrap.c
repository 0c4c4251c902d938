/* wrap.c: breaking the lines that a patch would make too long. */
#include "fit/patch/text.h"

/* A continuation stands under its bracket unless that is further right than this. */
enum { DEEPEST_INDENT = 48, INDENT_STEP = 4, DEEPEST_NESTING = 32 };

static void wrap_comment(int indent, const char *text, struct exg_buffer *out)
{
	const size_t room = (size_t)(EXG_TD_COLUMNS - indent) - strlen("// ");

	for (size_t length; *(text += strspn(text, "/ ")); text += length) {
		length = strlen(text);
		if (length > room) {
			const char *space = memrchr(text, ' ', room + 1);

			length = space ? (size_t)(space - text) : strcspn(text, " ");
		}
		exg_buffer_printf(out, "%*s// %.*s\n", indent, "", (int)length, text);
	}
}

/* The brackets that are open at some point of a statement, by the column after each. */
struct nesting {
	int columns[DEEPEST_NESTING];
	int depth;
};

static void track(struct nesting *open, char c, int column)
{
	if (strchr("<[(", c) && open->depth < DEEPEST_NESTING)
		open->columns[open->depth++] = column + 1;
	else if (strchr(">])", c) && open->depth)
		open->depth--;
}

/* Just past the last of the outermost commas that fit, or 0. Leaves `open` as it is there. */
static int find_break(const char *code, int indent, struct nesting *open)
{
	struct nesting here = *open;
	int best = 0;

	for (int at = 0; indent + at < EXG_TD_COLUMNS; at++) {
		track(&here, code[at], indent + at);
		if (code[at] == ',' && (!best || here.depth <= open->depth)) {
			best = at + 1;
			*open = here;
		}
	}
	return best;
}

static void wrap_code(int first_indent, const char *text, const char *code, int length,
                      struct exg_buffer *out)
{
	struct nesting open = {0};
	int indent = first_indent, end;

	while (indent + length > EXG_TD_COLUMNS && (end = find_break(code, indent, &open))) {
		exg_buffer_printf(out, "%*s%.*s\n", indent, "", end, text);
		end += (int)strspn(text + end, " ");
		text += end;
		code += end;
		length -= end;
		indent = open.depth ? open.columns[open.depth - 1] : first_indent;
		if (indent > DEEPEST_INDENT)
			indent = first_indent + INDENT_STEP * open.depth;
	}
	/* TableGen joins the strings that follow each other. */
	if (*text == '"' && length > EXG_TD_COLUMNS && !memchr(code + 1, '"', (size_t)length / 2)) {
		exg_buffer_printf(out, "  %.*s\"\n  \"%.*s\n", length / 2, text,
		                  length - length / 2, text + length / 2);
		return;
	}
	if (indent + length > EXG_TD_COLUMNS)
		indent = length < EXG_TD_COLUMNS ? EXG_TD_COLUMNS - length : 0;
	exg_buffer_printf(out, "%*s%.*s\n", indent, "", length, text);
}

/* "def A { let B = 1; let C = 2; }" gets a line for each let. */
static void wrap_statements(int indent, const char *text, const char *code, int length,
                            struct exg_buffer *out)
{
	const bool has_body = indent + length > EXG_TD_COLUMNS && code[length - 1] == '}';

	for (int at = 0, end; at < length; at = end + (int)strspn(text + end, " ")) {
		end = has_body ? at + (int)strcspn(code + at, "{;}") + 1 : length;
		wrap_code(indent + (at && end < length ? 2 : 0), text + at, code + at, end - at,
		          out);
	}
}

/* A comment at the line's end goes above it. */
static void wrap_line(const char *line, struct exg_buffer *out)
{
	const int indent = (int)strspn(line, " ");
	char *code = exg_syntax_code(line += indent);
	int length = (int)strlen(code);
	const char *comment;

	while (length && code[length - 1] == ' ')
		length--;
	if ((comment = strstr(line + length, "//")))
		wrap_comment(indent < DEEPEST_INDENT ? indent : DEEPEST_INDENT, comment, out);
	else
		length = (int)strlen(line);
	wrap_statements(indent, line, code, length, out);
	free(code);
}

char *exg_wrap_new_lines(const char *old, const char *text)
{
	struct exg_buffer out = {0};
	EXG_SCOPED(map) known = {0};
	size_t length, number;

	for (; *old; old += length + (old[length] == '\n'))
		if ((length = strcspn(old, "\n")) > EXG_TD_COLUMNS)
			exg_map_add(&known, old, length);
	for (; *text; text += length + (text[length] == '\n')) {
		length = strcspn(text, "\n");
		if (length > EXG_TD_COLUMNS && !exg_map_find(&known, text, length, &number)) {
			EXG_AUTOFREE char *line = exg_strndup(text, length);

			wrap_line(line, &out);
		} else {
			exg_buffer_add(&out, text, length + (text[length] == '\n'));
		}
	}
	return out.data;
}
