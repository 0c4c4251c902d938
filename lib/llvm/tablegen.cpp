#include "llvm/tablegen.h"

#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/TableGen/Parser.h>
#include <llvm/TableGen/Record.h>

using namespace llvm;

struct exg_td {
	SourceMgr sources;
	RecordKeeper records;
};

template <typename Kind> static const Kind *as(const exg_td_value *value)
{
	return dyn_cast_if_present<Kind>(reinterpret_cast<const Init *>(value));
}

static const exg_td_value *wrap(const Init *value)
{
	return reinterpret_cast<const exg_td_value *>(value);
}

exg_td *exg_td_parse(const char *path, const char *text, const char *const *include_dirs,
                     size_t dir_count)
{
	auto td = std::make_unique<exg_td>();

	td->sources.AddNewSourceBuffer(MemoryBuffer::getMemBufferCopy(text, path), SMLoc());
	td->sources.setIncludeDirs({include_dirs, include_dirs + dir_count});
	return TableGenParseFile(td->sources, td->records) ? nullptr : td.release();
}

void exg_td_free(exg_td *td)
{
	delete td;
}

const exg_td_value *exg_td_records(exg_td *td, const char *class_name)
{
	// The parser's values became const in LLVM 20.
	std::vector<decltype(std::declval<ListInit>().getElement(0))> found;

	for (auto *record : td->records.getAllDerivedDefinitionsIfDefined(class_name))
		found.push_back(record->getDefInit());
	return wrap(ListInit::get(found, RecordRecTy::get(td->records, {})));
}

bool exg_td_defines(exg_td *td, const char *name)
{
	return td->records.getDef(name) || td->records.getClass(name);
}

bool exg_td_is(const exg_td_value *record, const char *class_name)
{
	return as<DefInit>(record) && as<DefInit>(record)->getDef()->isSubClassOf(class_name);
}

const exg_td_value *exg_td_field(const exg_td_value *record, const char *name)
{
	const RecordVal *field =
		as<DefInit>(record) ? as<DefInit>(record)->getDef()->getValue(name) : nullptr;

	return field && !isa<UnsetInit>(field->getValue()) ? wrap(field->getValue()) : nullptr;
}

// LLVM keeps names and strings in a pool, each followed by a NUL.
const char *exg_td_text(const exg_td_value *value)
{
	if (const auto *dag = as<DagInit>(value))
		value = wrap(dag->getOperator());
	if (const auto *record = as<DefInit>(value))
		value = wrap(record->getDef()->getNameInit());
	return as<StringInit>(value) ? as<StringInit>(value)->getValue().begin() : "";
}

int64_t exg_td_number(const exg_td_value *value)
{
	if (const auto *bit = as<BitInit>(value))
		return bit->getValue();
	return as<IntInit>(value) ? as<IntInit>(value)->getValue() : 0;
}

size_t exg_td_count(const exg_td_value *value)
{
	if (const auto *dag = as<DagInit>(value))
		return dag->getNumArgs();
	return as<ListInit>(value) ? as<ListInit>(value)->size() : 0;
}

const exg_td_value *exg_td_item(const exg_td_value *value, size_t index)
{
	if (index >= exg_td_count(value))
		return nullptr;
	if (const auto *dag = as<DagInit>(value))
		return wrap(dag->getArg(unsigned(index)));
	return wrap(as<ListInit>(value)->getElement(unsigned(index)));
}

exg_td_location exg_td_locate(exg_td *td, const exg_td_value *record)
{
	if (!as<DefInit>(record) || as<DefInit>(record)->getDef()->getLoc().empty())
		return {};

	const SMLoc outermost = as<DefInit>(record)->getDef()->getLoc().back();
	const unsigned id = td->sources.FindBufferContainingLoc(outermost);

	if (!id)
		return {};

	const MemoryBuffer &file = *td->sources.getMemoryBuffer(id);

	return {file.getBufferIdentifier().begin(), file.getBufferStart(),
	        size_t(outermost.getPointer() - file.getBufferStart())};
}
