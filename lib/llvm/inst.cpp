// inst.cpp: the part of mc.h that converts, prints, encodes and decodes one instruction.
#include "llvm/context.hpp"

#include <algorithm>
#include <cstring>

#include <llvm/MC/MCExpr.h>
#include <llvm/MC/MCFixup.h>
#include <llvm/Support/raw_ostream.h>

using namespace llvm;

MCInst exg_to_mcinst(const exg_inst &inst)
{
	MCInst made;

	made.setOpcode(inst.opcode);
	made.setFlags(inst.prefixes);
	for (const exg_operand &operand : ArrayRef(inst.operands, inst.operand_count)) {
		if (operand.kind == EXG_OPERAND_REGISTER)
			made.addOperand(MCOperand::createReg(static_cast<unsigned>(operand.value)));
		else if (operand.kind == EXG_OPERAND_INTEGER)
			made.addOperand(MCOperand::createImm(operand.value));
		else
			made.addOperand(
				MCOperand::createDFPImm(static_cast<uint64_t>(operand.value)));
	}
	return made;
}

bool exg_from_mcinst(const MCInst &from, exg_inst &to)
{
	to = {};
	to.opcode = from.getOpcode();
	to.prefixes = from.getFlags();
	if (from.getNumOperands() > EXG_MAX_OPERANDS)
		return false;
	for (const MCOperand &operand : from) {
		exg_operand &made = to.operands[to.operand_count++];

		made.kind = operand.isReg() ? EXG_OPERAND_REGISTER : EXG_OPERAND_INTEGER;
		if (operand.isReg())
			made.value = static_cast<unsigned>(operand.getReg());
		else if (operand.isImm())
			made.value = operand.getImm();
		else if (operand.isExpr() && !operand.getExpr()->evaluateAsAbsolute(made.value))
			made.value = 0;
	}
	return true;
}

void exg_print_mcinst(const exg_target *target, const MCInst &inst, bool intel, exg_buffer *out)
{
	const exg_x86 &x86 = exg_x86_get();
	SmallString<128> raw, text;
	raw_svector_ostream stream(raw);

	x86.printers[intel]->printInst(&inst, 0, "", target ? *target->subtarget : *x86.baseline,
	                               stream);
	for (char c : StringRef(raw).trim()) {
		const bool blank = c == ' ' || c == '\t' || c == '\n';

		if (!blank || text.back() != ' ')
			text.push_back(blank ? ' ' : c);
	}
	exg_buffer_add(out, text.data(), text.size());
}

void exg_inst_print(exg_target *target, const exg_inst *inst, exg_buffer *out)
{
	exg_print_mcinst(target, exg_to_mcinst(*inst), false, out);
}

void exg_inst_print_intel(exg_target *target, const exg_inst *inst, exg_buffer *out)
{
	exg_print_mcinst(target, exg_to_mcinst(*inst), true, out);
}

// The emitter leaves a branch's displacement, the instruction's last field, to a fix-up.
static void fill_displacement(const exg_inst &inst, const MCFixup &fixup,
                              SmallVectorImpl<char> &bytes)
{
	const MCInstrDesc &desc = exg_x86_get().instructions->get(inst.opcode);

	for (unsigned i = 0; i < inst.operand_count && i < desc.getNumOperands(); i++)
		if (desc.operands()[i].OperandType == MCOI::OPERAND_PCREL)
			memcpy(&bytes[fixup.getOffset()], &inst.operands[i].value,
			       std::min<size_t>(bytes.size() - fixup.getOffset(), sizeof(int64_t)));
}

// LLVM ends the process when ah, ch, dh or bh meets a REX, REX2 or EVEX prefix. Encoding with
// al in their place shows whether the instruction has one.
static bool high_byte_meets_prefix(exg_target *target, exg_inst inst)
{
	static const int high_bytes = exg_register_class_named("GR8_ABCD_H");
	SmallString<32> bytes;
	SmallVector<MCFixup, 2> fixups;
	bool found = false;

	for (exg_operand &operand : MutableArrayRef(inst.operands, inst.operand_count)) {
		if (operand.kind == EXG_OPERAND_REGISTER &&
		    exg_register_class_has(high_bytes, static_cast<unsigned>(operand.value))) {
			operand.value = exg_register_find("AL");
			found = true;
		}
	}
	if (!found)
		return false;
	target->emitter->encodeInstruction(exg_to_mcinst(inst), bytes, fixups, *target->subtarget);

	const StringRef rest = bytes.str().ltrim(EXG_LEGACY_PREFIXES);

	return rest.empty() || (rest[0] & 0xf0) == 0x40 || rest[0] == '\x62' || rest[0] == '\xd5';
}

bool exg_inst_encode_unchecked(exg_target *target, const exg_inst *inst, exg_buffer *out)
{
	SmallString<32> bytes;
	SmallVector<MCFixup, 2> fixups;

	if (high_byte_meets_prefix(target, *inst))
		return false;
	target->encoding_failed = false;
	target->emitter->encodeInstruction(exg_to_mcinst(*inst), bytes, fixups, *target->subtarget);
	if (target->encoding_failed || bytes.empty())
		return false;
	for (const MCFixup &fixup : fixups)
		fill_displacement(*inst, fixup, bytes);
	exg_buffer_add(out, bytes.data(), bytes.size());
	return true;
}

size_t exg_inst_decode(exg_target *target, const void *bytes, size_t length, exg_inst *inst,
                       exg_buffer *text)
{
	MCInst decoded;
	uint64_t size = 0;

	if (target->disassembler->getInstruction(
		    decoded, size, ArrayRef(static_cast<const uint8_t *>(bytes), length), 0,
		    nulls()) != MCDisassembler::Success ||
	    !exg_from_mcinst(decoded, *inst))
		return 0;
	if (text) {
		SmallString<128> raw;
		raw_svector_ostream stream(raw);

		exg_x86_get().printers[0]->printInst(&decoded, 0, "", *target->subtarget, stream);
		exg_buffer_add(text, raw.data(), raw.size());
	}
	return size;
}
