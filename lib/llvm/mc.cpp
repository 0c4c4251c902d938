#include "llvm/context.hpp"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <vector>

#include <llvm/Support/SourceMgr.h>

#include "llvm/host.h"

extern "C" void LLVMInitializeX86TargetInfo();
extern "C" void LLVMInitializeX86TargetMC();
extern "C" void LLVMInitializeX86Disassembler();

using namespace llvm;

// LLVM 22 takes a triple as an object, LLVM 19 as text.
static auto triple_argument(const Triple &triple)
{
#if LLVM_VERSION_MAJOR >= 22
	return triple;
#else
	return triple.str();
#endif
}

static exg_x86 *make_x86()
{
	auto *x86 = new exg_x86;
	std::string unused;

	LLVMInitializeX86TargetInfo();
	LLVMInitializeX86TargetMC();
	LLVMInitializeX86Disassembler();
	x86->triple = Triple("x86_64-unknown-linux-gnu");

	const auto triple = triple_argument(x86->triple);

	x86->target = TargetRegistry::lookupTarget(triple, unused);
	x86->registers.reset(x86->target->createMCRegInfo(triple));
	x86->instructions.reset(x86->target->createMCInstrInfo());
	x86->syntax.reset(x86->target->createMCAsmInfo(*x86->registers, triple, x86->options));
	x86->baseline.reset(x86->target->createMCSubtargetInfo(triple, "x86-64", ""));
	x86->generic.reset(x86->target->createMCSubtargetInfo(triple, "", ""));
	for (unsigned syntax = 0; syntax < EXG_COUNT(x86->printers); syntax++)
		x86->printers[syntax].reset(x86->target->createMCInstPrinter(
			x86->triple, syntax, *x86->syntax, *x86->instructions, *x86->registers));
	return x86;
}

const exg_x86 &exg_x86_get()
{
	static const exg_x86 *const x86 = make_x86();

	return *x86;
}

static const MCRegisterInfo &registers()
{
	return *exg_x86_get().registers;
}

static const MCInstrInfo &instructions()
{
	return *exg_x86_get().instructions;
}

template <typename Table> static auto find_key(const Table &table, StringRef key)
{
	auto found = std::find_if(table.begin(), table.end(), [&](const auto &entry) {
		return key.equals_insensitive(entry.Key);
	});

	return found == table.end() ? nullptr : &*found;
}

template <typename Table>
static bool refuse_key(const Table &table, const char *kind, const std::string &key,
                       exg_error *error)
{
	exg_suggestions nearest = {};

	nearest.typed = key.c_str();
	for (const auto &entry : table)
		exg_suggest(&nearest, entry.Key);
	return exg_fail(error, "unknown %s '%.80s'%s", kind, key.c_str(),
	                nearest.count ? exg_suggestions_text(&nearest)
	                              : "; llvm-mc -mcpu=help lists the names");
}

// LLVM only warns of an unknown feature, so each is looked up first. No sign means +.
static bool add_features(StringRef list, bool must_be_known, std::string &to, exg_error *error)
{
	const auto known = exg_x86_get().baseline->getAllProcessorFeatures();
	SmallVector<StringRef> words;

	list.split(words, ',', -1, false);
	for (StringRef word : words) {
		word = word.trim();

		const bool off = word.consume_front("-");

		word.consume_front("+");
		if (const auto *feature = find_key(known, word))
			to += std::string(to.empty() ? "" : ",") + (off ? "-" : "+") + feature->Key;
		else if (must_be_known)
			return refuse_key(known, "feature", word.str(), error);
	}
	return true;
}

exg_target *exg_target_open(const char *cpu, const char *features, exg_error *error)
{
	const exg_x86 &x86 = exg_x86_get();
	const bool host = !cpu || strcasecmp(cpu, "native") == 0;
	const auto cpus = x86.baseline->getAllProcessorDescriptions();
	const auto *found = find_key(cpus, host ? exg_host_cpu() : cpu);
	std::string all_features;

	if (!found) {
		refuse_key(cpus, "CPU", host ? exg_host_cpu() : cpu, error);
		return nullptr;
	}
	if (!add_features(host ? exg_host_features() : "", false, all_features, error) ||
	    !add_features(features ? features : "", true, all_features, error))
		return nullptr;

	auto *target = new exg_target;

	target->cpu = found->Key;
	target->subtarget.reset(x86.target->createMCSubtargetInfo(triple_argument(x86.triple),
	                                                          target->cpu, all_features));
	target->context = std::make_unique<MCContext>(x86.triple, x86.syntax.get(),
	                                              x86.registers.get(), target->subtarget.get());
	target->context->setDiagnosticHandler(
		[target](const SMDiagnostic &, bool, const SourceMgr &,
	                 std::vector<const MDNode *> &) { target->encoding_failed = true; });
	target->emitter.reset(x86.target->createMCCodeEmitter(*x86.instructions, *target->context));
	target->disassembler.reset(
		x86.target->createMCDisassembler(*target->subtarget, *target->context));
	return target;
}

void exg_target_close(exg_target *target)
{
	delete target;
}

const char *exg_target_cpu(const exg_target *target)
{
	return target->cpu.c_str();
}

bool exg_target_has_feature(const exg_target *target, const char *name)
{
	const auto known = target->subtarget->getAllProcessorFeatures();
	const auto *found = std::lower_bound(known.begin(), known.end(), StringRef(name));

	return found != known.end() && strcmp(found->Key, name) == 0 &&
	       target->subtarget->getFeatureBits()[found->Value];
}

unsigned exg_register_count(void)
{
	return registers().getNumRegs();
}

const char *exg_register_name(unsigned reg)
{
	return registers().getName(reg);
}

unsigned exg_register_find(const char *name)
{
	static const StringMap<unsigned> numbers = [] {
		StringMap<unsigned> all;

		for (unsigned reg = 1; reg < exg_register_count(); reg++)
			all[exg_register_name(reg)] = reg;
		return all;
	}();
	const unsigned reg = numbers.lookup(name);

	return reg ? reg : numbers.lookup(StringRef(name).upper());
}

bool exg_registers_overlap(unsigned a, unsigned b)
{
	return a && b && registers().regsOverlap(a, b);
}

struct exg_register_class exg_register_class(int id)
{
	const MCRegisterClass &found = registers().getRegClass(static_cast<unsigned>(id));

	return {registers().getRegClassName(&found), found.begin(), found.getNumRegs()};
}

bool exg_register_class_has(int id, unsigned reg)
{
	return registers().getRegClass(static_cast<unsigned>(id)).contains(reg);
}

int exg_register_class_named(const char *name)
{
	for (const MCRegisterClass &each : registers().regclasses())
		if (strcmp(registers().getRegClassName(&each), name) == 0)
			return static_cast<int>(each.getID());
	return -1;
}

unsigned exg_opcode_count(void)
{
	return instructions().getNumOpcodes();
}

const char *exg_opcode_name(unsigned opcode)
{
	return instructions().getName(opcode).data();
}

// LLVM numbers opcodes in a few runs, each sorted by name: these are where the runs start.
// Searching them costs no start-up time, as a table of every name would.
static std::vector<unsigned> sorted_runs()
{
	std::vector<unsigned> starts = {0};

	for (unsigned opcode = 1; opcode < exg_opcode_count(); opcode++)
		if (strcmp(exg_opcode_name(opcode - 1), exg_opcode_name(opcode)) > 0)
			starts.push_back(opcode);
	starts.push_back(exg_opcode_count());
	return starts;
}

static bool find_in_any_case(StringRef name, unsigned *opcode)
{
	static const StringMap<unsigned> numbers = [] {
		StringMap<unsigned> all(exg_opcode_count());

		for (unsigned each = 0; each < exg_opcode_count(); each++)
			all.try_emplace(StringRef(exg_opcode_name(each)).lower(), each);
		return all;
	}();
	const auto found = numbers.find(name.lower());

	if (found != numbers.end())
		*opcode = found->second;
	return found != numbers.end();
}

bool exg_opcode_find(const char *name, unsigned *opcode)
{
	static const std::vector<unsigned> runs = sorted_runs();

	for (size_t run = runs.size() - 1; run > 0; run--) {
		for (unsigned low = runs[run - 1], high = runs[run]; low < high;) {
			const int order = strcmp(name, exg_opcode_name(*opcode = (low + high) / 2));

			if (order == 0)
				return true;
			if (order < 0)
				high = *opcode;
			else
				low = *opcode + 1;
		}
	}
	return find_in_any_case(name, opcode);
}

bool exg_opcode_unknown(const char *name, exg_error *error)
{
	// A search takes milliseconds, and an old file may have thousands of renamed opcodes.
	static std::atomic<unsigned> searches;
	const bool search = searches++ < 32;
	exg_suggestions nearest = {};

	nearest.typed = name;
	for (unsigned opcode = 0; search && opcode < exg_opcode_count(); opcode++)
		exg_suggest(&nearest, exg_opcode_name(opcode));
	return exg_fail(error, "unknown opcode '%.80s'%s", name,
	                nearest.count ? exg_suggestions_text(&nearest)
	                              : "; exg-gen --list shows the names");
}

static int register_class_of(const MCOperandInfo &operand)
{
#if LLVM_VERSION_MAJOR >= 22
	static const unsigned mode =
		exg_x86_get().baseline->getHwMode(MCSubtargetInfo::HwMode_RegInfo);

	return instructions().getOpRegClassID(operand, mode);
#else
	static const int pointer = exg_register_class_named("GR64");

	return operand.isLookupPtrRegClass() ? pointer : operand.RegClass;
#endif
}

static exg_operand_role role_of(const MCOperandInfo &operand)
{
	switch (operand.OperandType) {
	case MCOI::OPERAND_MEMORY:
		return EXG_ROLE_MEMORY;
	case MCOI::OPERAND_PCREL:
		return EXG_ROLE_BRANCH_TARGET;
	case MCOI::OPERAND_FIRST_TARGET:
		return EXG_ROLE_ROUNDING;
	case MCOI::OPERAND_FIRST_TARGET + 1:
		return EXG_ROLE_CONDITION;
	default:
		return operand.RegClass >= 0 ? EXG_ROLE_REGISTER : EXG_ROLE_IMMEDIATE;
	}
}

// By its shape, since LEA's operands are not marked as memory.
static int find_memory_operand(const exg_opcode_info &info)
{
	static const int segments = exg_register_class_named("SEGMENT_REG");

	for (unsigned at = 0; at + EXG_MEM_OPERANDS <= info.operand_count; at++) {
		const exg_operand_info *part = &info.operands[at];

		if (part[EXG_MEM_BASE].register_class >= 0 &&
		    part[EXG_MEM_SCALE].register_class < 0 &&
		    part[EXG_MEM_INDEX].register_class >= 0 &&
		    part[EXG_MEM_DISP].register_class < 0 &&
		    part[EXG_MEM_SEGMENT].register_class == segments)
			return static_cast<int>(at);
	}
	return -1;
}

void exg_opcode_describe(unsigned opcode, exg_opcode_info *info)
{
	// The low bits of the x86 flags give the encoding's form, and form 0 is "none".
	const uint64_t form_mask = 127;
	const MCInstrDesc &desc = instructions().get(opcode);

	*info = {};
	info->name = exg_opcode_name(opcode);
	info->operand_count = std::min<unsigned>(desc.getNumOperands(), EXG_MAX_OPERANDS);
	info->def_count = desc.getNumDefs();
	for (unsigned i = 0; i < info->operand_count; i++)
		info->operands[i] = {role_of(desc.operands()[i]),
		                     register_class_of(desc.operands()[i]),
		                     desc.getOperandConstraint(i, MCOI::TIED_TO)};
	info->memory_operand = find_memory_operand(*info);
	for (int part = 0; info->memory_operand >= 0 && part < EXG_MEM_OPERANDS; part++)
		info->operands[info->memory_operand + part].role = EXG_ROLE_MEMORY;
	info->implicit_uses = desc.implicit_uses().data();
	info->implicit_use_count = static_cast<unsigned>(desc.implicit_uses().size());
	info->implicit_defs = desc.implicit_defs().data();
	info->implicit_def_count = static_cast<unsigned>(desc.implicit_defs().size());
	info->sched_class = desc.getSchedClass();
	// EH_RETURN has ret's form beside a register that no encoding can hold.
	info->pseudo = (desc.TSFlags & form_mask) == 0 || desc.isPseudo() ||
	               (desc.isReturn() && info->operand_count &&
	                info->operands[0].role == EXG_ROLE_REGISTER);
	info->may_load = desc.mayLoad();
	info->may_store = desc.mayStore();
	info->side_effects = desc.hasUnmodeledSideEffects();
	info->branch = desc.isBranch();
	info->conditional_branch = desc.isConditionalBranch();
	info->indirect_branch = desc.isIndirectBranch();
	info->call = desc.isCall();
	info->returns = desc.isReturn();
}
