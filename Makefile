# exg. Everything that make writes goes under build/.
VERSION := 0.3.0
BUILD ?= build
PREFIX ?= /usr/local

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.SECONDARY:

include lib/llvm/llvm.mk

CFLAGS ?= -O2 -g
CXXFLAGS ?= -O2
WARNINGS := -Wall -Wextra -Wconversion $(WERROR)
DEFINES := -D_GNU_SOURCE -DEXG_VERSION='"$(VERSION)"' -DEXG_LLVM_VERSION='"$(LLVM_VERSION)"'
EXG_CFLAGS := -std=c11 -iquote lib $(DEFINES) $(WARNINGS) -ffunction-sections $(SANITIZE)
EXG_CXXFLAGS := -iquote lib $(LLVM_CXXFLAGS) $(WARNINGS) -ffunction-sections $(SANITIZE)
EXG_LDFLAGS := -Wl,--gc-sections -Wl,--as-needed $(SANITIZE)
LIBS := $(LLVM_LIBS) -lpfm -lseccomp -lcsv -lyaml -ljansson -lm -pthread

LIB_SOURCES := $(wildcard lib/*/*.c lib/*/*/*.c lib/*/*.cpp lib/*/*.S lib/*/*/*.S)
LIB_OBJECTS := $(LIB_SOURCES:%=$(BUILD)/obj/%.o)
LIBRARY := $(BUILD)/libexg.a
PROGRAMS := $(patsubst %.c,$(BUILD)/%,$(wildcard bin/*.c))
SCRIPTS := $(patsubst %.sh,$(BUILD)/%,$(wildcard bin/*.sh))
TOOLS := $(PROGRAMS) $(SCRIPTS)

# The C++ driver links, for the bridge's sake; a tool that does not use it gets none of it.
# -pie and -fPIE come last, to overrule the user: snippets store at the low addresses of other code.
LINK = $(CXX) $(EXG_LDFLAGS) $(LLVM_LDFLAGS) $(LDFLAGS) -pie -o $@ $^ $(LIBS)

SETUP = CC='$(CC)' CXX='$(CXX)' CPPFLAGS='$(CPPFLAGS)' LLVM_CONFIG='$(LLVM_CONFIG)' .ci/setup
# A second make sees what the set-up installed. It uses every core unless -j was given.
MAKE_AGAIN = $(MAKE) --no-print-directory $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))
WITH_TOOLS = EXG_BIN='$(abspath $(BUILD))/bin' PATH='$(abspath $(BUILD))/bin':"$$PATH"

.PHONY: all demo clean FORCE
all: $(TOOLS)

demo:
	@$(SETUP) build
	@echo 'Building the tools in $(BUILD)/bin' >&2
	+@$(MAKE_AGAIN) -s all
	@$(WITH_TOOLS) examples/demo.sh

# Holds the settings of the last build, so that another LLVM or compiler rebuilds everything.
SETTINGS := $(BUILD)/settings
SETTINGS_NOW := $(CC) $(CXX) $(CPPFLAGS) $(CFLAGS) $(CXXFLAGS) $(LDFLAGS) $(EXG_CFLAGS) \
	$(EXG_CXXFLAGS) $(LIBS)
$(SETTINGS): export NOW := $(SETTINGS_NOW)
$(SETTINGS): FORCE
	@mkdir -p $(@D)
	@[ "$$(cat $@ 2>/dev/null)" = "$$NOW" ] || { \
		$(SETUP) --check build && printf '%s\n' "$$NOW" >$@; }

$(BUILD)/obj/%.c.o: %.c $(SETTINGS)
	@mkdir -p $(@D)
	$(CC) $(EXG_CFLAGS) $(CPPFLAGS) $(CFLAGS) -fPIE -MMD -MP -c -o $@ $<

$(BUILD)/obj/%.S.o: %.S $(SETTINGS)
	@mkdir -p $(@D)
	$(CC) -iquote lib $(CPPFLAGS) -MMD -MP -c -o $@ $<

# The preprocessor does not see what .incbin reads.
$(BUILD)/obj/lib/report/page.S.o: lib/report/page.css lib/report/page.js

$(BUILD)/obj/%.cpp.o: %.cpp $(SETTINGS)
	@mkdir -p $(@D)
	$(CXX) $(EXG_CXXFLAGS) $(CPPFLAGS) $(CXXFLAGS) -fPIE -MMD -MP -c -o $@ $<

$(LIBRARY): $(LIB_OBJECTS)
	@rm -f $@
	$(AR) qcs $@ $^

$(PROGRAMS): $(BUILD)/bin/%: $(BUILD)/obj/bin/%.c.o $(LIBRARY)
	@mkdir -p $(@D)
	$(LINK)

$(SCRIPTS): $(BUILD)/bin/%: bin/%.sh $(SETTINGS)
	@mkdir -p $(@D)
	sed -e 's/@VERSION@/$(VERSION)/' -e 's/@LLVM_VERSION@/$(LLVM_VERSION)/' $< >$@
	chmod +x $@

clean:
	rm -rf $(BUILD)

include tests/tests.mk
include .ci/lint.mk
-include tests/fuzz/fuzz.mk
-include .packaging/packaging.mk
-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
