package harness

import (
	"os"
	"strings"
)

// Builder is a client of a vector-builder.
type Builder struct{ *Client }

// StartBuilder serves a builder over HTTP. Unless env names upstreams, it embeds a
// devnet, which runs the deployed validators if VECTOR_SCRIPTS_DIR holds them.
func StartBuilder(t T, env ...string) Builder {
	t.Helper()
	defaults := []string{"VECTOR_NETWORK=devnet", "PORT=0", "VECTOR_TOOLSETS=all", "VECTOR_SCRIPTS_DIR=" + os.Getenv("VECTOR_SCRIPTS_DIR")}
	process := Serve(t, Command(t.TempDir(), append(defaults, env...), Binary(t, "vector-builder")))
	client := ConnectHTTP(t, process.URL)
	client.Process = process
	return Builder{client}
}

// Upstreams is the environment that points a builder at the devnet served at url.
func Upstreams(url string) []string {
	url = strings.TrimSuffix(url, "/")
	return []string{"VECTOR_OGMIOS_URL=" + url, "VECTOR_KOIOS_URL=" + url, "VECTOR_SUBMIT_URL=" + url + "/api/submit/tx"}
}

// Fund gives the address one new UTxO on an embedded devnet.
func (b Builder) Fund(address, ap3x string) {
	b.t.Helper()
	b.OK("vector_devnet_fund", Args{"address": address, "amount": ap3x})
}

// Balance is the wallet's confirmed lovelace.
func (b Builder) Balance(address string) int64 {
	b.t.Helper()
	return b.OK("vector_get_balance", Args{"address": address}).Get("lovelace").Int()
}

// Submit has the signer sign a build by the short hand-off, and submits it.
func (b Builder) Submit(signer Signer, built Result) (txHash string) {
	b.t.Helper()
	signed := signer.OK("vector_signer_sign", HandOff(built))
	txHash = built.Get("txHash").String()
	b.OK("vector_submit_transaction", Args{"txHash": txHash, "witness": signed.Get("witness").String()})
	return txHash
}

// Await returns once the transaction is in a block.
func (b Builder) Await(txHash string) {
	b.t.Helper()
	if awaited := b.OK("vector_await_transaction", Args{"txHash": txHash}); awaited.Get("status").String() != "confirmed" {
		b.t.Fatalf("%s", awaited.Text)
	}
}

// Run builds with the tool for the signer's wallet, signs, submits and awaits. It
// returns the build.
func (b Builder) Run(signer Signer, tool string, args Args) Result {
	b.t.Helper()
	args["changeAddress"] = signer.Address
	built := b.OK(tool, args)
	b.Await(b.Submit(signer, built))
	return built
}

// HandOff is what a signer needs of a build.
func HandOff(built Result) Args {
	return Args{"txBody": built.Get("txBody").String(), "txHash": built.Get("txHash").String()}
}
