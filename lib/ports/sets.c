/* sets.c: from the pressure on each blocker to the µops of each set of ports. */
#include "ports/blockers.h"

static int uops_inside(const struct exg_port_use *use, unsigned set)
{
	int uops = 0;

	for (size_t i = 0; i < use->count; i++)
		if (exg_set_is_inside(use->sets[i].set, set))
			uops += use->sets[i].uops;
	return uops;
}

static void add_uops(struct exg_port_use *use, unsigned set, int uops)
{
	size_t at = 0;

	while (at < use->count && use->sets[at].set != set)
		at++;
	if (at == EXG_MOST_SETS)
		return;
	if (at == use->count)
		use->sets[use->count++] = (struct exg_set_use){.set = set};
	use->sets[at].uops += uops;
}

/* Two blockers with the same ports try different paths through them. Negative if unknown. */
static int pressure_on(const struct exg_unit *unit, const int *pressures, unsigned set)
{
	int most = -1;

	for (size_t i = 0; i < exg_unit_size(unit); i++)
		if (exg_blocker_set(&unit->blockers[i]) == set && pressures[i] > most)
			most = pressures[i];
	return most;
}

/* Whether no blocker that is narrower than `outer` would have felt more than it did. */
static bool fits_pressures(const struct exg_unit *unit, const int *pressures,
                           const struct exg_port_use *use, unsigned outer)
{
	for (size_t i = 0; i < exg_unit_size(unit); i++) {
		unsigned set = exg_blocker_set(&unit->blockers[i]);
		int pressure = pressure_on(unit, pressures, set);

		if (__builtin_popcount(set) < __builtin_popcount(outer) && pressure >= 0 &&
		    uops_inside(use, set) > pressure)
			return false;
	}
	return true;
}

/* One µop on the ports that two sets share presses on both, and was counted twice. */
static bool merge_two(const struct exg_unit *unit, const int *pressures, struct exg_port_use *use,
                      unsigned outer)
{
	for (size_t i = 0; i < use->count; i++) {
		for (size_t j = i + 1; j < use->count; j++) {
			struct exg_set_use a = use->sets[i], b = use->sets[j];
			unsigned common = a.set & b.set;

			if (a.uops == 0 || b.uops == 0 ||
			    !exg_set_is_inside(a.set | b.set, outer) || common == 0 ||
			    common == a.set || common == b.set)
				continue;
			struct exg_port_use merged = *use;

			merged.sets[i].uops--;
			merged.sets[j].uops--;
			add_uops(&merged, common, 1);
			if (fits_pressures(unit, pressures, &merged, outer)) {
				*use = merged;
				return true;
			}
		}
	}
	return false;
}

/* When the narrow blockers claim more than a wide one allows, only the wide one is believed. */
static void forget_inside(struct exg_port_use *use, unsigned set)
{
	add_uops(use, set, 0);
	for (size_t i = 0; i < use->count; i++) {
		if (exg_set_is_inside(use->sets[i].set, set))
			use->sets[i].uops = 0;
		use->sets[i].unsplit |= use->sets[i].set == set;
	}
}

struct exg_port_use exg_sets_explain(const struct exg_unit *unit, const int *pressures)
{
	struct exg_port_use use = {0};

	for (int ports = 1; ports <= EXG_MOST_PORTS; ports++) {
		for (size_t i = 0; i < exg_unit_size(unit); i++) {
			unsigned set = exg_blocker_set(&unit->blockers[i]);

			if (__builtin_popcount(set) != ports || pressures[i] < 0)
				continue;
			int pressure = pressure_on(unit, pressures, set);

			while (uops_inside(&use, set) > pressure)
				if (!merge_two(unit, pressures, &use, set))
					forget_inside(&use, set);
			add_uops(&use, set, pressure - uops_inside(&use, set));
		}
	}
	return use;
}

static bool is_in_doubt(const struct exg_unit *unit, const int *pressures,
                        const struct exg_port_use *use, int most, size_t blocker)
{
	unsigned missing = exg_blocker_set(&unit->blockers[blocker]);
	bool covered = uops_inside(use, ~0u) >= most;

	if (pressures[blocker] >= 0)
		return false;
	for (size_t i = 0; i < use->count; i++)
		if (use->sets[i].uops > 0 && exg_set_is_inside(missing, use->sets[i].set))
			return true;
	for (size_t i = 0; i < exg_unit_size(unit); i++) {
		unsigned set = exg_blocker_set(&unit->blockers[i]);

		covered |= pressures[i] >= 0 && set != missing && exg_set_is_inside(missing, set);
	}
	return !covered;
}

/* Whether what lies inside a set keeps its own µops from being told. */
static bool is_hidden(const struct exg_blocker *blocker, const struct exg_port_use *use)
{
	unsigned set = exg_blocker_set(blocker);

	for (size_t i = 0; i < use->count; i++)
		if (use->sets[i].set == set && use->sets[i].uops > 0)
			return use->sets[i].unsplit;
	return blocker->hidden_by_inner && uops_inside(use, set) > 0;
}

void exg_set_print(const struct exg_unit *unit, unsigned set, struct exg_buffer *text)
{
	const char *joint = "";

	exg_buffer_separate(text, " ");
	for (size_t i = 0; i < exg_unit_size(unit); i++) {
		if (unit->blockers[i].label && exg_blocker_set(&unit->blockers[i]) == set) {
			exg_buffer_puts(text, unit->blockers[i].label);
			return;
		}
	}
	for (unsigned port = 0; port < EXG_MOST_PORTS; port++) {
		if (set >> port & 1) {
			exg_buffer_printf(text, "%s%s%u", joint, unit->prefix, port);
			joint = "+";
		}
	}
}

void exg_sets_print(const struct exg_unit *unit, const struct exg_port_use *use,
                    struct exg_buffer *text)
{
	for (size_t i = 0; i < use->count; i++) {
		if (use->sets[i].uops > 0) {
			exg_set_print(unit, use->sets[i].set, text);
			exg_buffer_printf(text, "=%d", use->sets[i].uops);
		}
	}
}

void exg_sets_print_doubts(const struct exg_unit *unit, const int *pressures,
                           const struct exg_port_use *use, int most, struct exg_buffer *text)
{
	bool doubted[EXG_MOST_BLOCKERS];
	size_t size = exg_unit_size(unit);

	for (size_t i = 0; i < size; i++)
		doubted[i] = is_in_doubt(unit, pressures, use, most, i) ||
		             is_hidden(&unit->blockers[i], use);
	for (size_t i = 0; i < size; i++) {
		unsigned set = exg_blocker_set(&unit->blockers[i]);
		bool implied = false;

		for (size_t j = 0; j < size && !unit->blockers[i].label; j++) {
			unsigned outer = exg_blocker_set(&unit->blockers[j]);

			implied |= doubted[j] && exg_set_is_inside(set, outer) &&
			           (set != outer || j < i);
		}
		if (doubted[i] && !implied)
			exg_set_print(unit, set, text);
	}
}
