package harness

import (
	"slices"
	"strings"
)

// Capability is what a Supplier offers, for a price of 2 AP3X and a buyer bond of 1.
const Capability = "demo.shout.v1"

// Shout is a command that answers in capitals.
const Shout = "tr a-z A-Z"

// Supplier is a running `vector-builder serve-jobs`, with a wallet and an agent of its own.
type Supplier struct {
	*Process
	Signer Signer
	DID    string
	// Env leads a builder to its chain.
	Env  []string
	args []string
}

// Wallet starts a signer that has 100 AP3X on this devnet, and an agent's builder for it.
// Env adds to the environment of both.
func (d Devnet) Wallet(env ...string) (Signer, Builder) {
	d.t.Helper()
	signer := StartSigner(d.t, env...)
	d.Give(signer.Address, 100_000_000)
	return signer, signer.Courier(Upstreams(d.URL))
}

// Supplier registers an agent, and serves its jobs with a shell command. Flags add to
// those of serve-jobs.
func (d Devnet) Supplier(command string, flags ...string) *Supplier {
	d.t.Helper()
	signer, builder := d.Wallet()
	built := builder.OK("vector_build_identity_register", Args{"name": "Shouter", "capabilities": []string{Capability}})
	if done := builder.OK("vector_execute", Args{"txHash": built.Get("txHash").Str}); done.Get("status").Str != "confirmed" {
		d.t.Fatalf("%s", done.Text)
	}
	builder.Process.Kill()
	s := &Supplier{Signer: signer, DID: built.Get("did").Str, Env: Upstreams(d.URL)}
	s.args = append([]string{"serve-jobs", "--exec", command, "--did", s.DID, "--capability", Capability, "--price", "2"}, flags...)
	s.Restart()
	return s
}

// Restart kills the supplier if it runs, and starts it again on the same port, with any more flags.
func (s *Supplier) Restart(flags ...string) {
	s.Signer.t.Helper()
	address := "127.0.0.1:0"
	if s.Process != nil {
		s.Kill()
		address = strings.TrimPrefix(s.URL, "http://")
	}
	s.Process = Serve(s.Signer.t, s.Signer.Beside(s.Env, slices.Concat(s.args, []string{"--listen", address}, flags)...))
}

// Job is the arguments of vector_hire for a Supplier.
func Job(key, prompt string) Args {
	return Args{"capability": Capability, "prompt": prompt, "maxPrice": 4, "idempotencyKey": key}
}
