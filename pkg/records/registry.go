package records

import (
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
)

// AgentDeposit is the least coin that the registry accepts in an agent's output.
const AgentDeposit amount.Lovelace = 10 * amount.PerAP3X

// The registry's limits. Those on texts are in bytes.
const (
	MaxName         = 256
	MaxDescription  = 1024
	MaxCapabilities = 32
	MaxCapability   = 128
	MaxFramework    = 128
	MaxEndpoint     = 512
)

// Agent is the registry's datum. Its texts are a stranger's bytes, not always UTF-8.
type Agent struct {
	Owner Credential
	Profile
	RegisteredAt Timestamp
}

func (a *Agent) visit(c codec) {
	product(c, func() {
		a.Owner.visit(c)
		c.text(&a.Name)
		c.text(&a.Description)
		listOf(c, &a.Capabilities, codec.text)
		c.text(&a.Framework)
		c.text(&a.Endpoint)
		a.RegisteredAt.visit(c)
	})
}

// RegisterRedeemer mints the token of IDOf(seed): an agent's in either registry, an
// attestation's or a delegation's.
func RegisterRedeemer(seed cardano.OutRef) []byte {
	var w writer
	product(&w, func() { outRef(&w, &seed) })
	return w.out
}

// UpdateRedeemer spends an agent's output to change its profile or its owner.
func UpdateRedeemer() []byte { return bare(0) }

// DeregisterRedeemer both spends an agent's output and burns its token.
func DeregisterRedeemer() []byte { return bare(1) }

// bare encodes a constructor without fields.
func bare(index int) []byte {
	var w writer
	w.constructor(&index, index+1, noFields)
	return w.out
}
