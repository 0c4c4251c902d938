#include "check.h"

#include "gen/gen.h"
#include "gen/subject.h"

static struct exg_target *target;

static struct exg_inst parse(const char *text)
{
	struct exg_inst inst;
	struct exg_error error;

	CHECK(exg_exact_parse(text, strlen(text), &inst, &error) == EXG_EXACT_OK);
	return inst;
}

static void check_encoding(const char *text, const char *want)
{
	struct exg_inst inst = parse(text);
	struct exg_buffer bytes = {0}, hex = {0};

	CHECK(exg_inst_encode(target, &inst, &bytes) == (*want != '\0'));
	exg_buffer_put_hex(&hex, bytes.data, bytes.length);
	CHECK_TEXT(hex.data, want);
	exg_buffer_free(&bytes);
	exg_buffer_free(&hex);
}

static void the_very_opcode_is_encoded(void)
{
	check_encoding("ADD32rr EAX EAX ECX", "01c8");
	check_encoding("ADD32rr_REV EAX EAX ECX", "03c1");
	check_encoding("VADDPSZ128rr XMM0 XMM1 XMM2", "62f1740858c2");
	check_encoding("ADD64ri8 RAX RAX i_0xffffffffffffffff", "4883c0ff");
	check_encoding("JCC_4 i_0x1a i_0x5", "0f851a000000");
}

static void what_would_stop_llvm_is_refused(void)
{
	check_encoding("ADD32rr EAX EAX", "");
	check_encoding("ADD32rr EAX EAX XMM0", "");
	check_encoding("ADD8rr AH AH SIL", "");
	check_encoding("MOVZX64rr8 RAX AH", "");
	check_encoding("MOV64rm RAX RDI i_0x3 RSI i_0x0 %noreg", "");
	check_encoding("MOV64rm RAX RIP i_0x1 RSI i_0x0 %noreg", "");
	check_encoding("EH_RETURN64 RAX", "");
}

static bool has_encoding(struct exg_subject *subject, unsigned opcode)
{
	exg_subject_describe(subject, target, opcode);
	return subject->mnemonic[0];
}

static void every_sample_survives_its_notation(void)
{
	struct exg_buffer first = {0}, second = {0};
	struct exg_subject subject;
	unsigned described = 0;

	for (unsigned opcode = 0; opcode < exg_opcode_count(); opcode++) {
		if (!has_encoding(&subject, opcode))
			continue;
		described++;
		exg_exact_write(&subject.sample, &first);

		struct exg_inst again = parse(first.data);

		CHECK(again.opcode == opcode && exg_inst_is_well_formed(&again));
		exg_exact_write(&again, &second);
		CHECK_TEXT(second.data, first.data);
		exg_buffer_clear(&first);
		exg_buffer_clear(&second);
	}
	CHECK(described > 19000);
	exg_buffer_free(&first);
	exg_buffer_free(&second);
}

static struct exg_values values_for(const char *name, bool slow)
{
	struct exg_subject subject;
	struct exg_values values[2];
	unsigned opcode = 0;

	CHECK(exg_opcode_find(name, &opcode) && has_encoding(&subject, opcode));
	CHECK(exg_values_of(&subject, &values[0], &values[1]) == slow);
	return values[slow];
}

static float as_float(uint64_t bits)
{
	float value;

	memcpy(&value, &bits, sizeof value);
	return value;
}

static double as_double(uint64_t bits)
{
	double value;

	memcpy(&value, &bits, sizeof value);
	return value;
}

static void chained_values_stay_normal(void)
{
	struct exg_values divide = values_for("DIVPSrr", true);
	float tiny = as_float(values_for("VFMADD231PSr", false).vector);
	double tinier = as_double(values_for("VFMADD231PDr", false).vector);
	float root = as_float(values_for("SQRTPSr", true).chained);
	double wide_root = as_double(values_for("SQRTPDr", true).chained);
	float dividend = as_float(divide.chained), divisor = dividend;

	CHECK(isnormal(tiny) && fmaf(tiny, tiny, tiny) == tiny && fmaf(tiny, tiny, -tiny) == -tiny);
	CHECK(isnormal(tinier) && fma(-tinier, tinier, tinier) == tinier);
	CHECK(root != 1 && sqrtf(root) == root);
	CHECK(wide_root != 1 && sqrt(wide_root) == wide_root);
	for (int step = 0; step < 5000000; step++) {
		dividend /= as_float(divide.last);
		divisor = as_float(divide.vector) / divisor;
	}
	CHECK(isnormal(dividend));
	CHECK_NEAR(divisor, 1.11, 0.01);
}

/* Half precision holds no integer above 65504, and a chain reads a result back as the next source.
 */
static void conversions_to_half_precision_get_zeros(void)
{
	struct exg_subject subject;
	struct exg_values values, slow;
	unsigned conversions = 0;

	for (unsigned opcode = 0; opcode < exg_opcode_count(); opcode++) {
		if (!exg_matches("VCVT*2[SP]H*", exg_opcode_name(opcode)) ||
		    !has_encoding(&subject, opcode))
			continue;
		conversions++;
		exg_values_of(&subject, &values, &slow);
		CHECK((values.general | values.vector | values.last | values.chained) == 0);
	}
	CHECK(conversions > 200);
	CHECK(values_for("VDIVPHZrr", true).lasting_divisor == 0x3c003c003c003c00);
}

static void slow_divisions_have_wide_quotients_that_fit(void)
{
	static const char *const names[] = {"IDIV16r", "IDIV32r", "IDIV64r"};

	for (unsigned i = 0, bits = 16; i < EXG_COUNT(names); i++, bits *= 2) {
		struct exg_values values = values_for(names[i], true);
		unsigned __int128 dividend = (unsigned __int128)values.rdx << bits | values.rax;

		CHECK(dividend / values.general >> (bits - 2) == 1);
	}
}

/* Under the sanitizers, this walks every builder over a spread of opcodes. */
static void every_opcode_writes_something(void)
{
	struct exg_generator generator = {target, EXG_ALL_MODES, NULL, true};
	struct exg_buffer text = {0};
	uint64_t seed = 7;

	for (unsigned opcode = 0; opcode < exg_opcode_count();
	     opcode += 1 + (exg_opcode_name(opcode)[0] == 'V' ? random_below(&seed, 40) : 0)) {
		exg_buffer_clear(&text);
		exg_generate(&generator, opcode, &text);
		CHECK(strstr(text.data, "mode=latency") && strstr(text.data, "mode=uops"));
	}
	exg_buffer_free(&text);
}

int main(void)
{
	struct exg_error error;

	target = exg_target_open("znver4", NULL, &error);
	RUN(the_very_opcode_is_encoded);
	RUN(what_would_stop_llvm_is_refused);
	RUN(every_sample_survives_its_notation);
	RUN(chained_values_stay_normal);
	RUN(conversions_to_half_precision_get_zeros);
	RUN(slow_divisions_have_wide_quotients_that_fit);
	RUN(every_opcode_writes_something);
	exg_target_close(target);
	return finish();
}
