/* series.c: commits as the numbered mails that git format-patch writes and git am takes. */
#include "fit/patch/plan.h"

#include <dirent.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LONGEST_SLUG = 52 };

bool exg_series_check(const char *dir, struct exg_error *error)
{
	DIR *listing = opendir(dir);
	const struct dirent *entry;

	if (!listing)
		return errno == ENOENT || exg_fail(error, "%s: %s", dir, strerror(errno));
	while ((entry = readdir(listing)) && !exg_ends_with(entry->d_name, ".patch"))
		;
	if (entry)
		exg_fail(error,
		         "%s: it holds %s, which git am would mix with the new series; name an "
		         "empty directory",
		         dir, entry->d_name);
	closedir(listing);
	return !entry;
}

static const char *path_of(const struct exg_patch *patch, size_t number, const char *subject)
{
	EXG_SCOPED(buffer) path = {0};

	exg_buffer_printf(&path, "%s/%04zu-", patch->request->series, number + 1);
	for (size_t i = 0; subject[i] != '\n' && i < LONGEST_SLUG; i++)
		if (exg_syntax_is_word(subject[i]))
			exg_buffer_putc(&path, subject[i]);
		else if (path.data[path.length - 1] != '-')
			exg_buffer_putc(&path, '-');
	return exg_textf(patch, "%s.patch", path.data);
}

bool exg_series_write(const struct exg_patch *patch, FILE *out, struct exg_error *error)
{
	const char *dir = patch->request->series, *author = exg_git_author(patch);
	bool written = mkdir(dir, 0777) == 0 || errno == EEXIST ||
	               exg_fail(error, "%s: %s", dir, strerror(errno));
	EXG_SCOPED(map) made = {0};

	for (size_t i = 0; written && i < patch->mails.count; i++) {
		const char *message = patch->mails.items[i].message.data,
			   *body = strchr(message, '\n');
		const char *path = path_of(patch, i, message);
		FILE *file = fopen(path, "wx");

		if ((written = file)) {
			exg_map_is_new(&made, path);
			written =
				fprintf(file,
			                "From %040d Mon Sep 17 00:00:00 2001\nFrom: %s\n"
			                "Subject: [PATCH %zu/%zu] %.*s\n"
			                "Content-Type: text/plain; charset=UTF-8%s---\n%s",
			                0, author, i + 1, patch->mails.count, (int)(body - message),
			                message, body, patch->mails.items[i].diff.data) > 0;
			written &= fclose(file) == 0;
		}
		if (!written)
			exg_fail(error, "%s: %s", path, strerror(errno));
	}
	EXG_EACH (path, &made)
		if (written)
			fprintf(out, "%s\n", path->bytes);
		else
			unlink(path->bytes);
	return written;
}
