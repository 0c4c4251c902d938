#include "capture/mappings.h"

#include <elf.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"

static char *after_word(char *text)
{
	text += strspn(text, " ");
	return text + strcspn(text, " ");
}

/* "START-END PERMISSIONS OFFSET DEVICE INODE PATH" */
static void parse(char *line, struct exg_mapped_file *mapping)
{
	mapping->address = strtoull(line, &line, 16);
	mapping->end = strtoull(line + (*line != '\0'), &line, 16);
	mapping->offset = strtoull(after_word(line), &line, 16);
	snprintf(mapping->path, sizeof mapping->path, "%s", exg_trim(after_word(after_word(line))));
}

static bool find(pid_t thread, uint64_t address, const char *path, struct exg_mapped_file *mapping)
{
	char name[32], *line = NULL;
	size_t capacity = 0;
	bool found = false;

	snprintf(name, sizeof name, "/proc/%d/maps", (int)thread);
	FILE *maps = fopen(name, "re");

	if (!maps)
		return false;
	while (!found && getline(&line, &capacity, maps) > 0) {
		parse(line, mapping);
		found = path ? exg_equal(mapping->path, path)
		             : address >= mapping->address && address < mapping->end;
	}
	free(line);
	fclose(maps);
	return found;
}

bool exg_mapping_at(pid_t thread, uint64_t address, struct exg_mapped_file *mapping)
{
	return find(thread, address, NULL, mapping);
}

bool exg_mapping_named(pid_t thread, const char *path, struct exg_mapped_file *mapping)
{
	return find(thread, 0, path, mapping);
}

uint64_t exg_mapping_linked_address(const struct exg_mapped_file *mapping, uint64_t address)
{
	const uint64_t offset = address - mapping->address + mapping->offset;
	const int file = mapping->path[0] == '/' ? open(mapping->path, O_RDONLY | O_CLOEXEC) : -1;
	Elf64_Ehdr header;
	Elf64_Phdr segment;

	if (file < 0)
		return address;
	if (pread(file, &header, sizeof header, 0) != sizeof header ||
	    memcmp(header.e_ident, ELFMAG, SELFMAG) != 0)
		header.e_phnum = 0;
	for (size_t i = 0; i < header.e_phnum; i++)
		if (pread(file, &segment, sizeof segment,
		          (off_t)(header.e_phoff + i * sizeof segment)) == sizeof segment &&
		    segment.p_type == PT_LOAD && offset - segment.p_offset < segment.p_filesz)
			address = segment.p_vaddr + (offset - segment.p_offset);
	close(file);
	return address;
}
