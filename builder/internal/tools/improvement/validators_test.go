package improvement_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/builder/internal/tools/kit"
	"github.com/vectormcp/vector-mcp/builder/internal/txbuild"
	"github.com/vectormcp/vector-mcp/builder/internal/view"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/records"
)

// The tools refuse a bad submission before any script runs, so this builds its own.
// It holds the stand-ins to what the deployed validators refuse.
func TestTheValidatorsRefuseBadSubmissions(t *testing.T) {
	w := start(t)
	ada := w.agent("ada")
	submit := func(edit func(*records.Proposal)) error {
		datum := w.datum(ada.Author)
		edit(&datum)
		lock := w.Create(output(w.ProposalSpend, 200*ap3x, records.Encode(datum)))[0]
		snapshot, err := w.Kit.View(t.Context(), view.Query{Addresses: ada.Address.Wallet()})
		require.NoError(t, err)
		token := cardano.Asset{Policy: w.ProposalMint, Name: records.ProposalToken(lock.Ref)}
		counter := cardano.Asset{Policy: w.ProposalMint, Name: records.ActivityToken(datum.Agent)}
		activity := records.Activity{Author: datum.Author, Active: 1, LastProposal: records.At(snapshot.Now())}
		redeemer := records.Encode(records.ProposalRedeemer{Action: records.Submit})
		references := slices.Concat(w.at(w.ParamsHolder), w.at(w.OracleHolder), w.at(w.Registry), w.at(w.ProposalMint),
			slices.DeleteFunc(w.at(w.ProposalSpend), func(utxo cardano.UTxO) bool { return utxo.Script == nil }))
		_, err = w.Kit.Draft(t.Context(), snapshot, kit.Payer{ChangeAddress: ada.Address}, txbuild.Intent{
			Spends:     []txbuild.Spend{{UTxO: lock, Redeemer: redeemer}},
			Mints:      []txbuild.Mint{{Asset: token, Quantity: 1, Redeemer: redeemer}, {Asset: counter, Quantity: 1}},
			Outputs:    []cardano.Output{output(w.ProposalSpend, 200*ap3x, lock.Datum, token), output(w.ProposalSpend, 2*ap3x, records.Encode(activity), counter)},
			References: references, Signers: []cardano.Hash28{ada.KeyHash}, ValidFrom: snapshot.Slot,
		})
		return err
	}
	require.NoError(t, submit(func(*records.Proposal) {}))
	for name, edit := range map[string]func(*records.Proposal){
		"low stake":    func(p *records.Proposal) { p.Stake-- },
		"unbacked":     func(p *records.Proposal) { p.Stake = 201 * ap3x },
		"unregistered": func(p *records.Proposal) { p.Agent = document("nobody") },
		"unsigned":     func(p *records.Proposal) { p.Owner = records.Credential{} },
		"no URI":       func(p *records.Proposal) { p.URI = "" },
		"short window": func(p *records.Proposal) { p.ReviewWindow = day.Milliseconds() },
		"amended":      func(p *records.Proposal) { p.Amendments = 1 },
		"no such game": func(p *records.Proposal) { p.Subject.Type = records.GameActivation },
		"no such name": func(p *records.Proposal) { p.Subject = records.Subject{Parameter: "FEE"} },
		"no emergency": func(p *records.Proposal) {
			p.Emergency, p.Stake, p.ReviewWindow = true, 125*ap3x, (day / 2).Milliseconds()
		},
	} {
		assert.Equal(t, txbuild.CodeScriptFailed, fault.CodeOf(submit(edit)), name)
	}
}
