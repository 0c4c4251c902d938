#include "job/recording.h"

#include "job/columns.h"

#define USER_SPACE_END 0x7ffffffff000u

const struct exg_register_group exg_register_groups[] = {
	{"x87", 0, 0, 160},   {"xmm", 1, 160, 256},     {"ymm", 2, 416, 256},   {"k", 5, 672, 64},
	{"zmm", 6, 736, 512}, {"zmm16", 7, 1248, 1024}, {"r16", 19, 2272, 128},
};

bool exg_is_recordable(uint64_t address)
{
	return address >= EXG_RECORDED_PAGE && address < USER_SPACE_END &&
	       address - EXG_RECORDING_EXIT >= EXG_RECORDING_RESERVED;
}

static void put_without_last_zeros(struct exg_buffer *cell, const uint8_t *bytes, size_t size)
{
	while (size && bytes[size - 1] == 0)
		size--;
	exg_buffer_put_hex(cell, bytes, size);
}

static void put_register(struct exg_buffer *regs, unsigned slot, uint64_t number)
{
	struct exg_register_value value = {.slot = slot, .length = sizeof number};

	memcpy(value.bytes, &number, sizeof number);
	exg_regs_add(regs, &value);
}

/* A page that holds only zeros still gets an entry, so that it is mapped. */
static void put_page(struct exg_buffer *loop, const struct exg_recorded_page *page)
{
	enum { LONG_GAP = 12 }; /* zeros that take more room than another address does */
	const size_t length = loop->length;

	for (size_t first = 0; first < EXG_RECORDED_PAGE; first++) {
		size_t last = first;

		if (!page->bytes[first])
			continue;
		for (size_t at = first; at < EXG_RECORDED_PAGE && at <= last + LONG_GAP; at++)
			last = page->bytes[at] ? at : last;
		exg_buffer_printf(loop, " %" PRIx64 "=", page->address + first);
		exg_buffer_put_hex(loop, page->bytes + first, last + 1 - first);
		first = last;
	}
	if (loop->length == length)
		exg_buffer_printf(loop, " %" PRIx64 "=", page->address);
}

void exg_recording_write(const struct exg_recording *recording, struct exg_buffer *loop,
                         struct exg_buffer *regs)
{
	const struct exg_thread_state *state = &recording->state;

	for (unsigned i = 0; i < EXG_COUNT(state->general); i++)
		put_register(regs, EXG_SLOT_GENERAL + i, state->general[i]);
	put_register(regs, EXG_SLOT_RFLAGS, state->rflags);
	put_register(regs, EXG_SLOT_FS_BASE, state->fs_base);
	put_register(regs, EXG_SLOT_GS_BASE, state->gs_base);

	exg_buffer_printf(loop, "start=%" PRIx64 " iterations=%" PRIu64 " checksum=%" PRIx64 "%s",
	                  state->rip, recording->iterations, recording->checksum,
	                  recording->forget ? " forget" : "");
	for (size_t i = 0; i < EXG_REGISTER_GROUPS; i++) {
		const struct exg_register_group *group = &exg_register_groups[i];

		exg_buffer_printf(loop, " %s=", group->name);
		put_without_last_zeros(loop, state->groups + group->at, group->size);
	}
	EXG_EACH (page, &recording->pages)
		put_page(loop, page);
}

static bool read_bytes(struct exg_span digits, uint8_t *bytes, size_t size)
{
	EXG_SCOPED(buffer) decoded = {0};
	bool fits = digits.length <= 2 * size &&
	            exg_buffer_add_from_hex(&decoded, digits.text, digits.length);

	if (fits)
		memcpy(bytes, exg_buffer_text(&decoded), decoded.length);
	return fits;
}

static bool read_memory(struct exg_recording *recording, struct exg_span key, struct exg_span value)
{
	const size_t count = recording->pages.count;
	const uint64_t last = count ? recording->pages.items[count - 1].address : 0;
	uint64_t address;

	if (!exg_span_number(key, 16, UINT64_MAX, &address) || !exg_is_recordable(address) ||
	    address < last)
		return false;

	const size_t at = address % EXG_RECORDED_PAGE;

	if (address - at != last)
		EXG_PUSH(&recording->pages)->address = address - at;
	return read_bytes(value, recording->pages.items[recording->pages.count - 1].bytes + at,
	                  EXG_RECORDED_PAGE - at);
}

static bool read_entry(struct exg_recording *recording, struct exg_span value)
{
	struct exg_span key = exg_span_field(&value, '=');

	if (exg_span_is(key, "start"))
		return exg_span_number(value, 16, UINT64_MAX, &recording->state.rip);
	if (exg_span_is(key, "iterations"))
		return exg_span_number(value, 10, UINT32_MAX, &recording->iterations);
	if (exg_span_is(key, "checksum"))
		return exg_span_number(value, 16, UINT64_MAX, &recording->checksum);
	if (exg_span_is(key, "forget")) {
		recording->forget = true;
		return value.length == 0;
	}
	for (size_t i = 0; i < EXG_REGISTER_GROUPS; i++) {
		const struct exg_register_group *group = &exg_register_groups[i];

		if (exg_span_is(key, group->name))
			return read_bytes(value, recording->state.groups + group->at, group->size);
	}
	return read_memory(recording, key, value);
}

static uint64_t given(const struct exg_setup *setup, unsigned slot)
{
	uint64_t value = 0;

	if (setup->given[slot])
		memcpy(&value, setup->values[slot], sizeof value);
	return value;
}

bool exg_recording_read(struct exg_recording *recording, const char *loop,
                        const struct exg_setup *setup, struct exg_error *error)
{
	struct exg_thread_state *state = &recording->state;

	if (recording->iterations || recording->pages.items || *loop)
		exg_recording_free(recording);
	if (!*loop)
		return true;
	for (struct exg_span word; exg_cell_word(&loop, &word);) {
		if (!read_entry(recording, word))
			return exg_cell_refuse(error, "loop", word,
			                       "the cell as exg-capture wrote it");
		if (recording->pages.count > EXG_MOST_RECORDED_PAGES)
			return exg_fail(error, "loop: more than %d MiB of pages", EXG_RECORDED_MIB);
	}
	if (!recording->iterations || !state->rip || !recording->pages.count)
		return exg_fail(error,
		                "loop: the cell lacks its start, its iterations or its pages; "
		                "capture the program again");
	if (!setup->given[EXG_SLOT_RFLAGS])
		return exg_fail(error, "loop: the row has lost the regs that exg-capture gave it");
	for (unsigned i = 0; i < EXG_COUNT(state->general); i++)
		state->general[i] = given(setup, EXG_SLOT_GENERAL + i);
	state->rflags = given(setup, EXG_SLOT_RFLAGS);
	state->fs_base = given(setup, EXG_SLOT_FS_BASE);
	state->gs_base = given(setup, EXG_SLOT_GS_BASE);
	return true;
}

void exg_recording_free(struct exg_recording *recording)
{
	free(recording->pages.items);
	memset(recording, 0, sizeof *recording);
}
