#include "llvm/object.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <map>

#include <llvm/BinaryFormat/Magic.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/Object/BuildID.h>
#include <llvm/Object/ELFObjectFile.h>
#include <llvm/Support/CRC.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include "llvm/context.hpp"

using namespace llvm;
using namespace llvm::object;

namespace
{

// LLVM has checked that the table which holds the name ends in a NUL.
const char *terminated(StringRef name)
{
	return name.empty() ? "" : name.begin();
}

struct Reader {
	using Section = ELF64LE::Shdr;
	struct Symbols {
		size_t first, count;
	};

	const ELF64LEFile &file;
	exg_object &object;
	exg_error *error;
	ArrayRef<Section> sections = {};
	std::map<size_t, Symbols> tables = {}; // by section number

	bool damaged(const std::string &how) const
	{
		return exg_fail(error, "this ELF file is truncated or damaged (%.200s)",
		                how.c_str());
	}

	template <class Value, class Into> bool take(Expected<Value> result, Into &into) const
	{
		if (!result)
			return damaged(toString(result.takeError()));
		into = *result;
		return true;
	}

	bool read_section(const Section &section) const
	{
		const bool has_bytes = section.sh_type != ELF::SHT_NOBITS && section.sh_type;
		// Thread-local zeros share their addresses with the next section.
		const bool loaded = section.sh_flags & ELF::SHF_ALLOC &&
		                    (has_bytes || !(section.sh_flags & ELF::SHF_TLS));
		ArrayRef<uint8_t> contents;
		StringRef name;

		if (!take(file.getSectionName(section), name) ||
		    (has_bytes && !take(file.getSectionContents(section), contents)))
			return false;
		exg_push(object.sections,
		         exg_object_section{terminated(name), section.sh_addr, section.sh_offset,
		                            section.sh_size, has_bytes, loaded,
		                            (section.sh_flags & ELF::SHF_EXECINSTR) != 0,
		                            (section.sh_flags & ELF::SHF_WRITE) != 0});
		return true;
	}

	static exg_symbol_kind kind_of(const ELF64LE::Sym &symbol)
	{
		if (symbol.getType() == ELF::STT_FUNC)
			return EXG_SYMBOL_FUNCTION;
		return symbol.getType() == ELF::STT_SECTION ? EXG_SYMBOL_SECTION : EXG_SYMBOL_OTHER;
	}

	bool read_symbols(const Section &table, size_t number)
	{
		ArrayRef<ELF64LE::Sym> symbols;
		ArrayRef<ELF64LE::Word> large_numbers;
		StringRef names, name;

		if (!take(file.symbols(&table), symbols) ||
		    !take(file.getStringTableForSymtab(table), names))
			return false;
		for (const Section &other : sections)
			if (other.sh_type == ELF::SHT_SYMTAB_SHNDX && other.sh_link == number &&
			    !take(file.getSHNDXTable(other), large_numbers))
				return false;
		tables[number] = {object.symbols.count, symbols.size()};
		for (const auto &symbol : symbols) {
			uint32_t section = 0;

			if (!take(symbol.getName(names), name) ||
			    !take(file.getSectionIndex(symbol, symbols, large_numbers), section))
				return false;
			if (section >= sections.size())
				return damaged("a symbol lies in no section");
			exg_push(object.symbols,
			         exg_object_symbol{terminated(name), kind_of(symbol), section,
			                           symbol.st_value - sections[section].sh_addr,
			                           symbol.st_size, symbol.isExternal()});
		}
		return true;
	}

	using Rela = ELF64LE::Rela;

	// The dynamic relocations of a linked file may leave their addends in the words they mend.
	void add_stored_addends(ArrayRef<ELF64LE::Rel> from, std::vector<Rela> &entries) const
	{
		for (const auto &entry : from) {
			const exg_object_section &section =
				object.sections
					.items[exg_object_section_at(&object, entry.r_offset)];
			const uint64_t offset = entry.r_offset - section.address;
			const unsigned type = entry.getType(false);
			Rela &added = entries.emplace_back();

			added.r_offset = entry.r_offset;
			added.r_info = entry.r_info;
			added.r_addend = 0;
			if ((type == ELF::R_X86_64_RELATIVE || type == ELF::R_X86_64_64) &&
			    section.has_bytes && offset + sizeof(int64_t) <= section.size)
				memcpy(&added.r_addend, file.base() + section.position + offset,
				       sizeof(int64_t));
		}
	}

	// A section of any other type has no entries.
	bool unpack(const Section &table, std::vector<Rela> &entries) const
	{
		ELF64LEFile::RelsOrRelas compact;
		ArrayRef<ELF64LE::Relr> bitmaps;
		ArrayRef<ELF64LE::Rel> bare;

		if ((table.sh_type == ELF::SHT_RELA && !take(file.relas(table), entries)) ||
		    (table.sh_type == ELF::SHT_REL && !take(file.rels(table), bare)) ||
		    (table.sh_type == ELF::SHT_RELR && !take(file.relrs(table), bitmaps)) ||
		    (table.sh_type == ELF::SHT_CREL && !take(file.crels(table), compact)))
			return false;
		if (!object.linked && !(bare.empty() && compact.first.empty()))
			return damaged("relocations without addends");
		append_range(entries, compact.second);
		add_stored_addends(compact.first, entries);
		add_stored_addends(bare, entries);
		add_stored_addends(file.decode_relrs(bitmaps), entries);
		return true;
	}

	bool read_relocations(const Section &table)
	{
		const Symbols symbols = tables[table.sh_link];
		std::vector<Rela> entries;

		// A linked file's code is final, even where it keeps the linker's own relocations.
		if (object.linked && !(table.sh_flags & ELF::SHF_ALLOC))
			return true;
		if (!object.linked && table.sh_info < sections.size() &&
		    !(sections[table.sh_info].sh_flags & (ELF::SHF_ALLOC | ELF::SHF_EXECINSTR)))
			return true;
		if (!unpack(table, entries))
			return false;
		for (const auto &entry : entries) {
			const size_t symbol = entry.getSymbol(false);
			const size_t number =
				object.linked ? exg_object_section_at(&object, entry.r_offset)
					      : size_t{table.sh_info};

			if (number >= sections.size() || (symbol && symbol >= symbols.count))
				return damaged("a relocation has no section or no symbol");

			const exg_object_section &section = object.sections.items[number];
			const uint64_t offset = entry.r_offset - section.address;

			if (section.has_bytes && (section.loaded || section.code) &&
			    offset < section.size)
				exg_push(object.relocations,
				         exg_relocation{section.position + offset,
				                        entry.getType(false),
				                        symbol ? symbols.first + symbol : 0,
				                        entry.r_addend});
		}
		return true;
	}

	bool read()
	{
		object.linked = file.getHeader().e_type != ELF::ET_REL;
		object.fixed_addresses = file.getHeader().e_type == ELF::ET_EXEC;
		if (!take(file.sections(), sections) ||
		    !all_of(sections, [this](const Section &one) { return read_section(one); }))
			return false;
		object.stripped = none_of(sections, [](const Section &one) {
			return one.sh_type == ELF::SHT_SYMTAB;
		});
		exg_push(object.symbols, exg_object_symbol{"", EXG_SYMBOL_OTHER, 0, 0, 0, false});
		for (size_t i = 0; i < sections.size(); i++)
			if ((sections[i].sh_type == ELF::SHT_SYMTAB ||
			     sections[i].sh_type == ELF::SHT_DYNSYM) &&
			    !read_symbols(sections[i], i))
				return false;
		for (const Section &section : sections)
			if (!read_relocations(section))
				return false;
		std::sort(object.relocations.items,
		          object.relocations.items + object.relocations.count,
		          [](const auto &a, const auto &b) { return a.position < b.position; });
		return true;
	}
};

const char *refusal_of(const Binary *binary, StringRef contents)
{
	if (identify_magic(contents) == file_magic::bitcode)
		return "this is LLVM bitcode, as clang writes under -flto, and holds no machine "
		       "code; compile it without -flto, or give the linked program";
	if (binary && binary->isELF())
		return "this ELF file is for another machine than x86-64";
	if (binary && binary->isArchive())
		return "this is an archive; take its objects out with ar x";
	if (binary && (binary->isCOFF() || binary->isMachO() || binary->isMachOUniversalBinary() ||
	               binary->isWasm()))
		return "this object is not ELF; if it is for x86-64, pipe it through llvm-objdump "
		       "-d";
	return "this is a binary file, and neither assembly nor an ELF object";
}

std::unique_ptr<MemoryBuffer> map_file(const Twine &path)
{
	if (!sys::fs::is_regular_file(path))
		return nullptr;

	auto mapped = MemoryBuffer::getFile(path, false, false);

	return mapped ? std::move(*mapped) : nullptr;
}

// .gnu_debuglink holds a file's name, and in its last four bytes that file's checksum.
std::unique_ptr<MemoryBuffer> follow_debuglink(StringRef link, StringRef path)
{
	const StringRef name = sys::path::filename(link.split('\0').first);
	SmallString<256> directory;
	uint32_t checksum;

	if (link.size() <= sizeof checksum || sys::fs::real_path(path, directory))
		return nullptr;
	memcpy(&checksum, link.end() - sizeof checksum, sizeof checksum);
	sys::path::remove_filename(directory);

	const std::string own = directory.str().str();

	for (const std::string &place : {own, own + "/.debug", "/usr/lib/debug" + own})
		if (auto found = map_file(place + "/" + name);
		    found && crc32(arrayRefFromStringRef(found->getBuffer())) == checksum)
			return found;
	return nullptr;
}

std::unique_ptr<MemoryBuffer> find_debug_file(const exg_object &object, StringRef bytes,
                                              StringRef path)
{
	if (auto file = expectedToOptional(ELF64LEObjectFile::create({bytes, path})))
		if (const BuildIDRef id = getBuildID(&*file); id.size() > 1)
			if (const auto found = BuildIDFetcher({}).fetch(id))
				return map_file(*found);
	for (const auto &section : ArrayRef(object.sections.items, object.sections.count))
		if (section.has_bytes && StringRef(section.name) == ".gnu_debuglink")
			return follow_debuglink(bytes.substr(section.position, section.size), path);
	return nullptr;
}

} // namespace

void exg_object_add_debug_symbols(exg_object *object, const void *bytes, size_t size,
                                  const char *path)
{
	auto file =
		find_debug_file(*object, StringRef(static_cast<const char *>(bytes), size), path);
	exg_object debug = {};
	exg_error ignored;

	if (file &&
	    exg_object_read(&debug, file->getBufferStart(), file->getBufferSize(), &ignored)) {
		for (exg_object_symbol symbol :
		     ArrayRef(debug.symbols.items, debug.symbols.count)) {
			if (symbol.kind != EXG_SYMBOL_FUNCTION || !symbol.section)
				continue;

			const uint64_t address =
				debug.sections.items[symbol.section].address + symbol.offset;

			symbol.section = exg_object_section_at(object, address);
			symbol.offset = address - object->sections.items[symbol.section].address;
			exg_push(object->symbols, symbol);
		}
		object->stripped = debug.stripped;
		object->debug_file = file.release();
	}
	exg_object_free(&debug);
}

bool exg_object_read(exg_object *object, const void *bytes, size_t size, exg_error *error)
{
	const StringRef contents(static_cast<const char *>(bytes), size);
	auto opened = createBinary({contents, ""});
	const Binary *binary = opened ? opened->get() : nullptr;
	const std::string why_not = toString(opened.takeError());
	const auto *file = dyn_cast_if_present<ELF64LEObjectFile>(binary);

	exg_object_clear(object);
	if (file && file->getELFFile().getHeader().e_machine == ELF::EM_X86_64)
		return Reader{file->getELFFile(), *object, error}.read();
	if (!binary && contents.starts_with(ELF::ElfMagic))
		return exg_fail(error, "this ELF file is truncated or damaged (%.200s)",
		                why_not.c_str());
	return exg_fail(error, "%s", refusal_of(binary, contents));
}

void exg_object_clear(exg_object *object)
{
	object->sections.count = object->symbols.count = object->relocations.count = 0;
	object->linked = object->fixed_addresses = false;
	delete static_cast<MemoryBuffer *>(object->debug_file);
	object->debug_file = nullptr;
}

void exg_object_free(exg_object *object)
{
	exg_object_clear(object);
	free(object->sections.items);
	free(object->symbols.items);
	free(object->relocations.items);
}

const exg_relocation *exg_object_relocation(const exg_object *object, size_t from, size_t to)
{
	const ArrayRef all(object->relocations.items, object->relocations.count);
	const auto *found =
		partition_point(all, [=](const auto &one) { return one.position < from; });

	return found != all.end() && found->position < to ? found : nullptr;
}

size_t exg_object_section_at(const exg_object *object, uint64_t address)
{
	for (size_t i = 1; object->linked && i < object->sections.count; i++) {
		const exg_object_section &section = object->sections.items[i];

		if (section.loaded && address - section.address < section.size)
			return i;
	}
	return 0;
}

void exg_demangle(const char *symbol, exg_buffer *out)
{
	exg_buffer_puts(out, demangle(symbol).c_str());
}
