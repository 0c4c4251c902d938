# make fuzz runs each tests/fuzz/NAME.c under libFuzzer, ASan and UBSan; make fuzz-NAME runs one.
# The corpus grows in $(BUILD)/fuzz/corpus/NAME, and an input that fails lands in $(BUILD)/fuzz.
FUZZ_SECONDS ?= 600
FUZZ_CC ?= clang
FUZZ_CXX ?= clang++
FUZZ_BUILD := $(BUILD)/fuzz
FUZZ_NAMES := $(patsubst tests/fuzz/%.c,%,$(wildcard tests/fuzz/*.c))
FUZZ_SANITIZE := -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all

.PHONY: fuzz fuzzers $(FUZZ_NAMES:%=fuzz-%)
fuzz: $(FUZZ_NAMES:%=fuzz-%)

fuzzers:
	+@$(MAKE_AGAIN) -s BUILD='$(FUZZ_BUILD)' CC='$(FUZZ_CC)' CXX='$(FUZZ_CXX)' CFLAGS='-O1 -g' \
		CXXFLAGS=-O0 SANITIZE='$(FUZZ_SANITIZE)' $(FUZZ_NAMES:%=$(FUZZ_BUILD)/fuzzers/%)

$(FUZZ_NAMES:%=$(BUILD)/fuzzers/%): $(BUILD)/fuzzers/%: $(BUILD)/obj/tests/fuzz/%.c.o $(LIBRARY)
	@mkdir -p $(@D)
	$(LINK) -fsanitize=fuzzer

$(FUZZ_BUILD)/seeds: tests/fuzz/make-seeds $(TOOLS)
	rm -rf $@
	$(WITH_TOOLS) tests/fuzz/make-seeds $@

$(FUZZ_NAMES:%=fuzz-%): fuzz-%: fuzzers $(FUZZ_BUILD)/seeds
	@mkdir -p $(FUZZ_BUILD)/corpus/$*
	$(FUZZ_BUILD)/fuzzers/$* -max_total_time=$(FUZZ_SECONDS) -max_len=4096 -timeout=10 \
		-verbosity=0 -print_final_stats=1 -artifact_prefix=$(FUZZ_BUILD)/$*- \
		$(FUZZ_BUILD)/corpus/$* $(FUZZ_BUILD)/seeds
