# Checks by tools that this project did not write. They need Node 22 or later, npm and zip.

INTEROP := e2e/interop
# These packages' tests leave their transactions in evidence/, for Scalus to judge.
EVIDENCE_FROM := $(addprefix ./builder/internal/tools/,identity improvement marketplace vault)

.PHONY: interop interop-tools

interop-tools: $(INTEROP)/node_modules/.package-lock.json
	@node -e 'process.exit(+(parseInt(process.versions.node) < 22))' || { echo "make interop needs Node 22 or later" >&2; exit 1; }

$(INTEROP)/node_modules/.package-lock.json: $(INTEROP)/package-lock.json
	cd $(INTEROP) && npm ci --ignore-scripts --no-audit --no-fund

# Trimming paths would compile every dependency again.
interop: build interop-tools
	$(MAKE) dist DIST=$(INTEROP)/dist TARGETS=$$(go env GOHOSTOS)-$$(go env GOHOSTARCH) TRIMPATH=false
	rm -rf $(INTEROP)/evidence && mkdir $(INTEROP)/evidence
	VECTOR_TEST_EVIDENCE=$(abspath $(INTEROP)/evidence) CGO_ENABLED=0 go test -vet=off -count=1 -ldflags '-s -w' $(EVIDENCE_FROM)
	cd $(INTEROP) && node --test --test-reporter=spec --test-concurrency=2 --test-timeout=120000 *.test.js
