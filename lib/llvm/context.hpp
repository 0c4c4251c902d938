// context.hpp: the LLVM objects behind the C headers, for the bridge's own files.
#ifndef EXG_LLVM_CONTEXT_HPP
#define EXG_LLVM_CONTEXT_HPP

#include <memory>
#include <string>

#include <llvm/Config/llvm-config.h>
#include <llvm/MC/MCAsmInfo.h>
#include <llvm/MC/MCCodeEmitter.h>
#include <llvm/MC/MCContext.h>
#include <llvm/MC/MCDisassembler/MCDisassembler.h>
#include <llvm/MC/MCInst.h>
#include <llvm/MC/MCInstPrinter.h>
#include <llvm/MC/MCInstrInfo.h>
#include <llvm/MC/MCRegisterInfo.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/MCTargetOptions.h>
#include <llvm/MC/TargetRegistry.h>

#include "llvm/mc.h"

// What all x86-64 CPUs share; made on first use.
struct exg_x86 {
	llvm::Triple triple;
	const llvm::Target *target;
	llvm::MCTargetOptions options;
	std::unique_ptr<llvm::MCRegisterInfo> registers;
	std::unique_ptr<llvm::MCInstrInfo> instructions;
	std::unique_ptr<llvm::MCAsmInfo> syntax;
	std::unique_ptr<llvm::MCSubtargetInfo> baseline;
	// What llvm-mc assembles for when it is given no CPU. It decides only the NOPs that align
	// code.
	std::unique_ptr<llvm::MCSubtargetInfo> generic;
	std::unique_ptr<llvm::MCInstPrinter> printers[2]; // AT&T's and Intel's
};

const exg_x86 &exg_x86_get();

struct exg_target {
	std::string cpu;
	std::unique_ptr<llvm::MCSubtargetInfo> subtarget;
	std::unique_ptr<llvm::MCContext> context;

	std::unique_ptr<llvm::MCCodeEmitter> emitter;
	std::unique_ptr<llvm::MCDisassembler> disassembler;
	bool encoding_failed = false;
};

// EXG_PUSH, for C++.
template <class List, class Item> void exg_push(List &list, const Item &item)
{
	list.items = static_cast<Item *>(
		exg_grow(list.items, &list.capacity, list.count + 1, sizeof item));
	list.items[list.count++] = item;
}

int exg_register_class_named(const char *name);

void exg_print_mcinst(const exg_target *target, const llvm::MCInst &inst, bool intel,
                      exg_buffer *out);
llvm::MCInst exg_to_mcinst(const exg_inst &inst);
// A symbolic operand becomes its value, or 0. False when there are too many operands.
bool exg_from_mcinst(const llvm::MCInst &from, exg_inst &to);

#endif
