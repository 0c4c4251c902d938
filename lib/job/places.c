#include "job/columns.h"

void exg_span_text(struct exg_span *word, char separator, char *text, size_t size)
{
	const struct exg_span field = exg_span_field(word, separator);
	size_t length = 0;

	for (const char *c = field.text, *end = c + field.length; c < end && length + 1 < size;) {
		const bool escaped = *c == '%' && c + 2 < end && exg_hex_digit(c[1]) >= 2 &&
		                     exg_hex_digit(c[2]) >= 0;

		text[length++] =
			escaped ? (char)(exg_hex_digit(c[1]) * 16 + exg_hex_digit(c[2])) : *c;
		c += escaped ? 3 : 1;
	}
	text[length] = '\0';
}

void exg_span_place(struct exg_span *word, struct exg_source_place *place)
{
	char line[16];

	exg_span_text(word, ',', place->function, sizeof place->function);
	exg_span_text(word, ',', place->file, sizeof place->file);
	exg_span_text(word, ',', line, sizeof line);
	place->line = (unsigned)strtoul(line, NULL, 10);
}

bool exg_next_sampled_instruction(const char **cell, struct exg_sampled_instruction *instruction)
{
	struct exg_span word;
	char share[32];

	if (!exg_cell_word(cell, &word) ||
	    !exg_span_number(exg_span_field(&word, ','), 16, UINT64_MAX, &instruction->address))
		return false;
	exg_span_text(&word, ',', share, sizeof share);
	exg_span_place(&word, &instruction->place);
	exg_span_text(&word, ',', instruction->text, sizeof instruction->text);
	return exg_parse_double(share, &instruction->share);
}

bool exg_find_sampled_instruction(const char *cell, uint64_t address,
                                  struct exg_sampled_instruction *instruction)
{
	while (exg_next_sampled_instruction(&cell, instruction))
		if (instruction->address == address)
			return true;
	return false;
}
