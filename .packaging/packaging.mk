# Installing, the source tarball and the Debian package.
BINDIR ?= $(PREFIX)/bin
MANDIR ?= $(PREFIX)/share/man
COMPLETIONDIR ?= $(PREFIX)/share/bash-completion/completions
DOCDIR ?= $(PREFIX)/share/doc/exg

TOOL_NAMES := $(notdir $(TOOLS))
MAN_PAGES := $(wildcard man/*.[1-9])
DOCUMENTS := README.md man/CHANGELOG.md
EXAMPLES := $(if $(wildcard examples),$(shell find examples -type f))
TARBALL := $(BUILD)/exg-$(VERSION).tar.gz

.PHONY: install uninstall dist deb

install: all
	install -d "$(DESTDIR)$(BINDIR)" "$(DESTDIR)$(COMPLETIONDIR)"
	install -m 755 $(TOOLS) "$(DESTDIR)$(BINDIR)"
	for page in $(notdir $(MAN_PAGES)); do \
		install -D -m 644 man/$$page "$(DESTDIR)$(MANDIR)/man$${page##*.}/$$page" || exit; \
	done
	for tool in $(TOOL_NAMES); do \
		install -m 644 .packaging/completion.bash "$(DESTDIR)$(COMPLETIONDIR)/$$tool" || exit; \
	done
	for file in $(DOCUMENTS) $(EXAMPLES); do \
		mode=644; [ ! -x $$file ] || mode=755; \
		install -D -m $$mode $$file "$(DESTDIR)$(DOCDIR)/$$file" || exit; \
	done

uninstall:
	for tool in $(TOOL_NAMES); do \
		rm -f "$(DESTDIR)$(BINDIR)/$$tool" "$(DESTDIR)$(COMPLETIONDIR)/$$tool" || exit; \
	done
	for page in $(notdir $(MAN_PAGES)); do \
		rm -f "$(DESTDIR)$(MANDIR)/man$${page##*.}/$$page" || exit; \
	done
	for file in $(DOCUMENTS) $(EXAMPLES); do rm -f "$(DESTDIR)$(DOCDIR)/$$file" || exit; done
	[ ! -d "$(DESTDIR)$(DOCDIR)" ] || find "$(DESTDIR)$(DOCDIR)" -type d -empty -delete

# What git tracks; in an unpacked tarball, all but the build.
dist:
	@mkdir -p $(BUILD)
	if [ -e .git ]; then git ls-files -z >$(BUILD)/dist-files; \
	else find . -path ./build -prune -o -path ./$(BUILD) -prune -o -type f -printf '%P\0' | \
		LC_ALL=C sort -z >$(BUILD)/dist-files; fi
	tar --null --files-from=$(BUILD)/dist-files --transform='s,^,exg-$(VERSION)/,S' \
		--owner=0 --group=0 --numeric-owner --mode=go-w,a+rX -czf $(TARBALL)
	@echo $(TARBALL)

deb: all
	rm -rf $(BUILD)/deb
	$(MAKE) install PREFIX=/usr DESTDIR="$(abspath $(BUILD))/deb/debian/exg"
	.packaging/build-deb $(BUILD)/deb $(VERSION) $(BUILD)
