/* Lines from objdump. Text that would go to LLVM's assembler is only translated for it. */
#include "assembly.h"

#include "snippet/dialect.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct exg_source_reader reader = {.input = exg_input_from_memory("fuzz", data, size)};
	struct exg_source source = {0};
	struct exg_buffer text = {0};
	struct exg_error error;
	bool all_show_bytes = true;

	while (exg_source_read(&reader, &source, &error) == EXG_READ_OK) {
		struct exg_dump_form form = exg_dump_form_of(&source);

		all_show_bytes &= form.has_bytes;
		exg_dump_translate(&source, form, &text, &error);
	}
	if (all_show_bytes)
		encode_all(data, size, false);
	exg_buffer_free(&text);
	exg_source_free(&source);
	exg_source_reader_close(&reader);
	return 0;
}
