/* translate.c: makes a row that exg measured look like one that came from YAML. */

#include "isa/names.h"
#include "job/columns.h"
#include "yaml/private.h"

/* Unlike exg_body_read, this takes operands as they are: the files of other LLVMs have others. */
static bool parse_insts(struct exg_body *body, const char *insts)
{
	struct exg_error ignored;

	while (*(insts += strspn(insts, "; "))) {
		size_t length = strcspn(insts, ";");
		struct exg_inst *inst = EXG_PUSH(body);

		if (exg_exact_parse(insts, length, inst, &ignored) != EXG_EXACT_OK)
			return false;
		insts += length;
	}
	return true;
}

/* llvm-exegesis writes -1 as i_0xffffffffffffffff, and reads only i_0x-1. */
static void write_inst(struct exg_inst inst, struct exg_buffer *out)
{
	struct exg_buffer text = {0};

	exg_exact_write(&inst, &text);
	for (char *rest = text.data; rest;) {
		const char *word = strsep(&rest, " ");
		uint64_t bits;

		if (exg_starts_with(word, "i_") && exg_parse_unsigned(word + 2, 16, &bits) &&
		    bits > INT64_MAX)
			exg_buffer_printf(out, "i_0x-%" PRIx64, -bits);
		else
			exg_buffer_puts(out, word);
		exg_buffer_puts(out, rest ? " " : "");
	}
	exg_buffer_free(&text);
}

/* Returns the position of the instruction under test, or the count when there is none. */
static size_t find_insts(struct exg_model *model, const struct exg_row *row, struct exg_body *body)
{
	const char *insts = exg_row_get(row, EXG_COL_INSTS),
		   *name = exg_row_get(row, EXG_COL_OPCODE);
	unsigned opcode;

	if (!(*insts ? parse_insts(body, insts) : exg_body_read(body, model->target, row)))
		body->count = 0;
	if (!*name)
		return 0;
	if (!exg_opcode_find(name, &opcode) || (*insts && body->count == 0))
		return body->count;
	for (size_t i = 0; i < body->count; i++)
		if (body->items[i].opcode == opcode)
			return i;
	body->count = 0;
	exg_tested_inst(model->target, row, opcode, EXG_PUSH(body));
	return 0;
}

bool exg_translate_insts(struct exg_model *model, struct exg_row *row)
{
	EXG_AUTOFREE struct exg_body body = {0};
	EXG_SCOPED(buffer) insts = {0};
	size_t tested = find_insts(model, row, &body);
	bool found = tested < body.count;

	/* The body is a loop, so it may begin anywhere. */
	for (size_t i = 0; found && i < body.count; i++) {
		exg_buffer_separate(&insts, ";");
		write_inst(body.items[(tested + i) % body.count], &insts);
	}
	if (found)
		exg_row_set(row, EXG_COL_INSTS, insts.data);
	return found;
}

/* Appends LLVM's name for the register, and returns its width in bytes. */
static size_t put_register_name(struct exg_buffer *out, unsigned slot, uint32_t uses)
{
	EXG_SCOPED(buffer) name = {0};

	if (slot >= EXG_SLOT_VECTOR && slot < EXG_SLOT_MASK) {
		size_t bytes = uses & EXG_USES_ZMM ? 64 : uses & EXG_USES_YMM ? 32 : 16;

		exg_buffer_printf(out, "%cMM%u", "XYZ"[bytes / 32], slot - EXG_SLOT_VECTOR);
		return bytes;
	}
	if (slot == EXG_SLOT_RFLAGS) {
		exg_buffer_puts(out, "EFLAGS");
		return sizeof(uint32_t);
	}
	exg_slot_name(&name, slot);
	exg_buffer_put_cased(out, name.data, name.length, toupper);
	return sizeof(uint64_t);
}

static bool translate_registers(struct exg_row *row, struct exg_error *error)
{
	const char *rest = exg_row_get(row, EXG_COL_REGS);
	struct exg_register_value value;
	EXG_SCOPED(buffer) out = {0};
	enum exg_read result = EXG_READ_FAILED;
	uint32_t uses = 0;
	bool has_uses = exg_uses_read(&uses, exg_row_get(row, EXG_COL_USES), error);

	while (has_uses && (result = exg_regs_next(&rest, &value, error)) == EXG_READ_OK) {
		exg_buffer_separate(&out, " ");

		size_t width = put_register_name(&out, value.slot, uses);

		exg_buffer_puts(&out, "=0x");
		for (size_t byte = value.repeats ? width : value.length; byte--;)
			exg_buffer_printf(&out, "%02X", value.bytes[byte % value.length]);
	}
	exg_row_set(row, EXG_COL_REGISTER_INITIAL_VALUES, exg_buffer_text(&out));
	return result == EXG_READ_END;
}

/* A single unit has LLVM's name, by which llvm-exegesis can judge it. A set has the hardware's
 * names, since LLVM's groups are named after instructions that need not be this one. */
static void put_port_name(struct exg_buffer *out, const struct exg_model *model,
                          const struct exg_pair_text *port)
{
	EXG_AUTOFREE char *key = exg_strndup(port->key, port->key_length);
	enum exg_port_evidence evidence;
	exg_units units = exg_units_of_key(model, key, &evidence);

	if (!units || evidence != EXG_COUNTS_CYCLES)
		exg_buffer_puts(out, key);
	else if (units & (units - 1))
		exg_units_describe(model, units, out);
	else
		exg_buffer_puts(
			out,
			model->resources[model->unit_resource[exg_units_take(&units)]].raw.name);
}

/* How a row's numbers become those for one instruction and for one pass. */
struct value_scale {
	double per_instruction, per_pass;
};

static struct value_scale scale_of(const struct exg_row *row)
{
	double count = 1;

	if (!*exg_row_get(row, EXG_COL_NAME))
		return (struct value_scale){1,
		                            exg_row_number(row, EXG_COL_COUNT, &count) ? count : 1};
	for (const char *at = exg_row_get(row, EXG_COL_INSTS); (at = strchr(at, ';')); at++)
		count++;
	return (struct value_scale){1 / count, 1};
}

static void translate_ports(const struct exg_model *model, struct exg_row *row,
                            struct value_scale scale, struct exg_buffer *per_snippet)
{
	const char *rest = exg_row_get(row, EXG_COL_PORTS);
	EXG_SCOPED(buffer) ports = {0};
	struct exg_pair_text port;
	double count;

	while (exg_pairs_next(&rest, &port)) {
		exg_buffer_separate(&ports, " ");
		put_port_name(&ports, model, &port);
		if (!exg_pair_number(&port, &count)) {
			exg_buffer_printf(&ports, "=%.*s", (int)port.value_length, port.value);
			continue;
		}
		exg_buffer_printf(&ports, "=%.9g", count * scale.per_instruction);
		put_port_name(per_snippet, model, &port);
		exg_buffer_printf(per_snippet, "=%.9g ", count * scale.per_pass);
	}
	exg_row_set(row, EXG_COL_PORTS, exg_buffer_text(&ports));
}

static void scale_cell(struct exg_row *row, exg_column column, double factor)
{
	double number;

	if (factor != 1 && exg_row_number(row, column, &number))
		exg_row_setf(row, column, "%.9g", number * factor);
}

bool exg_translate_measured(const struct exg_model *model, struct exg_row *row,
                            struct exg_error *error)
{
	const char *mode = exg_row_get(row, EXG_COL_MODE);
	struct value_scale scale = scale_of(row);
	EXG_SCOPED(buffer) text = {0}, ports = {0};
	bool is_uops = exg_equal(mode, "uops");
	double value;

	if (exg_row_number(row, EXG_COL_VALUE, &value))
		exg_buffer_printf(&text, "%s=%.9g", is_uops ? EXG_UOPS_KEY : mode,
		                  value * scale.per_pass);
	translate_ports(model, row, scale, &ports);
	exg_row_setf(row, EXG_COL_PER_SNIPPET, "%s%s", is_uops ? exg_buffer_text(&ports) : "",
	             exg_buffer_text(&text));
	scale_cell(row, EXG_COL_VALUE, scale.per_instruction);
	scale_cell(row, EXG_COL_SPREAD, scale.per_instruction);
	scale_cell(row, EXG_COL_FLOOR, scale.per_instruction);
	if (!*exg_row_get(row, EXG_COL_CONFIG))
		exg_row_set(row, EXG_COL_CONFIG, exg_row_get(row, EXG_COL_NAME));

	if (exg_row_identifying_code(row))
		exg_row_setf(row, EXG_COL_CODE, "0x%016" PRIx64, exg_row_code(row));
	exg_buffer_clear(&text);
	exg_info_from_row(&text, row);
	exg_row_set(row, EXG_COL_INFO, text.data);

	exg_buffer_clear(&text);
	exg_buffer_put_cased(&text, exg_row_get(row, EXG_COL_HEX),
	                     strlen(exg_row_get(row, EXG_COL_HEX)), toupper);
	exg_row_set(row, EXG_COL_ASSEMBLED_SNIPPET, exg_buffer_text(&text));
	return translate_registers(row, error);
}
