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

struct user {
	const struct exg_form_summary *form;
	const char *set;
	bool uses_others;
	double share; /* of the instructions that real code runs */
};

struct users {
	struct user *items;
	size_t count, capacity;
};

/* By set; then the best examples first: those that use nothing else, and the commonest. */
static int compare_users(const void *left, const void *right)
{
	const struct user *a = left, *b = right;

	if (a->set != b->set)
		return strverscmp(a->set, b->set);
	if (a->uses_others != b->uses_others)
		return a->uses_others ? 1 : -1;
	return a->share != b->share ? EXG_COMPARE(b->share, a->share)
	                            : EXG_COMPARE(a->form, b->form);
}

static void add_user(struct exg_page *page, const struct exg_form_summary *form,
                     struct exg_map *sets, struct users *users)
{
	const struct exg_judged *row = exg_form_port_row(form);
	const char *ports = row ? exg_page_field(page, row, EXG_FIELD_PORTS) : "";
	const double *shares = page->report->options.weights->shares;
	const size_t first = users->count;
	struct exg_pair_text pair;
	double cycles;

	while (exg_pairs_next(&ports, &pair))
		if (exg_pair_number(&pair, &cycles) && cycles > 0) {
			const size_t set = exg_map_add(sets, pair.key, pair.key_length);

			*EXG_PUSH(users) = (struct user){
				form, sets->items[set].bytes, false,
				form->first->known_opcode ? shares[form->first->opcode_number] : 0};
		}
	for (size_t i = first; i < users->count; i++)
		users->items[i].uses_others = users->count - first > 1;
}

static void add_set(struct exg_page *page, const struct user *first, const struct user *end)
{
	EXG_SCOPED(map) mnemonics = {0};

	for (const struct user *user = first; user < end && mnemonics.count < EXAMPLES; user++)
		if (*user->form->syntax)
			exg_map_add(&mnemonics, user->form->syntax,
			            strcspn(user->form->syntax, " "));
	exg_html_add(&page->html, "<dt class=ports>%s<dd>%s: %zu form%s", first->set,
	             meaning_of(first->set), (size_t)(end - first), end - first == 1 ? "" : "s");
	for (size_t i = 0; i < mnemonics.count; i++)
		exg_html_add(&page->html, "%s%s", i ? ", " : ", such as ",
		             mnemonics.items[i].bytes);
}

void exg_page_ports(struct exg_page *page)
{
	EXG_AUTOFREE struct users users = {0};
	EXG_SCOPED(map) sets = {0};

	for (size_t i = 0; i < page->form_entries; i++)
		add_user(page, page->entries.items[i].form, &sets, &users);
	if (users.count)
		qsort(users.items, users.count, sizeof *users.items, compare_users);
	for (size_t first = 0, end = 0, shown = 0; first < users.count && shown++ < MOST_SETS;
	     first = end) {
		while (end < users.count && users.items[end].set == users.items[first].set)
			end++;
		add_set(page, &users.items[first], &users.items[end]);
	}
}
