/* options.c: a tool's options, as its help text declares them. */
#include "cli/cli.h"

#include <signal.h>
#include <unistd.h>

enum { MOST_OPTIONS = 32, FIRST_LONG_OPTION = 256 };

static struct option long_options[MOST_OPTIONS + 1];
static struct tool_option {
	char name[32], letter; /* "--top", and 'n' or 0 */
	EXG_LIST(char *) values;
	struct exg_buffer list;
} options[MOST_OPTIONS];
static size_t option_count;

struct given_option {
	const char *name, *value;
};

static EXG_LIST(struct given_option) given;

/* "-n, --top N  at most N": a single space after the name leads to a value. */
static void declare(const char *line, struct exg_buffer *letters)
{
	struct tool_option *option = &options[option_count];
	const char *name = strstr(line, "--"), *end = name + strcspn(name, " \n");
	const bool has_value = *end == ' ' && end[1] != ' ';

	snprintf(option->name, sizeof option->name, "%.*s", (int)(end - name), name);
	long_options[option_count] = (struct option){option->name + 2, has_value, NULL,
	                                             FIRST_LONG_OPTION + (int)option_count};
	option_count++;
	if (name > line)
		exg_buffer_printf(letters, "%c%s", option->letter = line[1], has_value ? ":" : "");
}

static _Noreturn void refuse_option(const char *word)
{
	char name[64];
	struct exg_suggestions nearest = {.typed = name};

	if (!exg_starts_with(word, "--"))
		exg_usage_error("unknown option -%c; see %s --help", optopt, exg_tool_name);
	snprintf(name, sizeof name, "%.*s", (int)strcspn(word + 2, "="), word + 2);
	for (const struct option *option = long_options; option->name; option++) {
		if (exg_equal(option->name, name))
			exg_usage_error("--%s takes no value; see %s --help", name, exg_tool_name);
		exg_suggest(&nearest, option->name);
	}
	if (nearest.count)
		exg_usage_error("unknown option --%s; did you mean --%s?", name, nearest.names[0]);
	exg_usage_error("unknown option --%s; see %s --help", name, exg_tool_name);
}

/* Ends the tool's own options with those that every tool has, in the columns of its last line. */
static void print_help(const char *help)
{
	const char *example = strstr(help, "\n\nexample:\n"), *text = example, *line;

	while (!exg_starts_with(text - 2, "  "))
		text--;
	for (line = text; line[-1] != '\n';)
		line--;
	printf("%.*s\n%-*sshow this text\n%-*sshow the version%s", (int)(example - help), help,
	       (int)(text - line), "  -h, --help", (int)(text - line), "  --version", example);
}

static void take(int code, const char *help)
{
	struct tool_option *option = options;

	while (code != option->letter && code != FIRST_LONG_OPTION + (option - options))
		option++;
	if (exg_equal(option->name, "--help")) {
		print_help(help);
		exit(exg_cli_finish(0));
	}
	if (exg_equal(option->name, "--version")) {
		printf("%s %s (LLVM %s)\n", exg_tool_name, EXG_VERSION, EXG_LLVM_VERSION);
		exit(exg_cli_finish(0));
	}
	*EXG_PUSH(&option->values) = optarg ? optarg : "";
	*EXG_PUSH(&given) = (struct given_option){option->name, optarg};
}

static void print_warning(const char *text)
{
	fprintf(stderr, "%s: %s\n", exg_tool_name, text);
}

void exg_cli_start(const char *help, int argc, char *argv[])
{
	static char output[1 << 16];
	static struct exg_buffer letters;
	const char *name = help + strlen("usage: ");

	exg_tool_name = exg_strndup(name, strcspn(name, " "));
	exg_on_warning(print_warning);
	/* A closed pipe ends the tool quietly, even under a parent that ignores the signal. */
	signal(SIGPIPE, SIG_DFL);
	if (!isatty(STDOUT_FILENO))
		setvbuf(stdout, output, _IOFBF, sizeof output);

	exg_buffer_puts(&letters, strstr(help, "-- command") ? "+:" : ":");
	for (const char *line = help; (line = strstr(line, "\n  -"));)
		declare(line += strlen("\n  "), &letters);
	declare("-h, --help", &letters);
	declare("--version", &letters);
	for (int code; (code = getopt_long(argc, argv, letters.data, long_options, NULL)) != -1;) {
		if (code == ':')
			exg_usage_error("%s needs a value; see %s --help", argv[optind - 1],
			                exg_tool_name);
		if (code == '?')
			refuse_option(argv[optind - 1]);
		take(code, help);
	}
}

static struct tool_option *find(const char *name)
{
	for (size_t i = 0; i < option_count; i++)
		if (exg_equal(options[i].name, name))
			return &options[i];
	exg_die("its help text lacks %s", name);
}

char **exg_option_values(const char *name, size_t *count)
{
	*count = find(name)->values.count;
	return find(name)->values.items;
}

char *exg_option(const char *name)
{
	const struct tool_option *option = find(name);

	return option->values.count ? option->values.items[option->values.count - 1] : NULL;
}

const char *exg_option_list(const char *name)
{
	struct tool_option *option = find(name);

	for (size_t i = 0, known = option->list.length; !known && i < option->values.count; i++)
		exg_buffer_put_item(&option->list, ",", option->values.items[i]);
	return option->list.data;
}

const char *exg_option_at(size_t place, const char **value)
{
	if (place >= given.count)
		return NULL;
	*value = given.items[place].value;
	return given.items[place].name;
}

uint64_t exg_option_unsigned(const char *name, uint64_t usual, uint64_t min, uint64_t max)
{
	const char *text = exg_option(name);

	if (text && (!exg_parse_unsigned(text, 10, &usual) || usual < min || usual > max))
		exg_usage_error("%s: bad value '%s'; give a whole number from %" PRIu64
		                " to %" PRIu64,
		                name, text, min, max);
	return usual;
}

double exg_option_double(const char *name, double usual, double min, double max)
{
	const char *text = exg_option(name);

	if (text && (!exg_parse_double(text, &usual) || usual < min || usual > max))
		exg_usage_error("%s: bad value '%s'; give a number from %s to %s", name, text,
		                exg_figure(min, 6).text, exg_figure(max, 6).text);
	return usual;
}

unsigned exg_option_choice(const char *name, unsigned usual, const char *choices)
{
	static struct exg_buffer list;
	const char *text = exg_option(name);
	struct exg_error refusal;

	if (!text)
		return usual;
	exg_buffer_clear(&list);
	for (unsigned place = 0; *choices; place++) {
		const size_t length = strcspn(choices, " ");

		if (strlen(text) == length && strncasecmp(text, choices, length) == 0)
			return place;
		exg_buffer_join(&list, choices[length] ? ", " : " or ", "%.*s", (int)length,
		                choices);
		choices += length + (choices[length] == ' ');
	}
	exg_fail(&refusal, "%s: unknown value '%.80s'; use %s", name, text, list.data);
	exg_usage_error("%s", refusal.text);
}

unsigned exg_option_modes(void)
{
	struct exg_error error;
	unsigned modes = 0;

	if (exg_option("--mode") && !exg_modes_parse(exg_option_list("--mode"), &modes, &error))
		exg_usage_error("--mode: %s", error.text);
	return modes;
}

const char *exg_option_mode(void)
{
	struct exg_error error;
	enum exg_mode mode;

	if (!exg_option("--mode"))
		return NULL;
	if (!exg_mode_parse(exg_option("--mode"), &mode, &error))
		exg_usage_error("--mode: %s", error.text);
	return exg_mode_name(mode);
}
