/* Opcode frequencies from a table, and the built-in ones. */

#include "check.h"
#include "model/judge.h"

static struct exg_error error;

static struct exg_weights *read_text(const char *text)
{
	FILE *file = tmpfile();
	struct exg_weights *weights;
	char path[32];

	if (!file)
		abort();
	fputs(text, file);
	fflush(file);
	snprintf(path, sizeof path, "/dev/fd/%d", fileno(file));
	weights = exg_weights_read(path, &error);
	fclose(file);
	return weights;
}

static double share_of(const struct exg_weights *weights, const char *name)
{
	unsigned opcode;

	return weights && exg_opcode_find(name, &opcode) ? weights->shares[opcode] : NAN;
}

static void a_weight_counts_for_each_instruction(void)
{
	struct exg_weights *weights =
		read_text("hex\tweight\n480fafc04801c0\t3\n4801c0\t\n31c0\t0\n\t9\n");

	CHECK_NEAR(share_of(weights, "IMUL64rr"), 3.0 / 7, 1e-9);
	CHECK_NEAR(share_of(weights, "ADD64rr"), 4.0 / 7, 1e-9);
	CHECK(share_of(weights, "XOR32rr") == 0);
	exg_weights_free(weights);
}

static void a_share_is_divided_among_the_instructions(void)
{
	struct exg_weights *weights = read_text("hex\tshare\n480fafc04801c0\t0.6\n31c0\t0.2\n");

	CHECK_NEAR(share_of(weights, "IMUL64rr"), 0.375, 1e-9);
	CHECK_NEAR(share_of(weights, "XOR32rr"), 0.25, 1e-9);
	exg_weights_free(weights);
}

static void only_firm_values_of_whole_blocks_are_timed(void)
{
	struct exg_weights *weights = read_text("name\thex\tstatus\tbound\tvalue\n"
	                                        "a\t480fafc0\tok\texact\t3\n"
	                                        "b\t480fafc0\tnoisy\texact\t4\n"
	                                        "c\t480fafc0\tok\tupper\t5\n"
	                                        "\t480fafc0\tok\texact\t6\n");

	CHECK(weights && weights->timed.count == 1 && weights->timed.items[0].cycles == 3);
	exg_weights_free(weights);
}

static void bad_tables_are_refused(void)
{
	CHECK(!read_text("hex\tweight\n4801c0\t-1\n") && strstr(error.text, ":2: weight is '-1'"));
	CHECK(!read_text("hex\tshare\n4801c0\tmost\n") && strstr(error.text, "share is 'most'"));
	CHECK(!read_text("opcode\tvalue\nADD64rr\t1\n") && strstr(error.text, "exg-asm --blocks"));
}

static void built_in_frequencies_favour_compiled_code(void)
{
	struct exg_weights *weights = exg_weights_read(NULL, &error);

	CHECK(share_of(weights, "MOV64rm") > 0.03);
	CHECK(share_of(weights, "LEA64r") > share_of(weights, "MULSDrr_Int"));
	CHECK(share_of(weights, "MULSDrr_Int") > share_of(weights, "PAUSE"));
	CHECK(share_of(weights, "MOV16sr") == 0);
	exg_weights_free(weights);
}

int main(void)
{
	RUN(a_weight_counts_for_each_instruction);
	RUN(a_share_is_divided_among_the_instructions);
	RUN(only_firm_values_of_whole_blocks_are_timed);
	RUN(bad_tables_are_refused);
	RUN(built_in_frequencies_favour_compiled_code);
	return finish();
}
