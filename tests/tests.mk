# Each tests/unit/NAME.c is a test program, and each tests/bench/NAME.c a benchmark's helper.
UNIT_TESTS := $(patsubst tests/%.c,$(BUILD)/%,$(wildcard tests/unit/*.c))
BENCH_PROGRAMS := $(patsubst tests/%.c,$(BUILD)/%,$(wildcard tests/bench/*.c))

$(UNIT_TESTS) $(BENCH_PROGRAMS): $(BUILD)/%: $(BUILD)/obj/tests/%.c.o $(LIBRARY)
	@mkdir -p $(@D)
	$(LINK)

.PHONY: unit-tests bench-programs
unit-tests: $(UNIT_TESTS)
bench-programs: $(BENCH_PROGRAMS)
