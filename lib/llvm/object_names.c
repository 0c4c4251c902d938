#include "llvm/object.h"

static const char *const clone_suffixes[] = {".cold",      ".part.", ".isra.",      ".constprop.",
                                             ".lto_priv.", ".llvm.", ".localalias", " [clone ",
                                             "@@",         "@GLIBC", "@plt"};

/* Rust's older mangling is C++'s, with these for what C++ cannot spell. */
static const char *const rust_escapes[][2] = {
	{"_$LT$", "<"}, {"$LT$", "<"},  {"$GT$", ">"},  {"$RF$", "&"},   {"$BP$", "*"},
	{"$LP$", "("},  {"$RP$", ")"},  {"$C$", ","},   {"$u20$", " "},  {"$u5b$", "["},
	{"$u5d$", "]"}, {"$u7b$", "{"}, {"$u7d$", "}"}, {"_$u7b$", "{"}, {"..", "::"},
};

enum { RUST_HASH_DIGITS = 16 };

static void demangle_without_suffix(const char *symbol, struct exg_buffer *out)
{
	EXG_AUTOFREE char *bare = exg_strdup(symbol);

	for (size_t i = 0; *symbol != '?' && i < EXG_COUNT(clone_suffixes); i++) {
		char *suffix = strstr(bare, clone_suffixes[i]);

		if (suffix && suffix > bare)
			*suffix = '\0';
	}
	exg_buffer_puts(out, "");
	exg_demangle(bare, out);
}

static bool put_rust_name(const char *text, struct exg_buffer *out)
{
	const char *hash = strrchr(text, ':');

	if (!hash || hash == text || hash[1] != 'h' ||
	    strspn(hash + 2, "0123456789abcdef") != RUST_HASH_DIGITS || hash[2 + RUST_HASH_DIGITS])
		return false;
	while (text < hash - 1) {
		size_t i = 0;

		while (i < EXG_COUNT(rust_escapes) && !exg_starts_with(text, rust_escapes[i][0]))
			i++;
		if (i == EXG_COUNT(rust_escapes)) {
			exg_buffer_putc(out, *text++);
		} else {
			exg_buffer_puts(out, rust_escapes[i][1]);
			text += strlen(rust_escapes[i][0]);
		}
	}
	return true;
}

/* Where the bracket opens that text[end - 1] closes; else end. */
static size_t opening(const char *text, size_t end, const char brackets[2])
{
	int depth = 0;

	for (size_t at = end; at > 0 && text[end - 1] == brackets[1]; at--) {
		depth += (text[at - 1] == brackets[1]) - (text[at - 1] == brackets[0]);
		if (depth == 0)
			return at - 1;
	}
	return end;
}

/* A template's name, and any of MSVC's, has a return type before it. */
static size_t after_return_type(const char *text, size_t end)
{
	const char *keyword = memmem(text, end, "operator", strlen("operator"));
	size_t start = 0;
	int depth = 0;

	for (size_t at = 0; at < end && text + at != keyword; at++) {
		depth += (strchr("<({", text[at]) != NULL) - (strchr(">)}", text[at]) != NULL);
		if (text[at] == ' ' && depth == 0)
			start = at + 1;
	}
	return start < end ? start : 0;
}

void exg_function_name(const char *symbol, struct exg_buffer *out)
{
	EXG_SCOPED(buffer) whole = {0};

	demangle_without_suffix(symbol, &whole);
	if (!put_rust_name(whole.data, out)) {
		const char *last = strrchr(whole.data, ')');
		size_t start = 0, end = whole.length;

		/* What may follow parameters is a qualifier such as const. */
		if (last && (last[1] == '\0' || last[1] == ' ')) {
			end = opening(whole.data, (size_t)(last + 1 - whole.data), "()");
			start = after_return_type(whole.data, end);
		}
		exg_buffer_add(out, whole.data + start, end - start);
	}
}

static bool ends_with_name(const struct exg_buffer *name, const char *wanted)
{
	size_t before = name->length - strlen(wanted);

	return exg_ends_with(name->data, wanted) && (before == 0 || name->data[before - 1] == ':');
}

bool exg_function_is(const char *symbol, const char *wanted)
{
	EXG_SCOPED(buffer) whole = {0}, name = {0};

	demangle_without_suffix(symbol, &whole);
	exg_buffer_puts(&name, "");
	exg_function_name(symbol, &name);
	if (exg_equal(symbol, wanted) || exg_equal(whole.data, wanted) ||
	    ends_with_name(&name, wanted))
		return true;
	exg_buffer_truncate(&name, opening(name.data, name.length, "<>"));
	return ends_with_name(&name, wanted);
}
