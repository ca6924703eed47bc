package records

import (
	"fmt"

	"github.com/vectormcp/vector-mcp/pkg/fault"
)

// Profile is what an agent says of itself.
type Profile struct {
	Name, Description, Framework, Endpoint string
	Capabilities                           []string
}

// ProfileLimits are a registry's. Those on texts are in bytes.
type ProfileLimits struct {
	Name, Description, Framework, Endpoint, Capability, Capabilities int
}

// The limits of the two registries.
var (
	IdentityLimits = ProfileLimits{Name: 64, Description: 256, Framework: 64, Endpoint: 256, Capability: 64, Capabilities: 16}
	AgentLimits    = ProfileLimits{MaxName, MaxDescription, MaxFramework, MaxEndpoint, MaxCapability, MaxCapabilities}
)

// Check names the first field that is over its limit.
func (p Profile) Check(most ProfileLimits) error {
	if len(p.Capabilities) > most.Capabilities {
		return fault.Invalid("capabilities", "has %d items; the registry takes at most %d.", len(p.Capabilities), most.Capabilities)
	}
	type field struct {
		name, text string
		limit      int
	}
	fields := []field{
		{"name", p.Name, most.Name},
		{"description", p.Description, most.Description},
		{"framework", p.Framework, most.Framework},
		{"endpoint", p.Endpoint, most.Endpoint},
	}
	for i, capability := range p.Capabilities {
		fields = append(fields, field{fmt.Sprintf("capabilities[%d]", i), capability, most.Capability})
	}
	for _, f := range fields {
		if len(f.text) > f.limit {
			return fault.Invalid(f.name, "is %d bytes in UTF-8; the registry takes at most %d.", len(f.text), f.limit)
		}
	}
	return nil
}
