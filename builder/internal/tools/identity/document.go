package identity

import (
	"github.com/vectormcp/vector-mcp/pkg/records"
)

// document is a DID document.
type document struct {
	Context        string               `json:"@context"`
	ID             records.DID          `json:"id"`
	Methods        []verificationMethod `json:"verificationMethod"`
	Invocation     []string             `json:"capabilityInvocation"`
	Authentication []string             `json:"authentication,omitempty"`
	Assertion      []string             `json:"assertionMethod,omitempty"`
	Delegation     []string             `json:"capabilityDelegation,omitempty"`
}

type verificationMethod struct {
	ID         string      `json:"id"`
	Type       string      `json:"type"`
	Controller records.DID `json:"controller"`
	Key        string      `json:"publicKeyMultibase"`
}

// documentOf writes an identity's keys under the form of its DID that was asked for.
func documentOf(did records.DID, identity records.Identity) *document {
	d := &document{Context: "https://www.w3.org/ns/did/v1.1", ID: did}
	list := func(key records.IdentityKey) {
		d.Methods = append(d.Methods, verificationMethod{records.KeyURL(did, key.Hash()), "Multikey", did, records.Multikey(key.Type, key.Key)})
	}
	controller := records.IdentityKey{Key: string(identity.Controller[:])}
	list(controller)
	d.Invocation = []string{"#" + controller.Hash().String()}
	relationships := map[records.Purposes]*[]string{
		records.ForAuthentication: &d.Authentication, records.ForAssertion: &d.Assertion, records.ForDelegation: &d.Delegation,
	}
	for _, key := range identity.Keys {
		if !isProven(key, records.Canonical(did.Name)) {
			continue
		}
		if key.Key != controller.Key {
			list(key)
		}
		for purpose, relationship := range relationships {
			if key.Purposes&purpose != 0 {
				*relationship = append(*relationship, "#"+key.Hash().String())
			}
		}
	}
	return d
}
