/* The counter column's promise, checked by running random loops on this CPU. */
#include <sys/mman.h>

#include "asm/assemble.h"
#include "check.h"
#include "job/columns.h"

enum { RAX = 0, RSI = 6, PAGE = 4096, MOST_PASSES = 200 };

static struct exg_target *target;

/* Each steps rax; S is replaced by the step. */
static const char *const steps[] = {
	"addq $S, %rax",
	"subq $S, %rax",
	"addl $S, %eax",
	"subl $S, %eax",
	"incq %rax",
	"decl %eax",
	"leaq S(%rax), %rax",
	"leaq S(%rax), %rdx; movq %rdx, %rax",
	"incq %rax; incq %rax",
	"movq %rax, %rdx; subq $S, %rdx; movq %rdx, %rax",
};

static const char *const comparisons[] = {
	"",
	"cmpq %rsi, %rax",
	"cmpq %rax, %rsi",
	"cmpl %esi, %eax",
	"cmpq $1000, %rax",
	"cmpl $-7, %eax",
	"testq %rax, %rax",
	"leaq 3(%rax), %rdx; cmpq %rdx, %rsi",
	"leaq (%rax,%rax), %rdx; cmpq %rdx, %rsi",
};

static const char *const branches[] = {"jne", "jb", "jbe", "ja", "jae", "jl",
                                       "jle", "jg", "jge", "js", "jns", "je"};

static void write_loop(uint64_t *seed, struct exg_buffer *text)
{
	const char *step = steps[random_below(seed, EXG_COUNT(steps))];
	const char *test = comparisons[random_below(seed, EXG_COUNT(comparisons))];
	bool narrow_step = strstr(step, "%eax"), narrow_test = strstr(test, "%eax");

	/* As compilers do, compare at the width of the arithmetic. */
	if (*test && narrow_step != narrow_test)
		test = narrow_step ? "cmpl %eax, %esi" : "cmpq %rax, %rsi";
	exg_buffer_puts(text, "# LLVM-MCA-BEGIN\n1: leaq 1(%rcx), %rcx\n");
	for (; *step; step++)
		if (*step == 'S')
			exg_buffer_printf(text, "%d", (int)random_below(seed, 300) - 150);
		else
			exg_buffer_putc(text, *step);
	exg_buffer_printf(text, "\n%s\n%s 1b\n# LLVM-MCA-END\n", test,
	                  branches[random_below(seed, EXG_COUNT(branches))]);
}

/* Runs the loop, with a guard at its top that ends one that goes on too long. */
static uint64_t passes_made(unsigned char *page, const struct exg_buffer *body, uint64_t rax,
                            uint64_t rsi)
{
	/* cmp $MOST_PASSES, %ecx; jb over the return; ret */
	static const unsigned char guard[] = {0x81, 0xf9, MOST_PASSES, 0, 0, 0, 0x72, 1, 0xc3};
	size_t end = sizeof guard + body->length;
	uint64_t rcx = 0;

	mprotect(page, PAGE, PROT_READ | PROT_WRITE);
	memcpy(page, guard, sizeof guard);
	memcpy(page + sizeof guard, body->data, body->length);
	page[end - 1] = (unsigned char)-end;
	page[end] = 0xc3;
	mprotect(page, PAGE, PROT_READ | PROT_EXEC);
	__asm__ volatile("sub $128, %%rsp; call *%3; add $128, %%rsp"
	                 : "+a"(rax), "+c"(rcx), "+S"(rsi)
	                 : "D"(page)
	                 : "rdx", "cc", "memory");
	return rcx;
}

static void a_counter_gives_the_passes_that_are_asked_for(void)
{
	unsigned char *page = mmap(NULL, PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	struct exg_buffer text = {0};
	struct exg_code body = {0};
	struct exg_error error;
	uint64_t seed = 3;
	unsigned counted = 0;

	for (unsigned i = 0; i < 1500; i++)
		write_loop(&seed, &text);

	struct exg_assembler *assembler = exg_assembler_open_input(
		target, (struct exg_assembler_options){.syntax = EXG_SYNTAX_ATT},
		exg_input_from_memory("loops", text.data, text.length));

	while (exg_assembler_next(assembler, &error) == EXG_READ_OK) {
		const struct exg_row *row = exg_assembler_encode(assembler).row;
		uint64_t passes = 1 + random_below(&seed, MOST_PASSES / 2), rax = 0x208000, rsi = 0;
		struct exg_own_counter counter = {0};

		CHECK_TEXT(exg_row_get(row, EXG_COL_STATUS), "ok");
		CHECK(exg_counter_read(&counter, exg_row_get(row, EXG_COL_COUNTER), &error));
		if (!counter.step || counter.moving != RAX)
			continue;
		CHECK(exg_hex_read(&body, "hex", exg_row_get(row, EXG_COL_HEX), &error));
		if (counter.bound == RSI)
			rsi = rax + passes * counter.step - counter.offset;
		else if (CHECK(counter.bound == EXG_NO_BOUND))
			rax = counter.offset - passes * counter.step;
		if (!CHECK(passes_made(page, &body.bytes, rax, rsi) == passes))
			fprintf(stderr, "%s\n", exg_row_get(row, EXG_COL_ASM));
		counted++;
	}
	CHECK(counted > 400);
	exg_assembler_close(assembler);
	exg_code_free(&body);
	exg_buffer_free(&text);
	munmap(page, PAGE);
}

int main(void)
{
	struct exg_error error;

	target = exg_target_open("znver3", NULL, &error);
	RUN(a_counter_gives_the_passes_that_are_asked_for);
	exg_target_close(target);
	return finish();
}
