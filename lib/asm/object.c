#include "asm/object.h"

#include <stdlib.h>

#include "base/alloc.h"

static const void *contents(const struct exg_buffer *bytes, const Elf64_Shdr *section)
{
	return bytes->data + section->sh_offset;
}

static void add_relocations(struct exg_object *object, const struct exg_buffer *bytes,
                            const Elf64_Shdr *section)
{
	const Elf64_Rela *entries = contents(bytes, section);

	for (size_t i = 0; i < section->sh_size / sizeof *entries; i++)
		*EXG_PUSH(&object->relocations) = (struct exg_relocation){
			.position =
				object->sections[section->sh_info].sh_offset + entries[i].r_offset,
			.type = (unsigned)ELF64_R_TYPE(entries[i].r_info),
			.symbol = &object->symbols[ELF64_R_SYM(entries[i].r_info)],
			.addend = entries[i].r_addend,
		};
}

static int by_position(const void *a, const void *b)
{
	const struct exg_relocation *left = a, *right = b;

	return (left->position > right->position) - (left->position < right->position);
}

void exg_object_clear(struct exg_object *object)
{
	object->section_count = object->symbol_count = object->relocations.count = 0;
}

void exg_object_read(struct exg_object *object, const struct exg_buffer *bytes)
{
	const Elf64_Ehdr *header = (const void *)bytes->data;

	exg_object_clear(object);
	object->sections = (const void *)(bytes->data + header->e_shoff);
	object->section_count = header->e_shnum ? header->e_shnum : object->sections[0].sh_size;
	for (size_t i = 0; i < object->section_count; i++) {
		const Elf64_Shdr *section = &object->sections[i];

		if (section->sh_type == SHT_SYMTAB && section->sh_link) {
			object->symbols = contents(bytes, section);
			object->symbol_count = section->sh_size / sizeof *object->symbols;
			object->names = contents(bytes, &object->sections[section->sh_link]);
		}
	}
	for (size_t i = 0; i < object->section_count; i++)
		if (object->sections[i].sh_type == SHT_RELA && object->sections[i].sh_info)
			add_relocations(object, bytes, &object->sections[i]);
	if (object->relocations.count)
		qsort(object->relocations.items, object->relocations.count,
		      sizeof *object->relocations.items, by_position);
}

const struct exg_relocation *exg_object_relocation(const struct exg_object *object, size_t from,
                                                   size_t to)
{
	const struct exg_relocation *items = object->relocations.items;
	size_t low = 0, high = object->relocations.count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (items[middle].position < from)
			low = middle + 1;
		else
			high = middle;
	}
	return low < object->relocations.count && items[low].position < to ? &items[low] : NULL;
}

const Elf64_Shdr *exg_object_section_of(const struct exg_object *object, const Elf64_Sym *symbol)
{
	if (symbol->st_shndx == SHN_UNDEF || symbol->st_shndx >= SHN_LORESERVE)
		return NULL;
	return &object->sections[symbol->st_shndx];
}
