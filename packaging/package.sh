#!/bin/sh
# Usage, from the repository's root: package.sh OS-ARCH DIRECTORY
# Writes one target's archive, and one Claude Desktop bundle for each program,
# since a bundle starts a single server. `make dist` sets VERSION, LDFLAGS and TRIMPATH.
set -eu

os=${1%-*} arch=${1#*-}
mkdir -p "$2"
out=$(cd "$2" && pwd)
suffix=${VERSION}_${os}_$arch
name=vector-mcp_$suffix
exe='' platform=$os
if [ "$os" = windows ]; then exe=.exe platform=win32; fi

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# zip would add to an earlier file, so each is made afresh.
zip_up() {
	(cd "$1" && zip -qrX "$work/new.zip" "$2")
	mv "$work/new.zip" "$out/$3"
}

CGO_ENABLED=0 GOOS=$os GOARCH=$arch go build -trimpath="$TRIMPATH" -ldflags "$LDFLAGS" -o "$work/$name/" \
	./builder/cmd/vector-builder ./signer/cmd/vector-signer
cp -R LICENSE README.md docs "$work/$name"
if [ "$os" = linux ]; then cp -R packaging/systemd "$work/$name"; fi
if [ "$os" = windows ]; then
	zip_up "$work" "$name" "$name.zip"
else
	tar -C "$work" -czf "$out/$name.tar.gz" "$name"
fi

for program in vector-builder vector-signer; do
	mkdir "$work/$program"
	cp LICENSE "$work/$name/$program$exe" "$work/$program"
	sed "s/@VERSION@/$VERSION/; s/@EXE@/$exe/; s/@PLATFORM@/$platform/" \
		"packaging/mcpb/$program.json" >"$work/$program/manifest.json"
	zip_up "$work/$program" . "${program}_$suffix.mcpb"
done
echo "Packaged $1 in $out"
