#include "llvm/assembler.h"

#include <algorithm>
#include <cstring>
#include <functional>
#include <vector>

#include <llvm/ADT/StringExtras.h>
#include <llvm/MC/MCAsmBackend.h>
#include <llvm/MC/MCAssembler.h>
#include <llvm/MC/MCELFStreamer.h>
#include <llvm/MC/MCObjectFileInfo.h>
#include <llvm/MC/MCObjectWriter.h>
#include <llvm/MC/MCParser/AsmLexer.h>
#include <llvm/MC/MCParser/MCAsmParser.h>
#include <llvm/MC/MCParser/MCAsmParserExtension.h>
#include <llvm/MC/MCParser/MCTargetAsmParser.h>
#include <llvm/Support/SourceMgr.h>

#include "llvm/context.hpp"

extern "C" void LLVMInitializeX86AsmParser();

using namespace llvm;

namespace
{

// A text, and what LLVM needs to read it.
struct Source {
	const exg_x86 &x86 = exg_x86_get();
	SourceMgr buffers;
	MCContext context;
	std::unique_ptr<MCObjectFileInfo> sections;
	std::function<void(const SMDiagnostic &)> on_message;

	Source(StringRef text, const MCTargetOptions &options)
	    : context(x86.triple, x86.syntax.get(), x86.registers.get(), x86.generic.get(),
	              &buffers, &options)
	{
		buffers.AddNewSourceBuffer(MemoryBuffer::getMemBuffer(text), SMLoc());
		context.setDiagnosticHandler(
			[this](const SMDiagnostic &message, auto &&...) { on_message(message); });
		sections.reset(x86.target->createMCObjectFileInfo(context, false));
		context.setObjectFileInfo(sections.get());
	}
};

struct Parser {
	std::unique_ptr<MCAsmParser> generic;
	std::unique_ptr<MCTargetAsmParser> specific;

	Parser(Source &source, MCStreamer &streamer)
	{
		const exg_x86 &x86 = source.x86;
		const MCSubtargetInfo &subtarget = *x86.generic;

		LLVMInitializeX86AsmParser();
		x86.target->createNullTargetStreamer(streamer); // the streamer owns it
		streamer.initSections(false, subtarget);
		generic.reset(
			createMCAsmParser(source.buffers, source.context, streamer, *x86.syntax));
		specific.reset(x86.target->createMCAsmParser(subtarget, *generic, *x86.instructions,
		                                             x86.options));
		generic->setTargetParser(*specific);
	}

	void run() const
	{
		const bool sections_are_set_up = true, leave_unfinished = true;

		generic->Run(sections_are_set_up, leave_unfinished);
	}
};

bool has_symbol(const MCInst &inst)
{
	return any_of(inst, [](const MCOperand &operand) { return operand.isExpr(); });
}

bool has_branch_target(const MCInst &inst)
{
	return any_of(exg_x86_get().instructions->get(inst.getOpcode()).operands(),
	              [](const MCOperandInfo &operand) {
			      return operand.OperandType == MCOI::OPERAND_PCREL;
		      });
}

struct LineStreamer final : MCStreamer {
	exg_inst *inst = nullptr;
	unsigned instructions = 0;
	bool plain = true;
	bool defined_symbol = false;

	explicit LineStreamer(MCContext &context) : MCStreamer(context)
	{
	}

	void emitInstruction(const MCInst &parsed, const MCSubtargetInfo &) override
	{
		instructions++;
		plain = plain && !has_symbol(parsed) && !has_branch_target(parsed) &&
		        exg_from_mcinst(parsed, *inst);
	}

	void emitLabel(MCSymbol *symbol, SMLoc at) override
	{
		defined_symbol = true;
		MCStreamer::emitLabel(symbol, at);
	}

	void emitAssignment(MCSymbol *, const MCExpr *) override
	{
		defined_symbol = true;
	}

	bool emitSymbolAttribute(MCSymbol *, MCSymbolAttr) override
	{
		return false;
	}

	void emitCommonSymbol(MCSymbol *, uint64_t, Align) override
	{
	}

	void emitZerofill(MCSection *, MCSymbol *, uint64_t, Align, SMLoc) override
	{
	}
};

// Setting a parser up costs as much as fifty lines, so one is pointed at line after line.
struct LineParser {
	static constexpr size_t longest_line = 255;
	// The context keeps every expression until it is destroyed.
	static constexpr unsigned most_lines = 4096;

	char text[longest_line + 1] = {};
	Source source{StringRef(text, longest_line), exg_x86_get().options};
	LineStreamer streamer{source.context};
	Parser parser{source, streamer};
	unsigned lines = 0;

	LineParser()
	{
		source.on_message = [this](const SMDiagnostic &) { streamer.plain = false; };
		streamer.defined_symbol = false;
	}

	bool spent() const
	{
		return lines == most_lines || streamer.defined_symbol;
	}

	bool parse(StringRef line, exg_inst *inst)
	{
		lines++;
		*std::copy(line.begin(), line.end(), text) = '\0';
		streamer.inst = inst;
		streamer.instructions = 0;
		streamer.plain = true;
		static_cast<AsmLexer &>(parser.generic->getLexer())
			.setBuffer(StringRef(text, line.size()));
		parser.run();
		return streamer.instructions == 1 && streamer.plain && !streamer.defined_symbol;
	}
};

// An ELF streamer that also notes which line gave which bytes.
class Recorder final : public MCELFStreamer
{
public:
	Recorder(exg_target *target, Source &source, std::unique_ptr<MCAsmBackend> backend,
	         std::unique_ptr<MCObjectWriter> writer, exg_assembly &assembly)
	    : MCELFStreamer(source.context, std::move(backend), std::move(writer),
	                    std::unique_ptr<MCCodeEmitter>(source.x86.target->createMCCodeEmitter(
				    *source.x86.instructions, source.context))),
	      target(target), source(source), assembly(assembly),
	      text(source.buffers.getMemoryBuffer(1)->getBuffer())
	{
		source.on_message = [this](const SMDiagnostic &message) { hear(message); };
	}

	// False when the object is not to be trusted.
	bool record(const Parser &reader)
	{
		parser = reader.generic.get();
		reader.run();
		parser = nullptr;
		if (!getContext().hadError())
			finish();
		if (getContext().hadError())
			return false;
		for (size_t i = 0; i < labels.size(); i++) {
			assembly.statements.items[i].section = labels[i]->getSection().getOrdinal();
			assembly.statements.items[i].offset =
				getAssembler().getSymbolOffset(*labels[i]);
		}
		return true;
	}

	unsigned long line_reached() const
	{
		const SMLoc at = getStartTokLoc();

		if (!in_text(at))
			return last_line;
		return 1 +
		       static_cast<unsigned long>(std::count(text.begin(), at.getPointer(), '\n'));
	}

	void emitInstruction(const MCInst &inst, const MCSubtargetInfo &subtarget) override
	{
		exg_inst copy;

		if (&subtarget != source.x86.generic.get() &&
		    !subtarget.checkFeatures("+64bit-mode"))
			return note(EXG_STATEMENT_ERROR, "only 64-bit code can be measured");
		if (!exg_from_mcinst(inst, copy))
			return note(EXG_STATEMENT_ERROR, "too many operands");
		note(EXG_STATEMENT_INSTRUCTION, "");

		exg_statement &statement = assembly.statements.items[assembly.statements.count - 1];

		statement.inst = copy;
		if (has_symbol(inst)) {
			statement.text = store(inst, false);
			statement.intel = store(inst, true);
		}
		MCELFStreamer::emitInstruction(inst, subtarget);
	}

	void emitBytes(StringRef bytes) override
	{
		note_filler(EXG_STATEMENT_DATA);
		MCELFStreamer::emitBytes(bytes);
	}

	void emitValueImpl(const MCExpr *value, unsigned size, SMLoc at) override
	{
		note_filler(EXG_STATEMENT_DATA);
		MCELFStreamer::emitValueImpl(value, size, at);
	}

	void emitFill(const MCExpr &size, uint64_t value, SMLoc at) override
	{
		note_filler(EXG_STATEMENT_DATA);
		MCELFStreamer::emitFill(size, value, at);
	}

	void emitFill(const MCExpr &count, int64_t size, int64_t value, SMLoc at) override
	{
		note_filler(EXG_STATEMENT_DATA);
		MCELFStreamer::emitFill(count, size, value, at);
	}

	void emitNops(int64_t size, int64_t longest, SMLoc at, const MCSubtargetInfo &cpu) override
	{
		note_filler(EXG_STATEMENT_DATA);
		MCELFStreamer::emitNops(size, longest, at, cpu);
	}

	void emitValueToOffset(const MCExpr *offset, unsigned char value, SMLoc at) override
	{
		note_filler(EXG_STATEMENT_DATA);
		MCELFStreamer::emitValueToOffset(offset, value, at);
	}

	void emitCodeAlignment(Align to, const MCSubtargetInfo *cpu, unsigned most) override
	{
		note_filler(EXG_STATEMENT_ALIGNMENT);
		MCELFStreamer::emitCodeAlignment(to, cpu, most);
	}

	using FillSize = std::conditional_t<LLVM_VERSION_MAJOR >= 21, uint8_t, unsigned>;

	void emitValueToAlignment(Align to, int64_t value, FillSize size, unsigned most) override
	{
		note_filler(EXG_STATEMENT_ALIGNMENT);
		MCELFStreamer::emitValueToAlignment(to, value, size, most);
	}

private:
	exg_target *target;
	Source &source;
	exg_assembly &assembly;
	StringRef text;
	MCAsmParser *parser = nullptr; // set while it runs
	std::vector<MCSymbol *> labels;
	unsigned long last_line = 0;
	unsigned buffers_seen = 1;
	bool error_in_expansion = false; // the last error still waits for its line
	SMLoc last_filler;

	bool in_text(SMLoc at) const
	{
		return at.getPointer() >= text.begin() && at.getPointer() <= text.end();
	}

	void move_to(SMLoc at)
	{
		if (in_text(at))
			last_line = source.buffers.FindLineNumber(at, 1);
	}

	// Each expansion is a new buffer. LLVM tells where it was called for only in the notes
	// that follow a message, the outermost last.
	void find_line()
	{
		const SMLoc at = getStartTokLoc();

		if (!in_text(at) && buffers_seen != source.buffers.getNumBuffers()) {
			buffers_seen = source.buffers.getNumBuffers();
			parser->Note(SMLoc::getFromPointer(text.begin()), "");
		}
		move_to(at);
	}

	void hear(const SMDiagnostic &message)
	{
		auto &list = assembly.statements;
		exg_statement *last = list.count ? &list.items[list.count - 1] : nullptr;

		move_to(message.getLoc());
		if (message.getKind() == SourceMgr::DK_Error) {
			error_in_expansion = parser && !in_text(message.getLoc());
			add(EXG_STATEMENT_ERROR, message.getMessage());
		} else if (error_in_expansion && last && in_text(message.getLoc())) {
			last->line = last_line;
			error_in_expansion = false;
		}
	}

	size_t store(StringRef words)
	{
		return words.empty() ? 0 : exg_buffer_store(&assembly.texts, words.str().c_str());
	}

	void add(exg_statement_kind kind, StringRef words)
	{
		exg_push(assembly.statements,
		         exg_statement{kind, 0, 0, last_line, store(words), 0, {}});
		if (parser) {
			labels.push_back(getContext().createTempSymbol());
			emitLabel(labels.back());
		}
	}

	void note(exg_statement_kind kind, StringRef words)
	{
		error_in_expansion = false;
		find_line();
		add(kind, words);
	}

	// One directive may come as many calls.
	void note_filler(exg_statement_kind kind)
	{
		if (!parser || getStartTokLoc() == last_filler)
			return;
		last_filler = getStartTokLoc();
		if (getCurrentSectionOnly()->isText() || getCurrentSectionOnly()->hasInstructions())
			note(kind, "");
	}

	size_t store(const MCInst &inst, bool intel)
	{
		const size_t start = exg_buffer_store(&assembly.texts, "");

		exg_print_mcinst(target, inst, intel, &assembly.texts);
		return start;
	}
};

// Takes away the directives that reach outside the text: other files, and stdout.
struct Confinement final : MCAsmParserExtension {
	explicit Confinement(MCAsmParser &parser)
	{
		Initialize(parser);
		for (const char *name : {".include", ".incbin", ".print"}) {
			// A handler sees only this letter case; the alias removes every other.
			parser.addAliasForDirective(name, "no directive");
			parser.addDirectiveHandler(name, {this, refuse});
		}
	}

	static bool refuse(MCAsmParserExtension *self, StringRef name, SMLoc at)
	{
		return self->Error(at, name + " is not supported; a snippet must stand by itself");
	}
};

const Recorder *volatile running;

} // namespace

bool exg_text_parse(const char *line, exg_inst *inst)
{
	static LineParser *parser;
	const StringRef text(line);

	// No directive, which could change how later lines read, is without a dot.
	if (text.size() > LineParser::longest_line || text.contains('.'))
		return false;
	if (!parser || parser->spent()) {
		delete parser;
		parser = new LineParser;
	}
	return parser->parse(text, inst);
}

bool exg_text_parses_as(exg_target *target, const char *line, const exg_inst *inst)
{
	exg_inst parsed;

	if (!exg_text_parse(line, &parsed) || parsed.opcode != inst->opcode ||
	    !std::equal(parsed.operands, parsed.operands + parsed.operand_count, inst->operands,
	                inst->operands + inst->operand_count,
	                [](const exg_operand &a, const exg_operand &b) {
				return a.kind == b.kind && a.value == b.value;
			}))
		return false;
	if (parsed.prefixes == inst->prefixes)
		return true;

	EXG_SCOPED(buffer) got = {}, wanted = {};

	return exg_inst_encode(target, &parsed, &got) && exg_inst_encode(target, inst, &wanted) &&
	       StringRef(got.data, got.length) == StringRef(wanted.data, wanted.length);
}

void exg_text_assemble(exg_target *target, const exg_buffer *text, bool intel,
                       exg_assembly *assembly)
{
	const exg_x86 &x86 = exg_x86_get();
	MCTargetOptions options;
	SmallString<0> object;
	raw_svector_ostream stream(object);

	options.MCSaveTempLabels = true;

	Source source(StringRef(exg_buffer_text(text), text->length), options);
	std::unique_ptr<MCAsmBackend> backend(
		x86.target->createMCAsmBackend(*x86.generic, *x86.registers, options));
	auto writer = backend->createObjectWriter(stream);
	Recorder recorder(target, source, std::move(backend), std::move(writer), *assembly);
	const Parser parser(source, recorder);
	const Confinement confinement(*parser.generic);

	// The recorder's own labels stay out of the object.
	source.context.setUseNamesOnTempLabels(false);
	parser.generic->setAssemblerDialect(intel);
	running = &recorder;
	if (recorder.record(parser))
		exg_buffer_add(&assembly->object, object.data(), object.size());
	running = nullptr;
}

void exg_assembly_free(exg_assembly *assembly)
{
	exg_buffer_free(&assembly->object);
	exg_buffer_free(&assembly->texts);
	free(assembly->statements.items);
	*assembly = {};
}

unsigned long exg_text_line_reached(void)
{
	return running ? running->line_reached() : 0;
}
