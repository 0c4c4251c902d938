/* exg-asm: encodes snippets, assembly, hex or ELF files as a table of machine code. */

#include "asm/assemble.h"
#include "cli/cli.h"
#include "table/table.h"

static const char help[] =
	"usage: exg-asm [options] [file ...]\n"
	"Encodes snippets as machine code, and writes a table for exg-run.\n"
	"Reads exg-gen's snippets, a loop, a compiler's -S output, objdump's or gdb's\n"
	"lines, or an ELF object, program or library. Each innermost loop is a snippet.\n"
	"\n"
	"  --function NAME     take only this function; may be repeated\n"
	"  --blocks            take every basic block, instead of the loops\n"
	"  --hex               read one snippet a line, like 480fafc0 or 480fafc0,WEIGHT\n"
	"  --syntax att|intel  by default, Intel's only when the text is unmistakably so\n"
	"  --mcpu CPU          resolve scheduling classes for this CPU, not the host\n"
	"\n"
	"example:\n"
	"  echo 'imulq %rax, %rax' | exg-asm | exg-run | exg-report\n"
	"  exg-asm --function saxpy kernel.o | exg-run | exg-report\n";

static int write_rows(struct exg_assembler *assembler)
{
	struct exg_table_writer *writer = exg_table_writer_new(stdout);
	bool bad_input = false, all_failed = true;
	struct exg_error error;

	while (exg_read_or_die(exg_assembler_next(assembler, &error), &error)) {
		struct exg_encoded encoded = exg_assembler_encode(assembler);

		if (encoded.failure)
			exg_warn("%s", encoded.failure);
		exg_table_write(writer, encoded.row);
		exg_cli_check_output();
		bad_input |= encoded.bad_input;
		all_failed &= encoded.failure != NULL;
	}
	exg_table_writer_free(writer);
	return bad_input || all_failed ? EXG_EXIT_FAILURE : 0;
}

int main(int argc, char *argv[])
{
	struct exg_error error;

	exg_cli_start(help, argc, argv);

	struct exg_assembler_options options = {
		.syntax = exg_option_choice("--syntax", EXG_SYNTAX_AUTO, "att intel"),
		.hex = exg_option("--hex"),
		.blocks = exg_option("--blocks"),
	};

	options.functions = exg_option_values("--function", &options.function_count);
	if (options.hex && (options.blocks || options.function_count))
		exg_usage_error("--hex lines have no functions to pick or divide; leave out --%s",
		                options.blocks ? "blocks" : "function");

	struct exg_target *target = exg_target_open(exg_option("--mcpu"), NULL, &error);

	if (!target)
		exg_usage_error("--mcpu: %s", error.text);

	struct exg_assembler *assembler =
		exg_assembler_open(target, options, (size_t)(argc - optind), argv + optind);
	int status = write_rows(assembler);

	exg_assembler_close(assembler);
	exg_target_close(target);
	return exg_cli_finish(status);
}
