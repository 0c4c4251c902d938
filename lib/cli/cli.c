#include "cli/cli.h"

#include <signal.h>
#include <unistd.h>

enum { OPTION_VERSION = 0x7fff, MOST_OPTIONS = 62 };

static const struct exg_tool *this_tool;
static struct option long_options[MOST_OPTIONS + 3];
static char short_options[MOST_OPTIONS];

static void print_warning(const char *text)
{
	exg_warn("%s", text);
}

void exg_cli_start(const struct exg_tool *tool)
{
	static char output[1 << 16];
	size_t count = 0;

	this_tool = tool;
	exg_on_warning(print_warning);
	for (; count < MOST_OPTIONS && tool->long_options[count].name; count++)
		long_options[count] = tool->long_options[count];
	long_options[count++] = (struct option){"help", no_argument, NULL, 'h'};
	long_options[count] = (struct option){"version", no_argument, NULL, OPTION_VERSION};
	snprintf(short_options, sizeof short_options, ":h%s", tool->short_options);

	/* A closed pipe ends the tool quietly, even under a parent that ignores the signal. */
	signal(SIGPIPE, SIG_DFL);
	if (!isatty(STDOUT_FILENO))
		setvbuf(stdout, output, _IOFBF, sizeof output);
}

static void say(const char *format, va_list args) EXG_PRINTF(1, 0);
static void say(const char *format, va_list args)
{
	char message[1024];

	vsnprintf(message, sizeof message, format, args);
	fprintf(stderr, "%s: %s\n", this_tool->name, message);
}

void exg_warn(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	say(format, args);
	va_end(args);
}

void exg_die(const char *format, ...)
{
	va_list args;

	fflush(stdout);
	va_start(args, format);
	say(format, args);
	va_end(args);
	exit(EXG_EXIT_FAILURE);
}

void exg_usage_error(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	say(format, args);
	va_end(args);
	exit(EXG_EXIT_USAGE);
}

static _Noreturn void refuse_option(const char *word)
{
	char name[64];
	struct exg_suggestions nearest = {.typed = name};

	if (!exg_starts_with(word, "--"))
		exg_usage_error("unknown option -%c; see %s --help", optopt, this_tool->name);
	snprintf(name, sizeof name, "%.*s", (int)strcspn(word + 2, "="), word + 2);
	for (const struct option *option = long_options; option->name; option++) {
		if (exg_equal(option->name, name))
			exg_usage_error("--%s takes no value; see %s --help", name,
			                this_tool->name);
		exg_suggest(&nearest, option->name);
	}
	if (nearest.count)
		exg_usage_error("unknown option --%s; did you mean --%s?", name, nearest.names[0]);
	exg_usage_error("unknown option --%s; see %s --help", name, this_tool->name);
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

int exg_cli_option(int argc, char *argv[])
{
	int option = getopt_long(argc, argv, short_options, long_options, NULL);

	switch (option) {
	case 'h':
		print_help(this_tool->help);
		exit(exg_cli_finish(0));
	case OPTION_VERSION:
		printf("%s %s (LLVM %s)\n", this_tool->name, EXG_VERSION, EXG_LLVM_VERSION);
		exit(exg_cli_finish(0));
	case ':':
		exg_usage_error("%s needs a value; see %s --help", argv[optind - 1],
		                this_tool->name);
	case '?':
		refuse_option(argv[optind - 1]);
	default:
		return option;
	}
}

static _Noreturn void fail_to_write(void)
{
	if (errno != EPIPE)
		exg_warn("stdout: write failed: %s", strerror(errno));
	_exit(EXG_EXIT_FAILURE);
}

void exg_cli_check_output(void)
{
	if (ferror(stdout))
		fail_to_write();
}

int exg_cli_finish(int status)
{
	exg_cli_check_output();
	if (fclose(stdout) == EOF)
		fail_to_write();
	return status;
}

uint64_t exg_cli_unsigned(const char *option, const char *text, uint64_t min, uint64_t max)
{
	uint64_t value = 0;

	if (!exg_parse_unsigned(text, 10, &value) || value < min || value > max)
		exg_usage_error("%s: bad value '%s'; give a whole number from %" PRIu64
		                " to %" PRIu64,
		                option, text, min, max);
	return value;
}

double exg_cli_double(const char *option, const char *text, double min, double max)
{
	double value;

	if (!exg_parse_double(text, &value) || value < min || value > max)
		exg_usage_error("%s: bad value '%s'; give a number from %s to %s", option, text,
		                exg_figure(min, 6).text, exg_figure(max, 6).text);
	return value;
}

unsigned exg_cli_choice(const char *option, const char *text, const char *const *choices)
{
	struct exg_buffer list = {0};
	struct exg_error refusal;

	for (unsigned i = 0; choices[i]; i++)
		if (exg_equal_nocase(text, choices[i]))
			return i;
	for (unsigned i = 0; choices[i]; i++) {
		exg_buffer_separate(&list, choices[i + 1] ? ", " : " or ");
		exg_buffer_puts(&list, choices[i]);
	}
	exg_fail(&refusal, "%s: unknown value '%.80s'; use %s", option, text,
	         exg_buffer_text(&list));
	exg_buffer_free(&list);
	exg_usage_error("%s", refusal.text);
}

bool exg_cli_colour(FILE *stream)
{
	const char *refusal = getenv("NO_COLOR"), *terminal = getenv("TERM");

	return isatty(fileno(stream)) && !(refusal && *refusal) &&
	       !(terminal && exg_equal(terminal, "dumb"));
}
