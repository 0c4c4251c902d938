#include "llvm/sched.h"

#include <vector>

#include <llvm/MCA/Context.h>
#include <llvm/MCA/InstrBuilder.h>

#include "llvm/context.hpp"

extern "C" void LLVMInitializeX86TargetMCA();

using namespace llvm;

namespace
{

// Scheduling tables in LLVM's layout, with one class for each instruction of a loop.
struct loop_tables {
	std::vector<MCSchedClassDesc> classes{1}; // class 0 stands for none
	std::vector<MCProcResourceDesc> resources;
	std::vector<MCWriteProcResEntry> uses;
	std::vector<MCWriteLatencyEntry> writes;
	std::vector<MCReadAdvanceEntry> advances;

	// The stock class supplies what exg_sched_class lacks: the name, and the grouping flags.
	bool add(MCSchedClassDesc desc, const exg_sched_class &costs)
	{
		desc.NumMicroOps = costs.uops & MCSchedClassDesc::InvalidNumMicroOps;
		desc.WriteProcResIdx = uint16_t(uses.size());
		desc.NumWriteProcResEntries = uint16_t(costs.use_count);
		desc.WriteLatencyIdx = uint16_t(writes.size());
		desc.NumWriteLatencyEntries = uint16_t(costs.write_count);
		desc.ReadAdvanceIdx = uint16_t(advances.size());
		desc.NumReadAdvanceEntries = uint16_t(costs.advance_count);
		classes.push_back(desc);
		for (const exg_sched_use &use : ArrayRef(costs.uses, costs.use_count))
			uses.push_back({uint16_t(use.resource), uint16_t(use.release),
			                uint16_t(use.acquire)});
		for (const exg_sched_write &write : ArrayRef(costs.writes, costs.write_count))
			writes.push_back({int16_t(write.cycles), uint16_t(write.id)});
		for (const exg_sched_advance &read : ArrayRef(costs.advances, costs.advance_count))
			advances.push_back({read.use, read.write_id, read.cycles});
		return std::max({uses.size(), writes.size(), advances.size()}) <= UINT16_MAX;
	}
};

// MCA asks this for the class of each instruction that it builds.
struct class_chooser : mca::InstrumentManager {
	using InstrumentManager::InstrumentManager;
	unsigned chosen = 0;

	unsigned getSchedClassID(const MCInstrInfo &, const MCInst &,
	                         const SmallVector<mca::Instrument *> &) const override
	{
		return chosen;
	}
};

// Notes the cycle in which each pass's last instruction retires.
struct pass_clock : mca::HWEventListener {
	size_t loop_size;
	unsigned *finished, cycle = 0;

	pass_clock(size_t size, unsigned *to) : loop_size(size), finished(to)
	{
	}

	void onCycleBegin() override
	{
		cycle++;
	}

	void onEvent(const mca::HWInstructionEvent &event) override
	{
		if (event.Type == mca::HWInstructionEvent::Retired)
			finished[event.IR.getSourceIndex() / loop_size] = cycle;
	}
};

} // namespace

static bool simulate(const MCSubtargetInfo &subtarget, ArrayRef<exg_mca_inst> insts,
                     MutableArrayRef<unsigned> finished)
{
	const unsigned call_latency = 100;
	const exg_x86 &x86 = exg_x86_get();
	const std::unique_ptr<MCInstrAnalysis> analysis(
		x86.target->createMCInstrAnalysis(x86.instructions.get()));
	const std::unique_ptr<mca::InstrPostProcess> x86_rules(
		x86.target->createInstrPostProcess(subtarget, *x86.instructions));
	class_chooser chooser(subtarget, *x86.instructions);
	mca::InstrBuilder builder(subtarget, *x86.instructions, *x86.registers, analysis.get(),
	                          chooser, call_latency);
	SmallVector<std::unique_ptr<mca::Instruction>> loop;

	for (const exg_mca_inst &each : insts) {
		const MCInst inst = exg_to_mcinst(*each.inst);

		chooser.chosen++;

		auto built = expectedToOptional(builder.createInstruction(inst, {}));

		if (!built)
			return false;
#if LLVM_VERSION_MAJOR >= 22
		x86_rules->postProcessInstruction(**built, inst);
#else
		x86_rules->postProcessInstruction(*built, inst);
#endif
		loop.push_back(std::move(*built));
	}

	const mca::PipelineOptions defaults(0, 0, 0, 0, 0, 0, /*NoAlias=*/true);
	mca::CircularSourceMgr source(loop, unsigned(finished.size()));
	mca::CustomBehaviour no_hazards(subtarget, source, *x86.instructions);
	mca::Context hardware(*x86.registers, subtarget);
	const auto pipeline = hardware.createDefaultPipeline(defaults, source, no_hazards);
	pass_clock clock(insts.size(), finished.data());

	pipeline->addEventListener(&clock);
	return expectedToOptional(pipeline->run()).has_value();
}

bool exg_mca_run(exg_target *target, const exg_mca_inst *insts, size_t count, exg_mca_core core,
                 unsigned *finished, size_t passes)
{
	MCSchedModel model = target->subtarget->getSchedModel();
	loop_tables tables;

	LLVMInitializeX86TargetMCA();
	for (const exg_mca_inst &each : ArrayRef(insts, count))
		if (!tables.add(
			    *model.getSchedClassDesc(exg_sched_class_resolve(target, each.inst)),
			    *each.costs))
			return false;
	for (const exg_sched_resource &each : ArrayRef(core.resources, core.resource_count))
		tables.resources.push_back(
			{each.name, each.copies, each.super, each.buffer, each.members});
	model.IssueWidth = core.issue_width;
	model.ProcResourceTable = tables.resources.data();
	model.NumProcResourceKinds = core.resource_count;
	model.SchedClassTable = tables.classes.data();
	model.NumSchedClasses = unsigned(tables.classes.size());
	// LLVM takes the address of a class's first entry even when it has none.
	tables.uses.emplace_back();
	tables.advances.emplace_back();

	SubtargetSubTypeKV cpu = target->subtarget->getAllProcessorDescriptions().front();

	cpu.SchedModel = &model;

	const MCSubtargetInfo subtarget(exg_x86_get().triple, cpu.Key, cpu.Key, "",
#if LLVM_VERSION_MAJOR >= 20
	                                {},
#endif
	                                {}, cpu, tables.uses.data(), tables.writes.data(),
	                                tables.advances.data(), nullptr, nullptr, nullptr);

	return simulate(subtarget, ArrayRef(insts, count), {finished, passes});
}
