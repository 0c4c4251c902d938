# Formatting differs between releases of clang-format, so one release is named.
CLANG_FORMAT ?= clang-format-22
CLANG_TIDY ?= clang-tidy-22

# The states that the analyzer explores in a function; this is its own default.
ANALYZER_NODES ?= 225000

C_SOURCES := $(shell find bin lib tests -name '*.c')
CXX_SOURCES := $(shell find lib -name '*.cpp')
HEADERS := $(shell find bin lib tests -name '*.h' -o -name '*.hpp')
SHELL_SOURCES = $(shell { grep -rlE '^.!/.*(bin/|env )(ba)?sh$$' bin lib tests examples .ci .packaging; \
	find tests .packaging -name '*.bats' -o -name '*.bash'; } | sort -u)
TIDY_CHECKS := $(addprefix tidy/,$(C_SOURCES) $(CXX_SOURCES))

.PHONY: lint lint-format lint-shell lint-manual $(TIDY_CHECKS)
lint: lint-format lint-shell lint-manual $(TIDY_CHECKS)

lint-format:
	@$(CLANG_FORMAT) --dry-run --Werror $(C_SOURCES) $(CXX_SOURCES) $(HEADERS)

lint-shell:
	@shellcheck -x $(SHELL_SOURCES)

# Which other pages this machine has installed is no fault of the manual's.
lint-manual:
	@mandoc -Tlint -Wwarning $(MAN_PAGES)
	@! mandoc -Tlint $(MAN_PAGES) 2>/dev/null | grep -v 'referenced manual not found'

$(TIDY_CHECKS): tidy/%:
	@$(CLANG_TIDY) --quiet $* -- $(if $(filter %.cpp,$*),$(EXG_CXXFLAGS),$(EXG_CFLAGS)) \
		-w -fno-caret-diagnostics -Xclang -analyzer-config -Xclang max-nodes=$(ANALYZER_NODES)
