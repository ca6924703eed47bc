# Checks by tools that this project did not write. They need Node 22 or later, npm and zip.

INTEROP := e2e/interop

.PHONY: interop interop-tools

interop-tools: $(INTEROP)/node_modules/.package-lock.json
	@node -e 'process.exit(+(parseInt(process.versions.node) < 22))' || { echo "make interop needs Node 22 or later" >&2; exit 1; }

$(INTEROP)/node_modules/.package-lock.json: $(INTEROP)/package-lock.json
	cd $(INTEROP) && npm ci --ignore-scripts --no-audit --no-fund

# Trimming paths would compile every dependency again.
interop: build interop-tools
	$(MAKE) dist DIST=$(INTEROP)/dist TARGETS=$$(go env GOHOSTOS)-$$(go env GOHOSTARCH) TRIMPATH=false
	cd $(INTEROP) && node --test --test-reporter=spec --test-concurrency=2 --test-timeout=120000 *.test.js
