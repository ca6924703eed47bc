#!/bin/sh
# Usage: sudo install.sh CLIENT_USER [testnet|mainnet|devnet]
# Runs the signer as a service under the user vector-signer, with a wallet of its
# own, and lets CLIENT_USER call its tools. Running it again keeps the wallet
# and the network.
set -eu

fail() {
	echo "install.sh: $1" >&2
	exit 1
}

[ $# -ge 1 ] || fail "usage: sudo $0 CLIENT_USER [testnet|mainnet|devnet]"
[ "$(id -u)" = 0 ] || fail "run this with sudo"
unit=/etc/systemd/system/vector-signer.service
earlier=$([ ! -e $unit ] || sed -n 's/^Environment=VECTOR_NETWORK=//p' $unit)
client=$(id -u -- "$1") network=${2:-${earlier:-testnet}}
[ "$client" != 0 ] || fail "nothing can be kept from root; name the user that runs the agent"
case $network in testnet | mainnet | devnet) ;; *) fail "the network must be testnet, mainnet or devnet" ;; esac

here=$(cd "$(dirname "$0")" && pwd)
built=$here/.. # in a release archive
[ -x "$built/vector-signer" ] || built=$here/../../bin
[ -x "$built/vector-signer" ] || fail "vector-signer is not built; run make build"
home=/var/lib/vector-signer

# The service runs a copy that the client cannot replace. setup looks for the builder beside it.
install -D -o root -g root -m 755 -t /usr/local/bin "$built/vector-signer" "$built/vector-builder"
install -d /etc/sysusers.d
echo "u vector-signer - \"Vector signer\" $home" >/etc/sysusers.d/vector-signer.conf
systemd-sysusers vector-signer.conf
install -d -o vector-signer -g vector-signer -m 700 "$home"

if [ ! -e "$home/.config/vector-signer/key.json" ]; then
	runuser -u vector-signer -- env -i HOME="$home" VECTOR_NETWORK="$network" /usr/local/bin/vector-signer init --store file --no-passphrase
fi

sed "s/@CLIENT@/$client/; s/@NETWORK@/$network/" "$here/vector-signer.service" >$unit
systemctl daemon-reload
systemctl enable vector-signer
systemctl restart vector-signer

echo "The signer is running. A client reaches it only with --socket, so run this as $1:"
echo "  vector-signer setup claude-code --network $network --socket /run/vector-signer/signer.sock"
