package identity_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/vectormcp/vector-mcp/builder/internal/testbed"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/records"
)

// Requests to the index and to the node are each one round trip, made side by side.
func TestABuildAsksTheIndexAndTheNodeOnceEach(t *testing.T) {
	w := start(t)
	subject, issuer := w.put(cat.Identity("Subject")), w.put(bob.Identity("Issuer"))
	attestation := w.run("attestation_attest", args{"subject": subject["did"], "issuer": bob.PublicKey(), "issuer_did": issuer["did"], "att_type": "other", "digest": cardano.Hash32{1}})
	delegation := w.run("delegation_delegate", args{"delegate": subject["did"], "delegator": issuer["did"], "actions": []string{"*"}, "not_after": w.in(day)})
	for name, arguments := range map[string]args{
		"identity_retire":       subject.With(args{"successor": issuer["did"]}),
		"attestation_revoke":    {"attestation": attestation.At("attestation")},
		"delegation_undelegate": {"delegation": delegation.At("delegation")},
	} {
		w.restart()
		for _, indexRequests := range []int{1, 0} {
			before := w.Stats().Requests
			w.OK(name, arguments)
			after := w.Stats().Requests
			assert.Equal(t, indexRequests, after["asset_utxos"]-before["asset_utxos"], name)
			assert.Equal(t, 2, after["queryLedgerState/utxo"]-before["queryLedgerState/utxo"], "%s reads once by address and once by reference", name)
		}
	}
}

const crowd = 10_000

func crowded(b *testing.B, inFirstRegistry bool) *world {
	w := newWorld(b, testbed.Start(b))
	deployment, outputs := w.Network().Deployment, make([]cardano.Output, crowd)
	for i := range outputs {
		record := ada.Identity(fmt.Sprint("Agent ", i))
		record.Description, record.Capabilities = "Translates contracts between any two languages.", []string{"translation", fmt.Sprint("skill-", i)}
		policy, datum := deployment.Identity.Registry.Hash, records.Encode(record)
		if inFirstRegistry {
			policy, datum = deployment.Registry, records.Encode(records.Agent{Owner: records.Key(ada.KeyHash), Profile: record.Profile})
		}
		outputs[i] = testbed.RecordOutput(policy, cardano.Sum32([]byte(record.Name)), datum)
	}
	w.Create(outputs...)
	return w
}

func BenchmarkSearch(b *testing.B) {
	for name, inFirstRegistry := range map[string]bool{"identities": false, "first registry": true} {
		w := crowded(b, inFirstRegistry)
		w.OK("discover_agents", nil)
		for when, before := range map[string]func(){"in the same block": func() {}, "after a new block": w.Forge} {
			b.Run(name+" "+when, func(b *testing.B) {
				for b.Loop() {
					before()
					w.OK("discover_agents", args{"capability": "skill-9999"})
				}
			})
		}
	}
}

func BenchmarkAmongManyIdentities(b *testing.B) {
	w, agent := crowded(b, false), args{"did": cardano.Sum32([]byte("Agent 7"))}
	for name, arguments := range map[string]args{
		"resolve_did": agent, "identity_update": agent.With(args{"name": "Renamed"}), "identity_register": {"name": "New", "controller": ada.PublicKey()},
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				w.OK(name, arguments)
			}
		})
	}
}
