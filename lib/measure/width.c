#include "measure/width.h"

#include <math.h>

#include "base/text.h"
#include "measure/thresholds.h"

/* A short run cannot tell a narrow core from one that is shared throughout, hence this list. Where
 * the branch that ends the stream's loop may cost a slot, a width is a little low. */
static const struct exg_core_facts listed_cores[] = {
	{"skylake skylake-avx512 cascadelake cooperlake", 4, .confirmed = true, .fine_clock = true,
         .throttling = EXG_THROTTLES_WIDE_VECTORS},
	{"sandybridge ivybridge haswell broadwell cannonlake", .width = 4},
	{"icelake-client icelake-server tigerlake rocketlake", .width = 5,
         .throttling = EXG_THROTTLES_WIDE_VECTORS},
	{"alderlake raptorlake meteorlake", .width = 5.8},
	{"sapphirerapids emeraldrapids graniterapids graniterapids-d", .width = 5.8,
         .throttling = EXG_THROTTLES_WIDE_VECTORS},
	{"arrowlake arrowlake-s lunarlake pantherlake", .width = 7.8},
	{"silvermont btver1 btver2", .width = 2},
	{"goldmont goldmont-plus", .width = 3},
	{"znver1 znver2", .width = 5},
	{"znver3", 6, .confirmed = true, .throttling = EXG_THROTTLES_DENSE_CODE},
	{"znver4", 6, .fuses_nops = true, .throttling = EXG_THROTTLES_DENSE_CODE},
	{"znver5", 7.8, .throttling = EXG_THROTTLES_DENSE_CODE},
};

const struct exg_core_facts *exg_core_facts_of(const char *cpu)
{
	static const struct exg_core_facts unlisted = {.cpus = ""};

	for (size_t i = 0; i < EXG_COUNT(listed_cores); i++)
		if (exg_has_word(listed_cores[i].cpus, cpu))
			return &listed_cores[i];
	return &unlisted;
}

struct exg_width exg_width_start(const char *cpu, double given, double now)
{
	const struct exg_core_facts *facts = exg_core_facts_of(cpu);

	return (struct exg_width){.cpu = cpu,
	                          .facts = facts,
	                          .given = given > 0,
	                          .value = given > 0 ? given : facts->width,
	                          .watched_since = now};
}

static bool reaches(double rate, double width)
{
	return rate * (1 + EXG_WIDTH_SLACK) >= width;
}

/* A core of its own gives the same rate again and again; a sibling's share varies. */
static void track_steady_rate(struct exg_width *width, double rate)
{
	double low = fmin(width->streak.low, rate), high = fmax(width->streak.high, rate);

	if (width->streak.count == 0 || !reaches(low, high)) {
		low = high = rate;
		width->streak.sum = width->streak.count = 0;
	}
	width->streak.low = low;
	width->streak.high = high;
	width->streak.sum += rate;
	if (++width->streak.count < EXG_LONGEST_STREAK)
		return;
	width->steady = fmax(width->steady, width->streak.sum / width->streak.count);
	width->streak.count = 0;
}

/* Whether the best steady rate should take the place of the width in use. */
static bool steady_rate_is_width(const struct exg_width *width, double watched)
{
	const struct exg_core_facts *facts = width->facts;

	if (width->given)
		return false;
	if (width->value > 0 && width->steady > width->value)
		return !reaches(facts->width, width->steady) || width->value != facts->width;
	if (width->reached || facts->confirmed ||
	    !reaches(width->steady, EXG_NARROWEST_SHARED_CORE))
		return false;
	if (facts->width == 0)
		return watched >= EXG_WIDTH_STUDY_SECONDS;
	return watched >= EXG_WIDTH_DOUBT_SECONDS &&
	       width->steady >= EXG_PLAUSIBLE_WIDTH * facts->width;
}

bool exg_width_observe(struct exg_width *width, double rate, double now)
{
	track_steady_rate(width, rate);
	width->reached |= width->value > 0 && reaches(width->steady, width->value);
	if (steady_rate_is_width(width, now - width->watched_since))
		width->value = width->steady;
	return width->value > 0 && reaches(rate, width->value);
}

static void put_listing(const struct exg_width *width, struct exg_buffer *text)
{
	if (width->given)
		exg_buffer_printf(text, "--width says %g", width->value);
	else if (width->facts->width > 0)
		exg_buffer_printf(text, "%s is listed at %.0f", width->cpu, width->facts->width);
	else
		exg_buffer_printf(text, "%s is not listed", width->cpu);
}

bool exg_width_remark(const struct exg_width *width, struct exg_buffer *text)
{
	if (width->given || width->value == width->facts->width ||
	    (reaches(width->value, width->facts->width) &&
	     reaches(width->facts->width, width->value)))
		return false;
	exg_buffer_printf(text, "the core was taken to be unshared at its best width seen, %.0f (",
	                  width->value);
	put_listing(width, text);
	exg_buffer_puts(text, "); set it with --width");
	return true;
}

bool exg_width_doubt(const struct exg_width *width, struct exg_buffer *text)
{
	if (width->reached || (width->facts->confirmed && !width->given))
		return false;
	if (width->steady == 0) {
		exg_buffer_puts(text, "the core never held a steady width, and ");
		put_listing(width, text);
		return true;
	}
	exg_buffer_printf(text, "the core never passed %.1f instructions a cycle, and ",
	                  width->steady);
	put_listing(width, text);
	exg_buffer_printf(text, "; if no other thread shares it, give --width %.0f", width->steady);
	return true;
}
