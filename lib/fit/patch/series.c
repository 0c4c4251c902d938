/* series.c: commits as the numbered mails that git format-patch writes and git am takes. */
#include "fit/patch/plan.h"

#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LONGEST_SLUG = 52 };

bool exg_series_check(const char *dir, struct exg_error *error)
{
	DIR *listing = opendir(dir);
	const struct dirent *entry;

	if (!listing)
		return errno == ENOENT || exg_fail(error, "%s: %s", dir, strerror(errno));
	while ((entry = readdir(listing)) && fnmatch("*.patch", entry->d_name, 0) != 0)
		;
	if (entry)
		exg_fail(error,
		         "%s: it holds %s, which git am would mix with the new series; name an "
		         "empty "
		         "directory",
		         dir, entry->d_name);
	closedir(listing);
	return !entry;
}

/* "Name <address>", as git would write it in the checkout. */
static void find_author(const char *checkout, char *author, size_t size)
{
	char *const command[] = {"git", "-C", (char *)checkout, "var", "GIT_AUTHOR_IDENT", NULL};
	posix_spawn_file_actions_t actions;
	ssize_t length = 0;
	int ends[2];
	pid_t git;
	char *end;

	if (pipe2(ends, O_CLOEXEC) == 0) {
		posix_spawn_file_actions_init(&actions);
		posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
		posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
		if (posix_spawnp(&git, command[0], &actions, NULL, command, environ) == 0)
			waitpid(git, NULL, 0);
		posix_spawn_file_actions_destroy(&actions);
		close(ends[1]);
		length = read(ends[0], author, size - 1);
		close(ends[0]);
	}
	if (length > 0 && (end = memchr(author, '>', (size_t)length)))
		end[1] = '\0';
	else
		snprintf(author, size, "exg-fit <exg-fit@localhost>");
}

static void make_path(const char *dir, size_t number, const char *subject, struct exg_buffer *path)
{
	exg_buffer_set(path, "%s/%04zu-", dir, number + 1);
	for (size_t i = 0; subject[i] != '\n' && i < LONGEST_SLUG; i++)
		if (exg_syntax_is_word(subject[i]))
			exg_buffer_putc(path, subject[i]);
		else if (path->data[path->length - 1] != '-')
			exg_buffer_putc(path, '-');
	exg_buffer_puts(path, ".patch");
}

/* A failure leaves no file, and errno says why. */
static bool write_mail(const struct exg_commit_texts *series, size_t number, const char *author,
                       const char *path)
{
	const char *message = series->items[number].data, *body = strchr(message, '\n');
	FILE *file = fopen(path, "wx");
	int written, cause;

	if (!file)
		return false;
	written = fprintf(
		file,
		"From %040d Mon Sep 17 00:00:00 2001\nFrom: %s\nSubject: [PATCH %zu/%zu] %.*s\n"
		"Content-Type: text/plain; charset=UTF-8%s---\n%s",
		0, author, number + 1, series->count, (int)(body - message), message, body,
		message + strlen(message) + 1);
	if (fclose(file) == 0 && written > 0)
		return true;
	cause = errno;
	unlink(path);
	errno = cause;
	return false;
}

bool exg_series_write(const struct exg_commit_texts *series,
                      const struct exg_patch_request *request, FILE *out, struct exg_error *error)
{
	struct exg_buffer path = {0};
	size_t written = 0;
	char author[512];

	if (mkdir(request->series, 0777) != 0 && errno != EEXIST)
		return exg_fail(error, "%s: %s", request->series, strerror(errno));
	find_author(request->checkout, author, sizeof author);
	for (; written < series->count; written++) {
		make_path(request->series, written, series->items[written].data, &path);
		if (!write_mail(series, written, author, path.data)) {
			exg_fail(error, "%s: %s", path.data, strerror(errno));
			break;
		}
	}
	for (size_t i = 0; i < written; i++) {
		make_path(request->series, i, series->items[i].data, &path);
		if (written == series->count)
			fprintf(out, "%s\n", path.data);
		else
			unlink(path.data);
	}
	exg_buffer_free(&path);
	return written == series->count;
}
