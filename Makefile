# gouroboros needs a recent Go. Any Go from 1.21 on downloads this one by itself.
export GOTOOLCHAIN := go1.27.3

VERSION ?= 0.2.0
LDFLAGS := -s -w -X github.com/vectormcp/vector-mcp/pkg/version.Number=$(VERSION)
MODULES := ./pkg/... ./builder/... ./signer/... ./e2e/...
LINTER  := github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0

# The race detector needs a C compiler, so it is on wherever there is one. Its pointer
# checks would abort bbolt on the databases that the tests damage on purpose.
RACE ?= $(if $(filter 1,$(shell GOTOOLCHAIN=$(GOTOOLCHAIN) go env CGO_ENABLED)),-race -gcflags=go.etcd.io/bbolt/...=-d=checkptr=0)

PREFIX ?= /usr/local
DIST ?= dist
TRIMPATH ?= true
TARGETS ?= linux-amd64 linux-arm64 darwin-amd64 darwin-arm64 windows-amd64 windows-arm64

PROGRAMS := vector-builder vector-signer
SHA256 := $(if $(shell command -v sha256sum),sha256sum,shasum -a 256)

.PHONY: build demo test test-live lint bench docs install dist

build:
	@CGO_ENABLED=0 go build -ldflags '$(LDFLAGS)' -o bin/ ./builder/cmd/vector-builder ./signer/cmd/vector-signer

demo: build
	@CGO_ENABLED=0 go run ./e2e/demo

# pkg/skiptest writes a line for each skipped test: the reason, a tab and the name.
test: build
	@skips=$$(mktemp); trap 'rm -f "$$skips"' EXIT; \
	VECTOR_TEST_SKIPS=$$skips go test $(RACE) -vet=off -count=1 $(MODULES); status=$$?; \
	sort "$$skips" | awk -F '\t' '$$1 != reason { reason = $$1; print "\nSkipped (" reason "):" } { print "    " $$2 }'; \
	exit $$status

test-live: build
	go test -count=1 -v -timeout 30m -run '^TestLive$$' ./e2e -live

# Without cgo, as the programs are built, so that nothing is compiled twice.
lint:
	CGO_ENABLED=0 go vet $(MODULES)
	CGO_ENABLED=0 go run -ldflags '-s -w' $(LINTER) run --allow-parallel-runners $(MODULES)
	for module in $(MODULES:/...=); do GOWORK=off go -C $$module mod tidy -diff || exit; done

# The programs are copied, as installing does. Linux maps more of a file that the linker
# has just written, which adds some 4 MiB to a builder's resident memory until it is evicted.
bench: build
	@for program in $(PROGRAMS); do cp bin/$$program bin/copy && mv bin/copy bin/$$program || exit; done
	@CGO_ENABLED=0 go run ./e2e/bench $(BENCH_FLAGS)

docs: build
	go test -count=1 -run '^TestToolReference$$' ./e2e -update

# Install both programs and their shell completions under PREFIX.
install: build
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

# Build archives, Claude Desktop bundles and checksums for TARGETS.
dist:
	@set -e; for target in $(TARGETS); do \
		VERSION="$(VERSION)" LDFLAGS="$(LDFLAGS)" TRIMPATH=$(TRIMPATH) .ci/package $$target "$(DIST)"; \
	done
	cd "$(DIST)" && $(SHA256) vector-*_$(VERSION)_* >SHA256SUMS

include e2e/interop/interop.mk
