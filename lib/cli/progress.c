#include "cli/cli.h"

#include <unistd.h>

enum { LINE_WIDTH = 78 };

/* Seconds between two showings. */
#define PERIOD 0.25

struct exg_progress exg_progress_start(double now)
{
	return (struct exg_progress){
		.wanted = isatty(STDERR_FILENO), .started = now, .shown_at = now};
}

void exg_progress_text(char *text, size_t size, double seconds, uint64_t done, uint64_t left)
{
	double rate = seconds > 0 ? (double)done / seconds : 0;

	if (left == 0 || rate == 0) {
		snprintf(text, size, "%" PRIu64 " rows, %.0f/s", done, rate);
		return;
	}
	uint64_t remaining = (uint64_t)ceil((double)left / rate);

	snprintf(text, size,
	         "%" PRIu64 " of %" PRIu64 " rows, %.0f/s, %" PRIu64 ":%02" PRIu64 " left", done,
	         done + left, rate, remaining / 60, remaining % 60);
}

void exg_progress_say(struct exg_progress *progress, double now, const char *text)
{
	if (!progress->wanted || now - progress->shown_at < PERIOD)
		return;
	fprintf(stderr, "\r%-*.*s\r", LINE_WIDTH, LINE_WIDTH, text);
	progress->shown_at = now;
	progress->visible = true;
}

void exg_progress_show(struct exg_progress *progress, double now, uint64_t done, uint64_t left)
{
	char text[LINE_WIDTH + 1];

	if (!progress->wanted)
		return;
	exg_progress_text(text, sizeof text, now - progress->started, done, left);
	exg_progress_say(progress, now, text);
}

void exg_progress_clear(struct exg_progress *progress)
{
	if (progress->visible)
		fprintf(stderr, "\r%*s\r", LINE_WIDTH, "");
	progress->visible = false;
}
