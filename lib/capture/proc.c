#include <elf.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include "capture/process.h"

bool exg_proc_read(pid_t thread, const char *name, struct exg_buffer *text)
{
	char bytes[4096];

	snprintf(bytes, sizeof bytes, "/proc/%d/task/%d/%s", (int)thread, (int)thread, name);

	const int file = open(bytes, O_RDONLY | O_CLOEXEC);

	exg_buffer_clear(text);
	if (file < 0)
		return false;
	for (ssize_t length; (length = read(file, bytes, sizeof bytes)) > 0;)
		exg_buffer_add(text, bytes, (size_t)length);
	close(file);
	return text->length > 0;
}

uint64_t exg_proc_number(pid_t thread, const char *name, const char *key, int base)
{
	EXG_SCOPED(buffer) text = {0};
	const char *found = exg_proc_read(thread, name, &text) ? strstr(text.data, key) : NULL;

	return found ? strtoull(found + strlen(key), NULL, base) : 0;
}

ssize_t exg_read_ahead(pid_t thread, int descriptor, uint64_t ahead, void *bytes, size_t size)
{
	char path[64];
	struct stat status;

	snprintf(path, sizeof path, "/proc/%d/fd/%d", (int)thread, descriptor);

	/* The kernel's own files have a page's size at most, and reading one may use it up. */
	const int file = stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
	                                 status.st_size > EXG_RECORDED_PAGE
	                         ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK)
	                         : -1;

	if (file < 0)
		return -1;
	snprintf(path, sizeof path, "fdinfo/%d", descriptor);

	const ssize_t got = pread(file, bytes, size,
	                          (off_t)(exg_proc_number(thread, path, "pos:", 10) + ahead));

	close(file);
	return got;
}

bool exg_peek(pid_t thread, uint64_t address, void *bytes, size_t size)
{
	return process_vm_readv(thread, &(struct iovec){bytes, size}, 1,
	                        &(struct iovec){(void *)(uintptr_t)address, size}, 1,
	                        0) == (ssize_t)size;
}

static char *after_word(char *text)
{
	text += strspn(text, " ");
	return text + strcspn(text, " ");
}

/* A file is loaded from its start on, and is linked for address 0 unless it has a fixed place. */
static uint64_t bias_of(const struct exg_vma *mapping, uint64_t offset, pid_t thread,
                        const struct exg_mappings *earlier)
{
	size_t last = earlier->count;
	Elf64_Ehdr header;

	if (mapping->path[0] != '/')
		return exg_equal(mapping->path, "[vdso]") ? mapping->address : 0;
	while (last && !earlier->items[last - 1].path[0])
		last--;
	if (last && exg_equal(earlier->items[last - 1].path, mapping->path))
		return earlier->items[last - 1].bias;
	if (mapping->address <= UINT32_MAX &&
	    exg_peek(thread, mapping->address, &header, sizeof header) && header.e_type == ET_EXEC)
		return 0;
	return mapping->address - offset;
}

/* "START-END PERMISSIONS OFFSET DEVICE INODE PATH". In smaps, lines of "Key: value" follow. */
static void parse(char *line, pid_t thread, struct exg_mappings *mappings)
{
	struct exg_vma mapping = {0};

	if (exg_starts_with(line, "VmFlags:") && mappings->count)
		mappings->items[mappings->count - 1].secret = exg_has_word(line, "dd");
	mapping.address = strtoull(line, &line, 16);
	if (*line != '-')
		return;
	mapping.end = strtoull(line + 1, &line, 16);
	mapping.executable = memchr(line, 'x', strlen(" rwx"));

	const uint64_t offset = strtoull(after_word(line), &line, 16);

	mapping.path = exg_strdup(exg_trim(after_word(after_word(line))));
	mapping.bias = bias_of(&mapping, offset, thread, mappings);
	*EXG_PUSH(mappings) = mapping;
}

void exg_mappings_read(struct exg_mappings *mappings, pid_t thread, const char *name)
{
	EXG_SCOPED(buffer) text = {0};

	exg_mappings_free(mappings);
	exg_proc_read(thread, name, &text);
	for (char *rest = text.data, *line; (line = strsep(&rest, "\n"));)
		parse(line, thread, mappings);
}

const struct exg_vma *exg_mapping_at(const struct exg_mappings *mappings, uint64_t address)
{
	EXG_EACH (mapping, mappings)
		if (address >= mapping->address && address < mapping->end)
			return mapping;
	return NULL;
}

void exg_mappings_free(struct exg_mappings *mappings)
{
	EXG_EACH (mapping, mappings)
		free(mapping->path);
	free(mappings->items);
	*mappings = (struct exg_mappings){0};
}

bool exg_is_secret(pid_t thread, const uint64_t *addresses, size_t count)
{
	EXG_SCOPED(mappings) mappings = {0};

	exg_mappings_read(&mappings, thread, "smaps");

	bool secret = !mappings.count;

	for (size_t i = 0; i < count; i++) {
		const struct exg_vma *mapping = exg_mapping_at(&mappings, addresses[i]);

		secret |= mapping && mapping->secret;
	}
	return secret;
}
