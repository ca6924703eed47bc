# gouroboros needs a recent Go. Any Go from 1.21 on downloads this one by itself.
export GOTOOLCHAIN := go1.27.3

VERSION ?= 0.1.0
LDFLAGS := -s -w -X github.com/vectormcp/vector-mcp/pkg/version.Number=$(VERSION)
MODULES := ./pkg/... ./builder/... ./signer/... ./e2e/...
LINTER  := github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0

# The race detector needs a C compiler, so it is on wherever there is one. Its pointer
# checks would abort bbolt on the databases that the tests damage on purpose.
RACE ?= $(if $(filter 1,$(shell GOTOOLCHAIN=$(GOTOOLCHAIN) go env CGO_ENABLED)),-race -gcflags=go.etcd.io/bbolt/...=-d=checkptr=0)

.PHONY: build demo test test-live lint bench docs

build:
	@CGO_ENABLED=0 go build -ldflags '$(LDFLAGS)' -o bin/ ./builder/cmd/vector-builder ./signer/cmd/vector-signer

demo: build
	@CGO_ENABLED=0 go run ./e2e/demo

test: build
	go test $(RACE) -vet=off -count=1 $(MODULES)

test-live: build
	go test -count=1 -v -timeout 30m -run '^TestLive$$' ./e2e -live

# Without cgo, as the programs are built, so that nothing is compiled twice.
lint:
	CGO_ENABLED=0 go vet $(MODULES)
	CGO_ENABLED=0 go run -ldflags '-s -w' $(LINTER) run --allow-parallel-runners $(MODULES)
	for module in $(MODULES:/...=); do GOWORK=off go -C $$module mod tidy -diff || exit; done

bench: build
	@CGO_ENABLED=0 go run ./e2e/bench $(BENCH_FLAGS)

docs: build
	go test -count=1 -run '^TestToolReference$$' ./e2e -update

-include packaging/packaging.mk
-include e2e/interop/interop.mk
