#include "model/private.h"

#include "cpu/cpu.h"
#include "isa/instruction.h"
#include "isa/names.h"
#include "job/columns.h"

/* Patterns of opcodes, separated by spaces. */
static const char uncached[] = "*MOVNT[!D]* *MOVNTDQ[!A]* *MASKMOVQ *MASKMOVQ64 *MASKMOVDQU* "
			       "MOVDIR* CLFLUSH* CLWB CLZERO*";

static const char wide_immediates[] = "MOV64ri *32mi *64mi32";
/* A prefix changes the length of their immediate. */
static const char word_immediates[] = "[!M]*16ri *16mi *16i16 IMUL16r?i";

static const char intercepted[] = "CPUID RDTSC RDTSCP RDPMC RDPRU RDRAND* RDSEED* MONITOR* MWAIT* "
				  "UMWAIT TPAUSE VMFUNC SGDT* SIDT* SLDT* STR[136]* STRm SMSW*";
/* Their cost depends on values that exg-gen does not vary. */
static const char system_state[] =
	"VERR* VERW* LAR[136]* LSL[136]* MOV[136]?s[rm] L[FGS]S[136]* POP[FG]S* XSAVE* XRSTOR*";
static const char x87_microcode[] =
	"FSIN FCOS FSINCOS FPTAN FPATAN F2XM1 FYL2X* FPREM* FSCALE FBLDm FBSTPm";

/* The cycles to which fetching may hold a branch that is not taken, and an instruction whose
 * immediate takes a second place in the uop cache. */
static const double slowest_branch = 2, slowest_immediate = 1;

static const struct exg_inst *pooled_inst(struct exg_map *pool, const struct exg_inst *inst)
{
	struct exg_inst clean; /* equal instructions need equal padding to share a copy */

	memset(&clean, 0, sizeof clean);
	clean.opcode = inst->opcode;
	clean.prefixes = inst->prefixes;
	clean.operand_count = inst->operand_count;
	for (unsigned i = 0; i < inst->operand_count; i++) {
		clean.operands[i].kind = inst->operands[i].kind;
		clean.operands[i].value = inst->operands[i].value;
	}
	return exg_pooled_bytes(pool, &clean, sizeof clean);
}

/* The register files of the result and of a source, as bits, if they differ; else 0. */
static unsigned files_crossed(const struct exg_inst *inst)
{
	const struct exg_opcode_info *info = &exg_opcode_get(inst->opcode)->info;
	unsigned files = 0;

	if (!info->def_count || info->memory_operand >= 0)
		return 0;
	for (unsigned i = 0; i < inst->operand_count; i++)
		if (inst->operands[i].kind == EXG_OPERAND_REGISTER)
			files |= 1u
			         << exg_register_describe((unsigned)inst->operands[i].value).file;
	return __builtin_popcount(files) == 2 ? files : 0;
}

/* The files between which one of the row's helper loops makes a round trip, or 0. */
static unsigned files_of_round_trip(struct exg_target *target, const struct exg_row *row)
{
	struct exg_helper_loops loops = {0};
	struct exg_error ignored;
	unsigned files = 0;

	if (!exg_helpers_read(&loops, exg_row_get(row, EXG_COL_HELPERS), &ignored))
		loops.count = 0;
	for (size_t i = 0; i < loops.count && !files; i++) {
		const struct exg_helper_loop *loop = &loops.items[i];
		struct exg_inst first;

		if (loop->unit && loop->times == 1 &&
		    exg_inst_decode(target, loop->code.bytes.data, loop->code.bytes.length, &first,
		                    NULL))
			files = files_crossed(&first);
	}
	exg_helpers_free(&loops);
	return files;
}

/* The one instruction of the body, besides that under test, that crosses between those files. */
static const struct exg_inst *find_helper(struct exg_target *target, const struct exg_row *row,
                                          unsigned tested, struct exg_map *pool)
{
	const unsigned files = files_of_round_trip(target, row);
	EXG_AUTOFREE struct exg_body body = {0};
	const struct exg_inst *helper = NULL;
	bool past_tested = false;

	if (!files || !exg_body_read(&body, target, row))
		return NULL;
	EXG_EACH (inst, &body)
		if (!past_tested && inst->opcode == tested)
			past_tested = true;
		else if (files_crossed(inst) == files && helper)
			return NULL;
		else if (files_crossed(inst) == files)
			helper = inst;
	return helper ? pooled_inst(pool, helper) : NULL;
}

static void read_chain(const struct exg_model *model, const struct exg_row *row,
                       const struct exg_sample *sample, const struct exg_opcode_info *info,
                       struct exg_trial *trial, struct exg_map *pool)
{
	const bool address = exg_sample_is_address_chain(sample);

	trial->named = *sample->src || *sample->dst;
	if (!trial->named) {
		for (struct exg_insts_item item = exg_insts_of(row); exg_insts_next(&item);)
			trial->mixed |= !exg_item_has_opcode(item, sample->opcode);
		return;
	}
	trial->read =
		(short)exg_read_named(info, sample->src, exg_has_word(sample->variant, "index"));
	trial->write = (short)exg_write_named(info, sample->dst);
	trial->unlisted = trial->read == EXG_NO_OPERAND && *sample->src && !address;
	trial->independent = exg_operand_find(info, sample->src) >= 0 &&
	                     exg_sched_breaks_dependency(model->target, trial->inst);
	trial->shaped_address =
		address && info->may_load && info->memory_operand >= 0 &&
		exg_condition_holds((struct exg_condition){EXG_COMPLEX_ADDRESS, false},
	                            trial->inst);
	if (sample->upper && !exg_sample_flaw(sample) &&
	    !strstr(sample->note, "did not set the pace"))
		trial->helper = find_helper(model->target, row, trial->inst->opcode, pool);
	trial->plain_crossing =
		trial->helper && trial->inst->operand_count == 2 && files_crossed(trial->inst);
}

/* Whoever typed a row without instructions may have varied an x87 function's argument. */
static unsigned hazards_of(const struct exg_model *model, const struct exg_trial *trial,
                           const struct exg_sample *sample)
{
	const char *opcode = sample->opcode;
	unsigned hazards = exg_matches(intercepted, opcode) ? EXG_INTERCEPTED : 0;

	if (exg_matches(system_state, opcode) ||
	    (!trial->assumed && exg_matches(x87_microcode, opcode)))
		hazards |= EXG_ONE_VALUE;
	if (!exg_has_word(sample->variant, "same") &&
	    exg_sched_eliminates_move(model->target, trial->inst))
		hazards |= EXG_ELIMINATED;
	if (sample->mode == EXG_INVERSE_THROUGHPUT && exg_matches(uncached, opcode))
		hazards |= EXG_UNCACHED;
	return hazards;
}

static double fetch_cycles(const struct exg_opcode_info *info, const struct exg_sample *sample)
{
	if (exg_has_word(sample->variant, "taken"))
		return INFINITY;
	if (info->branch || info->call || info->returns)
		return slowest_branch;
	return exg_matches(wide_immediates, info->name) ? slowest_immediate : 0;
}

/* Only ports that LLVM's own model has are judged, so that added ones cost no row its match. */
static const struct exg_port_readings *
read_ports(struct exg_ports_cache *cache, struct exg_model model, const struct exg_sample *sample)
{
	model.unit_count = model.llvm_unit_count;
	model.raw.resource_count = model.llvm_resource_count;
	return exg_ports_read(cache, &model, sample);
}

struct exg_trial exg_trial_read(const struct exg_model *model, const struct exg_row *row,
                                const struct exg_sample *sample, struct exg_ports_cache *ports,
                                struct exg_map *pool)
{
	struct exg_trial trial = {.read = EXG_NO_OPERAND, .write = EXG_NO_OPERAND};
	const struct exg_opcode_info *info;
	struct exg_inst inst;

	trial.assumed = !exg_tested_inst(model->target, row, sample->opcode_number, &inst);
	trial.inst = pooled_inst(pool, &inst);
	if (*sample->name || !model->raw.class_count)
		return trial;
	info = &exg_opcode_get(inst.opcode)->info;
	trial.loads = info->may_load;
	trial.stores = info->may_store;
	trial.fusible = exg_fusible_uops(info);
	trial.accesses = (unsigned)info->may_load + info->may_store;
	trial.hazards = hazards_of(model, &trial, sample);
	trial.stalls_decoder = strstr(info->name, "16") &&
	                       exg_matches(word_immediates, info->name) &&
	                       exg_cpu_named(model->cpu)->vendor == EXG_VENDOR_INTEL;
	if (sample->mode == EXG_INVERSE_THROUGHPUT)
		trial.fetch_cycles = fetch_cycles(info, sample);
	else if (sample->mode == EXG_LATENCY)
		read_chain(model, row, sample, info, &trial, pool);
	else if (sample->mode == EXG_UOPS)
		trial.ports = read_ports(ports, *model, sample);
	return trial;
}
