#include "llvm/object.h"

#include <llvm/DebugInfo/Symbolize/Symbolize.h>
#include <llvm/Demangle/Demangle.h>

using namespace llvm;

static const char *known(const std::string &text)
{
	return text == DILineInfo::BadString ? "" : text.c_str();
}

static symbolize::LLVMSymbolizer &symbolizer()
{
	static symbolize::LLVMSymbolizer *only;

	if (!only) {
		symbolize::LLVMSymbolizer::Options options;

		options.Demangle = false;
		only = new symbolize::LLVMSymbolizer(options);
	}
	return *only;
}

void exg_symbolize(const char *path, uint64_t address,
                   void (*take)(const exg_source_frame *, void *), void *context)
{
	auto frames = symbolizer().symbolizeInlinedCode(
		std::string(path), {address, object::SectionedAddress::UndefSection});

	if (!frames) {
		consumeError(frames.takeError());
		return;
	}
	for (unsigned i = 0; i < frames->getNumberOfFrames(); i++) {
		const DILineInfo &found = frames->getFrame(i);
		const exg_source_frame frame = {known(found.FunctionName), known(found.FileName),
		                                found.Line};

		take(&frame, context);
	}
}

void exg_symbolize_data(const char *path, uint64_t address, exg_buffer *name)
{
	auto found = symbolizer().symbolizeData(std::string(path),
	                                        {address, object::SectionedAddress::UndefSection});

	if (!found)
		consumeError(found.takeError());
	else if (address - found->Start < found->Size)
		exg_buffer_printf(name, "%s+%" PRIu64, demangle(found->Name).c_str(),
		                  address - found->Start);
}
