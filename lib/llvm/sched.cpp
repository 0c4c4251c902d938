#include "llvm/sched.h"

#include <llvm/ADT/APInt.h>
#include <llvm/MC/MCInstrAnalysis.h>

#include "llvm/context.hpp"

using namespace llvm;

static const MCSchedModel &model_of(const exg_target *target)
{
	return target->subtarget->getSchedModel();
}

static bool renames_whole_registers(const MCSchedModel &model)
{
	const MCExtraProcessorInfo *extra = model.ExtraProcessorInfo;

	for (unsigned i = 0; extra && i < extra->NumRegisterCostEntries; i++)
		if (exg_register_class_has(int(extra->RegisterCostTable[i].RegisterClassID),
		                           exg_register_find("RAX")))
			return true;
	return false;
}

exg_sched_model exg_sched_model_read(const exg_target *target)
{
	const MCSchedModel &model = model_of(target);

	if (!model.hasInstrSchedModel())
		return {model.IssueWidth,       0, 0, false, model.MicroOpBufferSize,
		        model.MispredictPenalty};
	return {model.IssueWidth,        model.getNumProcResourceKinds(),
	        model.NumSchedClasses,   renames_whole_registers(model),
	        model.MicroOpBufferSize, model.MispredictPenalty};
}

exg_sched_resource exg_sched_resource_read(const exg_target *target, unsigned resource)
{
	const MCProcResourceDesc &desc = *model_of(target).getProcResource(resource);

	return {desc.Name, desc.NumUnits, desc.SubUnitsIdxBegin, desc.SuperIdx, desc.BufferSize};
}

template <typename T> static void allocate(T *&items, unsigned &count, unsigned wanted)
{
	items = static_cast<T *>(exg_alloc(wanted, sizeof(T)));
	count = wanted;
}

void exg_sched_class_read(const exg_target *target, unsigned id, exg_sched_class *to)
{
	const MCSubtargetInfo &subtarget = *target->subtarget;
	const MCSchedClassDesc *from = model_of(target).getSchedClassDesc(id);
	const auto advances = subtarget.getReadAdvanceEntries(*from);
	const MCWriteProcResEntry *uses = subtarget.getWriteProcResBegin(from);

	to->valid = from->isValid();
	to->variant = from->isVariant();
	to->uops = from->NumMicroOps;
	allocate(to->writes, to->write_count, from->NumWriteLatencyEntries);
	allocate(to->advances, to->advance_count, from->NumReadAdvanceEntries);
	allocate(to->uses, to->use_count, from->NumWriteProcResEntries);
	for (unsigned i = 0; i < to->write_count; i++) {
		const MCWriteLatencyEntry *write = subtarget.getWriteLatencyEntry(from, i);

		to->writes[i] = {write->Cycles, write->WriteResourceID};
	}
	for (unsigned i = 0; i < to->advance_count; i++)
		to->advances[i] = {advances[i].UseIdx, advances[i].WriteResourceID,
		                   advances[i].Cycles};
	for (unsigned i = 0; i < to->use_count; i++)
		to->uses[i] = {uses[i].ProcResourceIdx, uses[i].AcquireAtCycle,
		               uses[i].ReleaseAtCycle};
}

unsigned exg_sched_class_resolve(exg_target *target, const exg_inst *inst)
{
	const MCSchedModel &model = model_of(target);
	const MCInstrInfo &instructions = *exg_x86_get().instructions;
	const MCInstrDesc &desc = instructions.get(inst->opcode);
	unsigned id = desc.getSchedClass();

	if (!model.hasInstrSchedModel())
		return 0;
	while (id && model.getSchedClassDesc(id)->isVariant()) {
		// A variant's predicate reads operands without looking whether they are there.
		if (!exg_inst_is_well_formed(inst))
			return 0;

		const MCInst resolved = exg_to_mcinst(*inst);

		id = target->subtarget->resolveVariantSchedClass(id, &resolved, &instructions,
		                                                 model.getProcessorID());
	}
	return id;
}

void exg_sched_class_name([[maybe_unused]] const exg_target *target, unsigned sched_class,
                          exg_buffer *out)
{
#if !defined(NDEBUG) || defined(LLVM_ENABLE_DUMP)
	// Plain classes have the same name in every model, and the baseline always has one.
	const MCSchedModel &own = model_of(target);
	const MCSchedModel &model =
		own.hasInstrSchedModel() ? own : exg_x86_get().baseline->getSchedModel();
#if LLVM_VERSION_MAJOR >= 21
	const StringRef name = model.getSchedClassName(sched_class);
#else
	const StringRef name = model.getSchedClassDesc(sched_class)->Name;
#endif
	exg_buffer_add(out, name.data(), name.size());
#else
	exg_buffer_printf(out, "%u", sched_class);
#endif
}

static const MCInstrAnalysis &analysis()
{
	static const std::unique_ptr<MCInstrAnalysis> made(
		exg_x86_get().target->createMCInstrAnalysis(exg_x86_get().instructions.get()));

	return *made;
}

bool exg_sched_breaks_dependency(const exg_target *target, const exg_inst *inst)
{
	APInt independent;

	return analysis().isDependencyBreaking(exg_to_mcinst(*inst), independent,
	                                       model_of(target).getProcessorID());
}

bool exg_sched_eliminates_move(const exg_target *target, const exg_inst *inst)
{
	return analysis().isOptimizableRegisterMove(exg_to_mcinst(*inst),
	                                            model_of(target).getProcessorID());
}
