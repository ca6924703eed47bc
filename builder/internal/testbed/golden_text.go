package testbed

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/blinklabs-io/gouroboros/ledger/conway"
	"github.com/fxamacker/cbor/v2"

	"github.com/vectormcp/vector-mcp/builder/internal/ledger"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/network"
	"github.com/vectormcp/vector-mcp/pkg/tx"
)

// aliases replace what depends on the validators' bytes with names that do not.
type aliases struct {
	pairs                []string // as strings.NewReplacer takes them
	minted, transactions int
}

func newAliases(d network.Deployment) *aliases {
	a := new(aliases)
	for name, contract := range map[string]network.Contract{
		"first-registry": {Hash: d.Registry}, "identity": d.Identity.Registry, "attestation": d.Identity.Attestation, "delegation": d.Identity.Delegation,
		"advert": d.Market.Advert, "escrow": d.Market.Escrow, "vault": d.Market.Vault,
		"proposal": d.Module.ProposalSpend, "proposal-mint": d.Module.ProposalMint,
		"critique": d.Module.CritiqueSpend, "critique-mint": d.Module.CritiqueMint, "endorsement": d.Module.EndorsementSpend,
	} {
		a.add(name, contract.Hash[:])
	}
	return a
}

func (a *aliases) add(name string, content []byte) {
	if text := cardano.Hex(content).String(); !slices.Contains(a.pairs, text) {
		a.pairs = append(a.pairs, text, "<"+name+">")
	}
}

// describe writes what validators judge, one line each. It leaves out what follows from
// the fee and from coin selection: the payer's inputs and change.
func (a *aliases) describe(t *tx.Tx, named []cardano.UTxO, timeline ledger.Timeline) (string, error) {
	body := t.Body
	a.transactions++
	a.add(fmt.Sprintf("tx %d", a.transactions), body.Hash[:])
	var lines, payerInputs []string
	var payers []cardano.Address
	if body.CollateralReturn != nil { // a payer whose fee comes from a script has no input
		payers = append(payers, body.CollateralReturn.Address)
	}
	for _, utxo := range named {
		switch _, isKey := utxo.Address.PaymentKey(); {
		case slices.Contains(body.ReferenceInputs, utxo.Ref):
			lines = append(lines, "reads "+describeOutput(utxo.Output))
		case isKey:
			payers = append(payers, utxo.Address)
			payerInputs = append(payerInputs, fmt.Sprintf("121([_ h'%s', %d])", utxo.Ref.TxHash, utxo.Ref.Index), "<an input of the payer>")
		default:
			lines = append(lines, "spends "+describeOutput(utxo.Output))
		}
	}
	a.nameMints(body)
	for _, mint := range body.Mint {
		lines = append(lines, fmt.Sprintf("mints %d %s.%s", mint.Quantity, mint.Asset.Policy, mint.Asset.NameHex()))
	}
	for _, key := range body.RequiredSigners {
		lines = append(lines, "signer "+key.String())
	}
	redeemers, err := describeRedeemers(t, named)
	if err != nil {
		return "", err
	}
	replacer := strings.NewReplacer(slices.Concat(payerInputs, a.pairs)...)
	lines = append(lines, redeemers...)
	for i := range lines {
		lines[i] = replacer.Replace(lines[i])
	}
	slices.Sort(lines) // the ledger's order goes by hashes
	if body.ValidFrom != nil {
		lines = append(lines, "valid from "+timeline.Time(*body.ValidFrom).UTC().Format(time.RFC3339))
	}
	for _, output := range body.Outputs {
		if !slices.Contains(payers, output.Address) {
			lines = append(lines, replacer.Replace("output "+describeOutput(output)+" "+diagnose(output.Datum)))
		}
	}
	return strings.Join(lines, "\n") + "\n", nil
}

// nameMints numbers new tokens in the order of the outputs that hold them.
func (a *aliases) nameMints(body *tx.Body) {
	for _, output := range body.Outputs {
		for _, token := range output.Value.Tokens {
			if slices.ContainsFunc(body.Mint, func(mint tx.Mint) bool { return mint.Asset == token.Asset }) {
				a.minted++
				a.add(fmt.Sprintf("token %d", a.minted), []byte(token.Asset.Name))
			}
		}
	}
}

func describeOutput(output cardano.Output) string {
	if output.Script != nil {
		return "script " + output.Script.Hash().String()
	}
	text := cardano.Hex(output.Address.Bytes()).String() + " " + output.Value.Coin.String()
	for _, token := range output.Value.Tokens {
		text += fmt.Sprintf(" + %d %s.%s", token.Quantity, token.Asset.Policy, token.Asset.NameHex())
	}
	return text
}

func describeRedeemers(t *tx.Tx, named []cardano.UTxO) (lines []string, err error) {
	decoded, err := conway.NewConwayTransactionFromCbor(t.Raw)
	if err != nil {
		return nil, err
	}
	inputs := slices.SortedFunc(slices.Values(t.Body.Inputs), cardano.OutRef.Compare)
	var policies []string
	for _, mint := range t.Body.Mint {
		policies = append(policies, mint.Asset.Policy.String())
	}
	policies = slices.Compact(slices.Sorted(slices.Values(policies)))
	for key, redeemer := range decoded.WitnessSet.WsRedeemers.Iter() {
		var purpose string
		if ledger.Purpose(key.Tag) == ledger.Mint {
			purpose = "minting " + policies[key.Index]
		} else {
			spent := slices.IndexFunc(named, func(utxo cardano.UTxO) bool { return utxo.Ref == inputs[key.Index] })
			purpose = "spending " + describeOutput(named[spent].Output)
		}
		lines = append(lines, "redeemer "+diagnose(redeemer.Data.Cbor())+" for "+purpose)
	}
	return lines, nil
}

// diagnose writes CBOR in its diagnostic notation, with texts readable.
func diagnose(item []byte) string {
	if item == nil {
		return "no datum"
	}
	mode, _ := cbor.DiagOptions{ByteStringText: true}.DiagMode() // fails only for bad options
	text, err := mode.Diagnose(item)
	if err != nil {
		return err.Error()
	}
	return text
}
