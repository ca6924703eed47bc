package records

import (
	"fmt"

	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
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
	Owner        Credential
	Name         string
	Description  string
	Capabilities []string
	Framework    string
	Endpoint     string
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

// Check names the first field that is over the registry's limit.
func (a Agent) Check() error {
	if len(a.Capabilities) > MaxCapabilities {
		return fault.Invalid("capabilities", "has %d items; the registry takes at most %d.", len(a.Capabilities), MaxCapabilities)
	}
	type field struct {
		name, text string
		limit      int
	}
	fields := []field{
		{"name", a.Name, MaxName},
		{"description", a.Description, MaxDescription},
		{"framework", a.Framework, MaxFramework},
		{"endpoint", a.Endpoint, MaxEndpoint},
	}
	for i, capability := range a.Capabilities {
		fields = append(fields, field{fmt.Sprintf("capabilities[%d]", i), capability, MaxCapability})
	}
	for _, f := range fields {
		if len(f.text) > f.limit {
			return fault.Invalid(f.name, "is %d bytes in UTF-8; the registry takes at most %d.", len(f.text), f.limit)
		}
	}
	return nil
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
