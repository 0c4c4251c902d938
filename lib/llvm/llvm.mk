# Finds LLVM: the newest llvm-config whose headers are installed, unless LLVM_CONFIG names one.
ifndef LLVM_CONFIG
LLVM_CONFIG := $(shell lib/llvm/find-llvm-config)
endif

ifneq ($(LLVM_CONFIG),)
LLVM_VERSION := $(shell $(LLVM_CONFIG) --version)
LLVM_CXXFLAGS := $(patsubst -I%,-isystem %,$(filter -I% -D% -std=% -fno-%, \
	$(shell $(LLVM_CONFIG) --cxxflags)))
# The scheduling tables change their layout with NDEBUG, so it must be as it was in LLVM's build.
LLVM_CXXFLAGS += $(if $(filter ON,$(shell $(LLVM_CONFIG) --assertion-mode)),-UNDEBUG,-DNDEBUG)
LLVM_LDFLAGS := $(shell $(LLVM_CONFIG) --ldflags)
# A tool links only the archive members that it calls, so a longer list costs the others nothing.
LLVM_COMPONENTS := x86asmparser x86desc x86disassembler x86info mcparser targetparser \
	object debuginfodwarf symbolize demangle mca x86targetmca tablegen

# Static components start in a tenth of the shared library's time.
LLVM_STATIC_LIBS := $(shell $(LLVM_CONFIG) --link-static --libs $(LLVM_COMPONENTS) 2>/dev/null)
ifneq ($(LLVM_STATIC_LIBS),)
LLVM_LIBS := $(LLVM_STATIC_LIBS) -lz -lzstd
LLVM_LDFLAGS += $(if $(SANITIZE),,-static-libstdc++ -static-libgcc)
else
LLVM_LIBS := $(shell $(LLVM_CONFIG) --link-shared --libs $(LLVM_COMPONENTS))
LLVM_LDFLAGS += -Wl,-rpath,$(shell $(LLVM_CONFIG) --libdir)
endif
endif
