/* exg-asm --hex, from text to rows. */
#include "assembly.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct exg_buffer hex = {0};

	encode_all(data, size, true);
	/* Few inputs are hex, and the code behind the parser needs its share. */
	exg_buffer_put_hex(&hex, data, size);
	encode_all((const uint8_t *)exg_buffer_text(&hex), hex.length, true);
	exg_buffer_free(&hex);
	return 0;
}
