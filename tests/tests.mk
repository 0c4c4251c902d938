# Each tests/unit/NAME.c is a test program, and each tests/bench/NAME.c a benchmark's helper.
UNIT_TESTS := $(patsubst tests/%.c,$(BUILD)/%,$(wildcard tests/unit/*.c))
BENCH_PROGRAMS := $(patsubst tests/%.c,$(BUILD)/%,$(wildcard tests/bench/*.c))

$(UNIT_TESTS) $(BENCH_PROGRAMS): $(BUILD)/%: $(BUILD)/obj/tests/%.c.o $(LIBRARY)
	@mkdir -p $(@D)
	$(LINK)

$(BUILD)/obj/tests/%: private EXG_CFLAGS += -Wno-conversion -Wno-error

.PHONY: unit-tests bench-programs
unit-tests: $(UNIT_TESTS)
bench-programs: $(BENCH_PROGRAMS)

# The unit tests run a second time under the sanitizers, unless SANITIZED is empty.
SANITIZED ?= $(BUILD)/sanitized
SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all

# LEAVE_OUT names bats files that `make test` is not to run, without their ending.
.PHONY: test bench accuracy
test:
	@$(SETUP) test
	+@$(MAKE_AGAIN) -s all unit-tests bench-programs
ifneq ($(SANITIZED),)
	+@$(MAKE_AGAIN) -s BUILD='$(SANITIZED)' SANITIZE='$(SANITIZERS)' CFLAGS='-O1 -g' CXXFLAGS=-O0 \
		unit-tests
endif
	@$(WITH_TOOLS) tests/run $(UNIT_TESTS) $(if $(SANITIZED),$(UNIT_TESTS:$(BUILD)/%=$(SANITIZED)/%)) \
		$(filter-out $(LEAVE_OUT:%=tests/%.bats),$(sort $(wildcard tests/*.bats)))

bench: all bench-programs
	@for script in tests/bench/*.sh; do $(WITH_TOOLS) "$$script" || exit; done

# The directory of published timings, one CPU.tsv for each CPU.
REFERENCE ?= ../shared/reference

accuracy: all bench-programs
	@$(WITH_TOOLS) tests/accuracy/run '$(REFERENCE)' '$(BUILD)/accuracy'
