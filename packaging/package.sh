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

# The licences of what is linked in ask that their text go with the programs.
notices() {
	go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}' "$@" | sort -u |
		while read -r module folder; do
			printf '\n==== %s\n\n' "$module"
			find "$folder" -maxdepth 1 -type f \( -iname 'licen[cs]e*' -o -iname 'copying*' -o -iname 'notice*' \) -exec cat {} +
		done
}

export CGO_ENABLED=0 GOOS="$os" GOARCH="$arch"
set -- ./builder/cmd/vector-builder ./signer/cmd/vector-signer
go build -trimpath="$TRIMPATH" -ldflags "$LDFLAGS" -o "$work/$name/" "$@"
{ printf '==== Go\n\n' && cat "$(go env GOROOT)/LICENSE" && notices "$@"; } >"$work/$name/THIRD_PARTY_LICENSES"
cp -R LICENSE docs "$work/$name"
find . -maxdepth 1 -name '*.md' -exec cp {} "$work/$name" \;
if [ "$os" = linux ]; then cp -R packaging/systemd "$work/$name"; fi
if [ "$os" = windows ]; then
	zip_up "$work" "$name" "$name.zip"
else
	tar -C "$work" -czf "$out/$name.tar.gz" "$name"
fi

for program in vector-builder vector-signer; do
	mkdir "$work/$program"
	cp LICENSE "$work/$name/THIRD_PARTY_LICENSES" "$work/$name/$program$exe" "$work/$program"
	sed "s/@VERSION@/$VERSION/; s/@EXE@/$exe/; s/@PLATFORM@/$platform/" \
		"packaging/mcpb/$program.json" >"$work/$program/manifest.json"
	zip_up "$work/$program" . "${program}_$suffix.mcpb"
done
echo "Packaged $os-$arch in $out"
