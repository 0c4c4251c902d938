#include "run/run.h"

#include <cpuid.h>
#include <sched.h>

#include "cpu/cpu.h"
#include "run/worker.h"

enum { NAME_WIDTH = 21 };

#define WATCH_SECONDS 0.05
#define QUIET_ENOUGH 0.8 /* share of the readings */

static struct exg_measurer measurer;

static bool tsc_is_invariant(void)
{
	unsigned eax, ebx, ecx, edx;

	return __get_cpuid(0x80000007, &eax, &ebx, &ecx, &edx) && edx >> 8 & 1;
}

static double quiet_share(struct exg_timer *timer)
{
	double until = exg_timer_now(timer) + WATCH_SECONDS, readings = 0, quiet = 0;

	do {
		quiet += exg_gauge_read(&timer->gauge).quiet;
		readings++;
	} while (exg_timer_now(timer) < until);
	return quiet / readings;
}

bool exg_probe_gather(struct exg_probe *probe, const struct exg_settings *settings,
                      struct exg_cores *cores, struct exg_error *error)
{
	if (!exg_measurer_open(&measurer, settings, cores, NULL, error))
		return false;
	*probe = (struct exg_probe){.cpu = settings->cpu,
	                            .pinned = (unsigned)sched_getcpu(),
	                            .uses_counters = settings->use_counters,
	                            .access = exg_this_access(),
	                            .tsc_invariant = tsc_is_invariant(),
	                            .core = exg_this_core().kind};
	probe->has_counters = exg_pmu_usable(&probe->why_no_counters);
	exg_read_setting(probe->siblings, sizeof probe->siblings,
	                 "/sys/devices/system/cpu/cpu%u/topology/thread_siblings_list",
	                 probe->pinned);
	exg_read_setting(probe->performance_cpus, sizeof probe->performance_cpus,
	                 EXG_EVENT_SOURCES "/cpu_core/cpus");
	exg_calibrate(&measurer.calibration);
	probe->quiet_share = quiet_share(&measurer.timer);
	probe->profile = measurer.calibration.profile;
	probe->width = measurer.timer.gauge.width;
	probe->uops = exg_uops_survey(measurer.uops);
	return true;
}

bool exg_probe_structure(const struct exg_settings *settings, struct exg_cores *cores, FILE *out,
                         struct exg_error *error)
{
	static struct exg_structure structure;

	if (!exg_measurer_open(&measurer, settings, cores, NULL, error) ||
	    !exg_structure_measure(&structure, &measurer.calibration, error))
		return false;
	exg_structure_write(&structure, settings->cpu, out);
	return true;
}

void exg_probe_free(struct exg_probe *probe)
{
	exg_buffer_free(&probe->uops.rates);
	exg_buffer_free(&probe->uops.failed);
}

static EXG_PRINTF(3, 4) void line(FILE *out, const char *name, const char *format, ...)
{
	va_list args;

	fprintf(out, "%s:%*s", name, NAME_WIDTH - (int)strlen(name), "");
	va_start(args, format);
	vfprintf(out, format, args);
	va_end(args);
	fputc('\n', out);
}

static bool has_sibling(const struct exg_probe *probe)
{
	return strpbrk(probe->siblings, ",-") != NULL;
}

static void print_machine(const struct exg_probe *probe, FILE *out)
{
	const char *title = exg_cpu_named(probe->cpu)->title;

	line(out, "cpu", "%s%s%s%s, CPU %u%s", probe->cpu, *title ? " (" : "", title,
	     *title ? ")" : "", probe->pinned,
	     probe->access.is_guest ? " of a virtual machine" : "");
	line(out, "counters", "%s", probe->has_counters ? "yes" : "no");
	if (probe->access.has_paranoid)
		line(out, "perf_event_paranoid", "%d (2 or less is enough)",
		     probe->access.paranoid);
	else
		line(out, "perf_event_paranoid", "absent");
	line(out, "time-stamp counter", "%s",
	     probe->tsc_invariant ? "invariant" : "not known to be invariant");
	if (has_sibling(probe))
		line(out, "SMT", "on; CPUs %s share this core", probe->siblings);
	else
		line(out, "SMT", "%s",
		     probe->access.is_guest ? "none visible, but the host may share this core"
		     : probe->siblings[0]   ? "off"
		                            : "unknown");
	if (probe->core == EXG_CORE_ONLY_KIND)
		line(out, "hybrid cores", "no");
	else
		line(out, "hybrid cores", "yes; this is %s core",
		     probe->core == EXG_CORE_PERFORMANCE ? "a performance" : "an efficiency");
	if (probe->width.reached)
		line(out, "noise", "%.0f %% of readings found the core shared",
		     100 * (1 - probe->quiet_share));
	else
		line(out, "noise", "unknown, since the core never had its width");
}

static void print_width(const struct exg_width *width, FILE *out)
{
	EXG_SCOPED(buffer) text = {0};

	if (!exg_width_doubt(width, &text) && !exg_width_remark(width, &text))
		exg_buffer_printf(&text, "%g instructions a cycle, as %s; the core reached it",
		                  width->value, width->claim.given > 0 ? "--width says" : "listed");
	line(out, "unshared width", "%s", text.data);
}

static void print_profile(const struct exg_profile *profile, FILE *out)
{
	static const char *const hindrances[EXG_HINDRANCE_KINDS] = {
		[EXG_THROTTLE_ZMM] = "512-bit code",
		[EXG_THROTTLE_YMM] = "256-bit code",
		[EXG_THROTTLE_DENSE] = "dense code",
		[EXG_SLOWED_JUMPS] = "indirect jumps",
		[EXG_SLOWED_STORES] = "stores",
		[EXG_SLOWED_STORE_PAIRS] = "two stores a cycle",
	};
	EXG_SCOPED(buffer) watched = {0};

	line(out, "clock step", "%.0f cycles", profile->clock_step);
	if (!profile->complete) {
		line(out, "known code", "not timed, since the core did not keep its width");
		return;
	}
	line(out, "known code", "%s", *profile->fault ? profile->fault : "timed rightly");
	line(out, "loops", "up to %zu bytes; the filler is %s", profile->shape.bytes,
	     profile->filler == EXG_FILLER_NOP ? "a NOP"
	     : profile->filler == EXG_FILLER_LONG_NOP
	             ? "a long NOP, since short ones are fetched too slowly"
	             : "a move, since NOPs share slots");
	for (unsigned kind = 0; kind < EXG_HINDRANCE_KINDS; kind++)
		if (profile->hindrances & 1u << kind) {
			exg_buffer_put_item(&watched, ", ", hindrances[kind]);
		}
	line(out, "slowdowns watched", "%s", exg_buffer_text(&watched));
}

static void print_methods(const struct exg_probe *probe, FILE *out)
{
	const struct exg_uops_survey *uops = &probe->uops;

	line(out, "cycles method", "%s", probe->uses_counters ? "pmu" : "clock");
	line(out, "uops method", "%s%s%s", uops->counted ? "pmu" : "inferred",
	     uops->why_not_counted.text[0] ? "; " : "", uops->why_not_counted.text);
	if (uops->width > 0)
		line(out, "dispatch width", "%g", uops->width);
	else
		line(out, "dispatch width", "not measured; %s", uops->why.text);
	line(out, "port streams", "%s", uops->rates.length ? uops->rates.data : uops->why.text);
	if (uops->failed.length > 0)
		line(out, "failed streams", "%s", uops->failed.data);
}

static void print_advice(const struct exg_probe *probe, FILE *out)
{
	if (!probe->has_counters)
		line(out, "advice", "%s", probe->why_no_counters.text);
	if (probe->has_counters && !probe->uses_counters)
		line(out, "advice", "leave out --method clock, to count cycles and uops");
	if (probe->uops.counted && exg_cpu_named(probe->cpu)->vendor == EXG_VENDOR_AMD)
		line(out, "advice", "Zen counts no single pipes; --method clock infers them");
	if (!probe->uses_counters && !probe->tsc_invariant)
		line(out, "advice", "fix the core's frequency, or use counters");
	if (has_sibling(probe))
		line(out, "advice", "keep the rest of CPUs %s idle, or turn SMT off",
		     probe->siblings);
	if (probe->core == EXG_CORE_EFFICIENCY)
		line(out, "advice", "--pin one of CPUs %s, the cores that LLVM's model describes",
		     probe->performance_cpus);
	if (probe->width.reached && probe->quiet_share < QUIET_ENOUGH)
		line(out, "advice", "stop other work, --pin another CPU, or try again later");
}

void exg_probe_print(const struct exg_probe *probe, FILE *out)
{
	print_machine(probe, out);
	print_width(&probe->width, out);
	print_profile(&probe->profile, out);
	print_methods(probe, out);
	print_advice(probe, out);
}
