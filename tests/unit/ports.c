/* Inference, on simulated cores with ideal schedulers. Each core's ports are written here from
 * the published tables, apart from family.c, so that a slip in either shows. */

#include "check.h"
#include "ports/mix.h"

/* clang-format off */
#define STREAMS(X) \
	X(nop) X(long_nop) X(self_move) X(move) X(add) X(andn) X(cmp) X(imul) X(lea) X(movsx) X(rorx) X(cmov) \
	X(pshufd) X(vaddps) X(vcvtdq2ps) X(vinsertps) X(vmaxps) X(vmovd) X(vmovmskps) X(vmulps) \
	X(vpacksswb) X(vpaddd) X(vpaddd_512) X(vpaddsw) X(vpmullw) X(vpor) X(vpsadbw) X(vpshufb) \
	X(vpshufd) X(vpslld) X(vucomiss) X(load) X(store)
#define DECLARE(name) extern const uint8_t exg_stream_##name[];
#define LIST(name) {#name, exg_stream_##name},
STREAMS(DECLARE)
static const struct {
	const char *name;
	const uint8_t *code;
} streams[] = {STREAMS(LIST)};

/* A port is a character. "cmp,lea=abcd" puts one µop of each on any of four; + joins µops. */
struct core {
	const char *cpu;
	double width;
	const char *ports;
	bool fuses_nops, shared;
};

#define ZEN_ALUS "add,andn,cmp,lea,movsx=abcd imul=b "
#define ZEN3_REST ZEN_ALUS "rorx=bc cmov=ad load=xyz store=xyz+s vmovmskps=4 vucomiss=4+23 " \
	"vmovd=5 vpaddd,vpor=0123 vmulps,vpaddsw=01 vaddps,vmaxps=23 vpshufb,vpacksswb=12 "
#define ZEN5_REST "add,andn,cmp,lea,movsx=abcdef imul=abc rorx=def load=wxyz store=wxyz+st " \
	"vmovmskps,vmovd=45 vucomiss=45+23 vpaddd,vpor,pshufd=0123 vmulps=01 vaddps,vmaxps=23 " \
	"vpshufb,vpacksswb=12 "
#define INTEL "vmovmskps,vucomiss=0 vinsertps,vpsadbw=5 imul=1 rorx,cmov=06 vpaddsw,vmulps=01 " \
	"vpaddd,vpor=015 vpaddd_512=05 "
#define SKYLAKE_ALUS "add,cmp,movsx=0156 andn=15 load=23 store=s "

static const struct core
zen2 = {"znver2", 5, .ports = ZEN_ALUS "load=xy store=s vpor=0123 vmulps,vmaxps=01 vaddps=23 "
	"pshufd,vpshufb,vpacksswb=12 vpaddsw=03 vpaddd=013 vpmullw,vpsadbw=0 vpslld=2 vcvtdq2ps=3"},
zen3 = {"znver3", 6, .ports = ZEN3_REST "vpmullw,vpsadbw=03 pshufd,vpshufd,vpslld,vinsertps=12"},
zen4 = {"znver4", 6, ZEN3_REST "vpmullw,vpsadbw=01 pshufd,vpshufd=123 vpslld=23", .fuses_nops = true},
zen5 = {"znver5", 8, .ports = ZEN5_REST "vpmullw=01 vpaddsw=03"},
zen5_like_zen4 = {"znver5", 8, .ports = ZEN5_REST "vpmullw,vpaddsw=01"},
skylake = {"skylake-avx512", 4, .ports = INTEL SKYLAKE_ALUS "pshufd=5"},
ice_lake = {"icelake-server", 5, .ports = INTEL SKYLAKE_ALUS "pshufd=15 move,self_move=0156"},
golden_cove = {"sapphirerapids", 6, .ports = INTEL "add,cmp,lea=0156b andn,movsx=15b "
	"pshufd,vpshufd,vpshufb=15 load=23a store=s"},
/* Like none of the families. */
novel = {"future", 8, .ports = "add,cmp,lea,movsx,andn=abcdef imul,cmov=ace rorx=bdf load=xyz store=st "
	"vpaddd,vpor=0123 vmulps,vpmullw=02 vaddps=13 pshufd,vpshufd,vpshufb=01 vmovmskps=3"};
/* clang-format on */

static const struct exg_profile profile;

enum { TESTED = 0x06, COPIES = 8, MOST_SETS = 12 };

struct simulation {
	struct core core;
	const char *tested_ports;
	double tested_slots;
	double tested_cycles; /* of a unit of its own, such as a divider */
	int slow_timings;     /* the next so many that keep six ports busy take a tenth longer */
	struct exg_inference *inference;
};

struct demand {
	double slots, divider, uops[MOST_SETS];
	uint64_t sets[MOST_SETS];
	size_t count;
};

static void add_uops(struct demand *demand, const char *ports)
{
	while (*ports && *ports != ' ') {
		uint64_t set = 0;
		size_t at = 0;

		for (; *ports && !strchr("+ ", *ports); ports++)
			set |= UINT64_C(1) << (*ports >= 'a' ? *ports - 'a' + 10 : *ports - '0');
		while (at < demand->count && demand->sets[at] != set)
			at++;
		demand->count += at == demand->count;
		demand->sets[at] = set;
		demand->uops[at]++;
		ports += *ports == '+';
	}
}

static const char *ports_of(const struct core *core, const char *name)
{
	size_t length = strlen(name);

	for (const char *at = core->ports; (at = strstr(at, name)); at++)
		if ((at == core->ports || strchr(", ", at[-1])) && strchr(",=", at[length]))
			return strchr(at, '=') + 1;
	return "";
}

static size_t decode(const struct simulation *simulation, const char *bytes, size_t left,
                     struct demand *demand)
{
	if (*bytes == TESTED) {
		demand->slots += simulation->tested_slots;
		demand->divider += simulation->tested_cycles;
		add_uops(demand, simulation->tested_ports);
		return 1;
	}
	for (size_t i = 0; i < EXG_COUNT(streams); i++) {
		for (const uint8_t *at = streams[i].code; *at; at += 1 + *at) {
			if (*at > left || memcmp(bytes, at + 1, *at) != 0)
				continue;
			bool fused = simulation->core.fuses_nops && strstr(streams[i].name, "nop");

			demand->slots += fused ? 0.5 : 1;
			add_uops(demand, ports_of(&simulation->core, streams[i].name));
			return *at;
		}
	}
	abort();
}

/* The busiest union of sets, or dispatch, sets the pace. */
static bool simulate(void *context, struct exg_loop_request request, struct exg_timing *timing)
{
	struct simulation *simulation = context;
	const struct exg_code *body = request.body;
	struct demand demand = {0};

	for (size_t at = 0; at < body->bytes.length;)
		at += decode(simulation, body->bytes.data + at, body->bytes.length - at, &demand);
	*timing = (struct exg_timing){
		.cycles = fmax(demand.slots / simulation->core.width, demand.divider),
		.settled = true,
		.quiet = !simulation->core.shared};
	for (unsigned choice = 1; choice < 1u << demand.count; choice++) {
		uint64_t ports = 0;
		double uops = 0;

		for (size_t i = 0; i < demand.count; i++) {
			ports |= choice >> i & 1 ? demand.sets[i] : 0;
			uops += choice >> i & 1 ? demand.uops[i] : 0;
		}
		timing->cycles = fmax(timing->cycles, uops / __builtin_popcountll(ports));
	}
	if (demand.count == 1 && __builtin_popcountll(demand.sets[0]) == 6 &&
	    demand.uops[0] == demand.slots && simulation->slow_timings-- > 0)
		timing->cycles *= 1.1;
	return true;
}

static void start(struct simulation *simulation, struct core core, const char *table)
{
	*simulation = (struct simulation){.core = core};
	simulation->inference =
		exg_inference_new(exg_cpu_named(table)->ports, simulate, simulation);
}

static struct exg_result measure(struct simulation *simulation, uint32_t uses, double slots,
                                 const char *ports)
{
	struct exg_job job = {.count = COPIES,
	                      .instructions = COPIES,
	                      .setup.uses = uses,
	                      .touches_memory = true};
	struct exg_result result = {.outcome = EXG_OUTCOME_UNSETTLED};

	simulation->tested_ports = ports;
	simulation->tested_slots = slots;
	for (size_t i = 0; i < COPIES; i++) {
		exg_code_add(&job.body, &(char){TESTED}, 1);
		*EXG_PUSH(&job.ends) = i + 1;
	}
	for (int attempt = 0; attempt < 4 && result.outcome != EXG_OUTCOME_OK; attempt++) {
		result = (struct exg_result){0};
		exg_infer(simulation->inference, &profile, &job, &result);
	}
	exg_job_free(&job);
	return result;
}

#define GENERAL 1u
#define VECTOR EXG_USES_XMM
#define WIDE (EXG_USES_XMM | EXG_USES_ZMM)

static void instructions_get_their_slots_and_ports(void)
{
	static const struct {
		const struct core *core;
		uint32_t uses;
		double slots;
		const char *truth, *ports, *note;
	} cases[] = {
		{&zen2, VECTOR, 1, "013", "FP0+FP1+FP3=1", ""},
		{&zen2, VECTOR, 1, "2", "FP2=1", ""},
		{&zen2, GENERAL, 1, "xy+abcd", "ALU0+ALU1+ALU2+ALU3=1 LD=1", ""},
		{&zen3, VECTOR, 1, "01", "FP0+FP1=1", ""},
		{&zen3, VECTOR, 1, "1", "FP1=1", ""},
		{&zen3, VECTOR, 2, "01+12", "FP0+FP1=1 FP1+FP2=1", ""},
		{&zen3, VECTOR, 2, "23+4", "FP2+FP3=1 FP4+FP5=1", ""},
		{&zen3, GENERAL, 1, "", "", ""},
		{&zen3, GENERAL, 1, "b+xyz", "ALU1=1 LD=1", ""},
		{&zen3, GENERAL, 1, "xyz+s", "ST=1", "ports not told apart: LD"},
		{&zen4, VECTOR, 1, "123", "FP1+FP2+FP3=1", ""},
		{&zen4, VECTOR, 1, "23", "FP2+FP3=1", ""},
		{&zen4, WIDE, 1, "01+01", "FP0+FP1=2", ""},
		{&zen4, GENERAL, 2, "bc+bc", "ALU1+ALU2=2", ""},
		{&zen5, VECTOR, 1, "03", "FP0+FP3=1", ""},
		{&zen5, GENERAL, 1, "abcdef", "ALU0+ALU1+ALU2+ALU3+ALU4+ALU5=1", ""},
		{&zen5_like_zen4, VECTOR, 1, "01", "FP0+FP1=1", ""},
		{&zen5_like_zen4, VECTOR, 1, "0123", "FP0+FP1+FP2+FP3=1", ""},
		{&skylake, VECTOR, 3, "01+5+5", "P5=2 P0+P1=1", ""},
		{&skylake, GENERAL, 1, "0156", "", "ports not told apart: P0+P1+P5+P6"},
		{&skylake, WIDE, 1, "05", "P0+P5=1", ""},
		{&ice_lake, GENERAL, 1, "0156+23", "P0+P1+P5+P6=1 P2+P3=1", ""},
		{&golden_cove, GENERAL, 1, "15b", "P1+P5+P11=1", ""},
		{&golden_cove, VECTOR, 2, "0+15", "P0=1 P1+P5=1", ""},
		{&golden_cove, GENERAL, 1, "s", "P4+P9=1", ""},
	};

	for (size_t i = 0; i < EXG_COUNT(cases); i++) {
		struct simulation simulation;

		start(&simulation, *cases[i].core, cases[i].core->cpu);
		struct exg_result result =
			measure(&simulation, cases[i].uses, cases[i].slots, cases[i].truth);

		CHECK(result.outcome == EXG_OUTCOME_OK && result.inferred && !result.upper);
		CHECK_NEAR(result.value, cases[i].slots, 0);
		CHECK_TEXT(result.ports, cases[i].ports);
		CHECK_TEXT(result.note, cases[i].note);
		exg_inference_free(simulation.inference);
	}
}

static void every_table_passes_on_its_own_core(void)
{
	const struct core *cores[] = {&zen2,    &zen3,     &zen4,       &zen5,
	                              &skylake, &ice_lake, &golden_cove};

	CHECK(EXG_COUNT(cores) == EXG_PORT_LAYOUTS - 1);
	for (size_t i = 0; i < EXG_COUNT(cores); i++) {
		struct simulation simulation;

		start(&simulation, *cores[i], cores[i]->cpu);
		struct exg_ports_survey survey =
			exg_inference_survey(simulation.inference, &profile);

		CHECK_TEXT(survey.why.text, "");
		CHECK_TEXT(exg_buffer_text(&survey.failed), "");
		CHECK_NEAR(survey.width, cores[i]->width, 0);
		exg_buffer_free(&survey.rates);
		exg_buffer_free(&survey.failed);
		exg_inference_free(simulation.inference);
	}
}

static void a_stream_that_was_slow_when_checked_is_timed_again(void)
{
	struct simulation simulation;

	start(&simulation, zen5, "znver5");
	simulation.slow_timings = 2;
	struct exg_ports_survey survey = exg_inference_survey(simulation.inference, &profile);

	CHECK(strstr(survey.rates.data, "ALU4+ALU5=6 ") != NULL);
	exg_buffer_free(&survey.rates);
	exg_buffer_free(&survey.failed);
	exg_inference_free(simulation.inference);
}

static void a_wrong_table_is_caught(void)
{
	struct simulation simulation;

	/* Zen 4's multiplies are not on pipes 0 and 3. */
	start(&simulation, zen4, "znver3");
	CHECK_TEXT(measure(&simulation, VECTOR, 1, "01").ports, "FP0+FP1=1");
	CHECK_TEXT(measure(&simulation, VECTOR, 1, "03").note, "ports not told apart: FP0+FP3");
	exg_inference_free(simulation.inference);

	/* Zen 3's loads outrun Zen 2's two load ports, which does not mean that they need none. */
	start(&simulation, zen3, "znver2");
	CHECK_TEXT(measure(&simulation, GENERAL, 1, "xyz").note, "ports not told apart: LD");
	exg_inference_free(simulation.inference);

	start(&simulation, zen3, "alderlake");
	struct exg_result result = measure(&simulation, VECTOR, 1, "01");

	CHECK(result.outcome == EXG_OUTCOME_OK && result.value == 1);
	CHECK_TEXT(result.ports, "");
	CHECK(exg_starts_with(result.note, "ports not told apart: P0+P1+P5+P6+P11"));
	exg_inference_free(simulation.inference);
}

/* "2:1 4:1": the size of each set, and its µops. */
static const char *sizes_of(const char *ports, char *sizes)
{
	sizes[0] = '\0';
	for (int size = 1; *ports; ports++) {
		size += *ports == '+';
		if (*ports == '=') {
			sprintf(sizes + strlen(sizes), "%s%d:%c", *sizes ? " " : "", size,
			        ports[1]);
			size = 1;
		}
	}
	return sizes;
}

static void an_unlisted_cpu_gets_sets_of_the_right_sizes(void)
{
	static const struct {
		const struct core *core;
		uint32_t uses;
		double slots;
		const char *truth, *sizes;
	} cases[] = {
		{&zen2, VECTOR, 1, "013", "3:1"},
		{&zen3, VECTOR, 1, "1", "1:1"},
		{&zen3, VECTOR, 2, "01+12", "2:1 2:1"},
		{&zen3, GENERAL, 1, "ad+xyz", "2:1 1:1"},
		{&zen4, VECTOR, 2, "01+123", "2:1 3:1"},
		{&zen4, WIDE, 1, "01+01", "2:2"},
		{&skylake, VECTOR, 3, "01+5+5", "1:2 2:1"},
		{&skylake, WIDE, 1, "05", "2:1"},
		{&ice_lake, GENERAL, 1, "0156", "4:1"},
		{&golden_cove, GENERAL, 1, "15b", "3:1"},
		{&golden_cove, VECTOR, 2, "0+15", "1:1 2:1"},
		{&novel, GENERAL, 1, "ace", "3:1"},
		{&novel, GENERAL, 2, "bdf+abcdef", "3:1 6:1"},
		{&novel, VECTOR, 1, "02", "2:1"},
		{&novel, VECTOR, 1, "0", "1:1"},
	};

	for (size_t i = 0; i < EXG_COUNT(cases); i++) {
		struct simulation simulation;
		char sizes[64];

		start(&simulation, *cases[i].core, "future");
		struct exg_result result =
			measure(&simulation, cases[i].uses, cases[i].slots, cases[i].truth);

		CHECK(result.outcome == EXG_OUTCOME_OK && result.value == cases[i].slots);
		CHECK_TEXT(sizes_of(result.ports, sizes), cases[i].sizes);
		CHECK(result.ports[0] == 'U');
		exg_inference_free(simulation.inference);
	}
}

static void ports_that_no_stream_blocks_are_owned_up_to(void)
{
	struct simulation simulation;

	start(&simulation, skylake, "future");
	struct exg_result result = measure(&simulation, GENERAL, 1, "0156");

	CHECK_TEXT(result.ports, "");
	CHECK_TEXT(result.note, "ports not told apart: no stream blocks some of them");
	exg_inference_free(simulation.inference);
}

static void a_width_that_is_not_reached_is_not_blamed_on_noise(void)
{
	struct simulation simulation;

	start(&simulation, ice_lake, "icelake-server");
	simulation.core.width = 4.65;
	simulation.core.ports = INTEL SKYLAKE_ALUS "pshufd=15";
	struct exg_result result = measure(&simulation, VECTOR, 1, "01");

	CHECK(result.outcome == EXG_OUTCOME_UNSETTLED);
	CHECK(exg_starts_with(result.reason, "uncalibrated: ") && strstr(result.reason, "4.65"));
	exg_inference_free(simulation.inference);
}

static void a_divider_holds_its_port_for_one_cycle(void)
{
	struct simulation simulation;

	start(&simulation, zen3, "znver3");
	CHECK_TEXT(measure(&simulation, VECTOR, 1, "01").holds,
	           "FP0+FP1+FP2+FP3=0.25 FP0+FP1=0.5 FP2+FP3=0 FP1+FP2=0 FP0+FP3=0 FP4+FP5=0 LD=0 "
	           "ST=0");
	CHECK_TEXT(measure(&simulation, VECTOR, 2, "1+1+1+1+1").holds,
	           "FP0+FP1+FP2+FP3=1.25 FP0+FP1=2.5 FP2+FP3=0 FP1+FP2=2.5 FP0+FP3=0 FP4+FP5=0 "
	           "LD=0 ST=0");
	simulation.tested_cycles = 5;
	CHECK_TEXT(measure(&simulation, VECTOR, 1, "1").holds,
	           "FP0+FP1+FP2+FP3=0.25 FP0+FP1=0.5 FP2+FP3=0 FP1+FP2=0.5 FP0+FP3=0 FP4+FP5=0 "
	           "LD=0 ST=0");
	exg_inference_free(simulation.inference);
}

static void a_loose_bound_is_not_snapped_to_a_step(void)
{
	struct simulation simulation;

	start(&simulation, zen3, "znver3");
	for (int slots = 20; slots < 40; slots += 3)
		CHECK_NEAR(measure(&simulation, VECTOR, slots, "12").value, slots + 0.5, 0.5);
	exg_inference_free(simulation.inference);
}

static void a_shared_core_gives_no_ports_and_teaches_nothing(void)
{
	struct simulation simulation;

	start(&simulation, zen3, "znver3");
	simulation.core.shared = true;
	simulation.core.width = 3;
	struct exg_result result = measure(&simulation, VECTOR, 1, "01");

	CHECK(result.outcome == EXG_OUTCOME_SHARED);
	CHECK_TEXT(result.ports, "");
	simulation.core = zen3;
	CHECK_TEXT(measure(&simulation, VECTOR, 1, "01").ports, "FP0+FP1=1");
	exg_inference_free(simulation.inference);
}

static void microcode_is_an_upper_bound(void)
{
	struct simulation simulation;

	start(&simulation, zen3, "znver3");
	struct exg_result brief = measure(&simulation, VECTOR, 6, "12+12");
	struct exg_result lengthy = measure(&simulation, VECTOR, 600, "12");

	CHECK(brief.upper && brief.value == 6);
	CHECK_TEXT(brief.ports, "FP1+FP2=2");
	CHECK_TEXT(brief.note, "ports not told apart: LD ST");
	CHECK(lengthy.upper && lengthy.value >= 600 && strstr(lengthy.note, "no ports"));
	exg_inference_free(simulation.inference);
}

/* Whatever µops made the pressures, the explanation must make the same ones. */
static void explanations_reproduce_the_pressures(void)
{
	uint64_t seed = 6;

	for (int round = 0; round < 3000; round++) {
		const struct exg_unit *unit =
			exg_families[1 + random_below(&seed, EXG_PORT_LAYOUTS - 1)].units[0];
		size_t size = exg_unit_size(unit);
		int pressures[EXG_MOST_BLOCKERS] = {0};

		for (uint64_t uops = 1 + random_below(&seed, 4); uops > 0; uops--) {
			unsigned set = exg_blocker_set(&unit->blockers[random_below(&seed, size)]);

			for (size_t i = 0; i < size; i++)
				pressures[i] += (set & ~exg_blocker_set(&unit->blockers[i])) == 0;
		}
		struct exg_port_use use = exg_sets_explain(unit, pressures);

		for (size_t i = 0; i < size; i++) {
			int inside = 0;

			for (size_t j = 0; j < use.count; j++)
				if ((use.sets[j].set & ~exg_blocker_set(&unit->blockers[i])) == 0)
					inside += use.sets[j].uops;
			CHECK(inside == pressures[i]);
		}
	}
}

static void contradictory_pressures_leave_the_wide_set_and_a_doubt(void)
{
	const struct exg_unit *unit = exg_families[EXG_PORTS_ZEN3].units[1];
	const int pressures[EXG_MOST_BLOCKERS] = {2, 1, 1, 2}; /* all, 1, 1-2, 0-3 */
	struct exg_port_use use = exg_sets_explain(unit, pressures);
	struct exg_buffer text = {0};

	exg_sets_print(unit, &use, &text);
	exg_sets_print_doubts(unit, pressures, &use, 2, &text);
	CHECK_TEXT(exg_buffer_text(&text), "ALU0+ALU1+ALU2+ALU3=2 ALU0+ALU1+ALU2+ALU3");
	exg_buffer_free(&text);
}

static bool keep_mix(void *context, struct exg_loop_request request, struct exg_timing *timing)
{
	(void)context, (void)request;
	*timing = (struct exg_timing){.quiet = true};
	return true;
}

static void a_mix_keeps_fixups_and_branches_whole(void)
{
	struct exg_mixer mixer = {.time = keep_mix};
	struct exg_job job = {.count = 2, .instructions = 2, .ends = {(size_t[]){1, 6}, 2, 2}};
	struct exg_tested_body subject = {0};
	struct exg_cost cost;

	exg_code_add(&job.body, "ABcdef", 6);
	*EXG_PUSH(&job.body.fixups) = (struct exg_code_fixup){.offset = 2, .size = 4};
	exg_tested_body_of_job(&subject, &job, 1);
	CHECK(exg_mix_cost(&mixer, &subject, &exg_move, 1, 2, &cost));
	CHECK_TEXT(mixer.mix.bytes.data, "A\x4d\x89\xf5"
	                                 "Bcdef\x4d\x89\xf5");
	CHECK(mixer.mix.fixups.count == 1 && mixer.mix.fixups.items[0].offset == 5);

	job.setup.uses = EXG_USES_BRANCH;
	exg_tested_body_of_job(&subject, &job, 1);
	CHECK(exg_mix_cost(&mixer, &subject, &exg_move, 1, 2, &cost));
	CHECK_TEXT(mixer.mix.bytes.data, "ABcdef\x4d\x89\xf5\x4d\x89\xf5");
	CHECK(!exg_stream_fits(&exg_add, &subject));

	subject.setup = (struct exg_setup){.hand_written = true, .uses = 1u << 13};
	CHECK(!exg_stream_fits(&exg_load, &subject) && exg_stream_fits(&exg_pshufd, &subject));
	exg_tested_body_free(&subject);
	exg_code_free(&job.body);
	exg_code_free(&mixer.mix);
}

int main(void)
{
	RUN(instructions_get_their_slots_and_ports);
	RUN(every_table_passes_on_its_own_core);
	RUN(a_stream_that_was_slow_when_checked_is_timed_again);
	RUN(a_wrong_table_is_caught);
	RUN(an_unlisted_cpu_gets_sets_of_the_right_sizes);
	RUN(ports_that_no_stream_blocks_are_owned_up_to);
	RUN(a_width_that_is_not_reached_is_not_blamed_on_noise);
	RUN(a_divider_holds_its_port_for_one_cycle);
	RUN(a_loose_bound_is_not_snapped_to_a_step);
	RUN(a_shared_core_gives_no_ports_and_teaches_nothing);
	RUN(microcode_is_an_upper_bound);
	RUN(explanations_reproduce_the_pressures);
	RUN(contradictory_pressures_leave_the_wide_set_and_a_doubt);
	RUN(a_mix_keeps_fixups_and_branches_whole);
	return finish();
}
