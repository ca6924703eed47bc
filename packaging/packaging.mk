# Installation and release archives. The Makefile provides build, VERSION and LDFLAGS.

PREFIX ?= /usr/local
DIST ?= dist
TRIMPATH ?= true
TARGETS ?= linux-amd64 linux-arm64 darwin-amd64 darwin-arm64 windows-amd64 windows-arm64

PROGRAMS := vector-builder vector-signer
SHA256 := $(if $(shell command -v sha256sum),sha256sum,shasum -a 256)

.PHONY: install dist

install: build ## Install both programs and their shell completions under PREFIX
	@set -e; root="$(DESTDIR)$(patsubst ~/%,$(HOME)/%,$(PREFIX))"; \
	bash="$$root/share/bash-completion/completions"; \
	zsh="$$root/share/zsh/site-functions"; \
	fish="$$root/share/fish/vendor_completions.d"; \
	mkdir -p "$$root/bin" "$$bash" "$$zsh" "$$fish"; \
	for program in $(PROGRAMS); do \
		install -m 755 bin/$$program "$$root/bin/$$program"; \
		bin/$$program completion bash >"$$bash/$$program"; \
		bin/$$program completion zsh >"$$zsh/_$$program"; \
		bin/$$program completion fish >"$$fish/$$program.fish"; \
		echo "Installed $$root/bin/$$program"; \
	done

dist: ## Build archives, Claude Desktop bundles and checksums for TARGETS
	@set -e; for target in $(TARGETS); do \
		VERSION="$(VERSION)" LDFLAGS="$(LDFLAGS)" TRIMPATH=$(TRIMPATH) packaging/package.sh $$target "$(DIST)"; \
	done
	cd "$(DIST)" && $(SHA256) vector-*_$(VERSION)_* >SHA256SUMS
