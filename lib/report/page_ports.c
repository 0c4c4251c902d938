/* page_ports.c: the legend of this CPU's ports, told by the instructions that were measured on
 * them. */

#include "report/page.h"

enum { EXAMPLES = 3, MOST_SETS = 64 };

/* A port's name without its number tells its kind. */
static const struct {
	const char *stem, *meaning;
} kinds[] = {
	{"ALU", "integer units"},
	{"FP", "vector and floating-point pipes"},
	{"INT", "the integer side of the core"},
	{"LD", "loads"},
	{"ST", "stores"},
	{"AGU", "address units, for loads and stores"},
	{"DIV", "the integer divider"},
	{"P", "execution ports"},
	{"U", "units that were told apart by timing, and have no known names"},
};

static const char *meaning_of(const char *set)
{
	const size_t length = strcspn(set, "0123456789+");

	EXG_EACH_OF (kind, kinds)
		if (strlen(kind->stem) == length && exg_starts_with(set, kind->stem))
			return kind->meaning;
	return "ports";
}

/* A form that was measured on a set of ports. */
struct port_use {
	const struct exg_form_summary *form;
	const char *set;
	bool uses_others;
	double share; /* of the instructions that real code runs */
};

struct port_uses {
	struct port_use *items;
	size_t count, capacity;
};

/* By set; then the best examples first: those that use nothing else, and the commonest. */
static int compare_uses(const void *left, const void *right)
{
	const struct port_use *a = left, *b = right;

	if (a->set != b->set)
		return strverscmp(a->set, b->set);
	if (a->uses_others != b->uses_others)
		return a->uses_others ? 1 : -1;
	return a->share != b->share ? EXG_COMPARE(b->share, a->share)
	                            : EXG_COMPARE(a->form, b->form);
}

static void add_uses(struct exg_page *page, const struct exg_form_summary *form,
                     struct exg_map *sets, struct port_uses *uses)
{
	const struct exg_judged *row = exg_form_port_row(form);
	const char *ports = row ? exg_page_field(page, row, EXG_FIELD_PORTS) : "";
	const double *shares = page->report->options.weights->shares;
	const size_t first = uses->count;
	struct exg_pair_text pair;
	double cycles;

	while (exg_pairs_next(&ports, &pair))
		if (exg_pair_number(&pair, &cycles) && cycles > 0) {
			const size_t set = exg_map_add(sets, pair.key, pair.key_length);

			*EXG_PUSH(uses) = (struct port_use){
				form, sets->items[set].bytes, false,
				form->first->known_opcode ? shares[form->first->opcode_number] : 0};
		}
	for (size_t i = first; i < uses->count; i++)
		uses->items[i].uses_others = uses->count - first > 1;
}

static void add_set(struct exg_page *page, const struct port_use *first, const struct port_use *end)
{
	EXG_SCOPED(map) mnemonics = {0};

	for (const struct port_use *use = first; use < end && mnemonics.count < EXAMPLES; use++)
		if (*use->form->syntax)
			exg_map_add(&mnemonics, use->form->syntax, strcspn(use->form->syntax, " "));
	exg_html_add(&page->html, "<dt class=ports>%s<dd>%s: %zu form%s", first->set,
	             meaning_of(first->set), (size_t)(end - first), end - first == 1 ? "" : "s");
	for (size_t i = 0; i < mnemonics.count; i++)
		exg_html_add(&page->html, "%s%s", i ? ", " : ", such as ",
		             mnemonics.items[i].bytes);
}

void exg_page_ports(struct exg_page *page)
{
	EXG_AUTOFREE struct port_uses uses = {0};
	EXG_SCOPED(map) sets = {0};

	for (size_t i = 0; i < page->form_entries; i++)
		add_uses(page, page->entries.items[i].form, &sets, &uses);
	if (uses.count)
		qsort(uses.items, uses.count, sizeof *uses.items, compare_uses);
	for (size_t first = 0, end = 0, shown = 0; first < uses.count && shown++ < MOST_SETS;
	     first = end) {
		while (end < uses.count && uses.items[end].set == uses.items[first].set)
			end++;
		add_set(page, &uses.items[first], &uses.items[end]);
	}
}
