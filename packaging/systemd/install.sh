#!/bin/sh
# Usage: sudo install.sh CLIENT_USER [testnet|mainnet|devnet]
# Runs the signer as a service under the user vector-signer, with a wallet of its
# own, and lets CLIENT_USER call its tools. Running it again keeps the wallet.
set -eu

fail() {
	echo "install.sh: $1" >&2
	exit 1
}

[ $# -ge 1 ] || fail "usage: sudo $0 CLIENT_USER [testnet|mainnet|devnet]"
[ "$(id -u)" = 0 ] || fail "run this with sudo"
client=$(id -u -- "$1") network=${2:-testnet}
[ "$client" != 0 ] || fail "nothing can be kept from root; name the user that runs the agent"
case $network in testnet | mainnet | devnet) ;; *) fail "the network must be testnet, mainnet or devnet" ;; esac

here=$(cd "$(dirname "$0")" && pwd)
program=$here/../vector-signer # in a release archive
[ -x "$program" ] || program=$here/../../bin/vector-signer
[ -x "$program" ] || fail "vector-signer is not built; run make build"
home=/var/lib/vector-signer

# The service runs a copy that the client cannot replace.
install -D -o root -g root -m 755 "$program" /usr/local/bin/vector-signer
install -d /etc/sysusers.d
echo "u vector-signer - \"Vector signer\" $home" >/etc/sysusers.d/vector-signer.conf
systemd-sysusers vector-signer.conf
install -d -o vector-signer -g vector-signer -m 700 "$home"

if [ ! -e "$home/.config/vector-signer/key.json" ]; then
	runuser -u vector-signer -- env -i HOME="$home" VECTOR_NETWORK="$network" /usr/local/bin/vector-signer init --store file
fi

sed "s/@CLIENT@/$client/; s/@NETWORK@/$network/" "$here/vector-signer.service" >/etc/systemd/system/vector-signer.service
systemctl daemon-reload
systemctl enable vector-signer
systemctl restart vector-signer

echo "Now run, as $1: vector-signer setup claude-code --network $network --socket /run/vector-signer/signer.sock"
