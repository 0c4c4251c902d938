/* mappings.h: which file a part of a running program's address space comes from. */
#ifndef EXG_CAPTURE_MAPPINGS_H
#define EXG_CAPTURE_MAPPINGS_H

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct exg_mapped_file {
	uint64_t address, end, offset;
	char path[PATH_MAX]; /* as /proc gives it; empty for plain memory */
};

bool exg_mapping_at(pid_t thread, uint64_t address, struct exg_mapped_file *mapping);
bool exg_mapping_named(pid_t thread, const char *path, struct exg_mapped_file *mapping);
/* The address that the file's own symbols, and objdump, have for that one; else the same. */
uint64_t exg_mapping_linked_address(const struct exg_mapped_file *mapping, uint64_t address);

#endif
