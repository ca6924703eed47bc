package txbuild

import (
	"bytes"
	"slices"

	"github.com/vectormcp/vector-mcp/builder/internal/ledger"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
)

// scripts is what a transaction needs in order to run its scripts.
type scripts struct {
	redeemers []redeemer
	attached  []cardano.Script
	datums    [][]byte
	languages []cardano.Language
	views     []byte
}

type redeemer struct {
	// A spend's index is set at each encoding, as selection moves its input.
	pointer ledger.Pointer
	spends  cardano.OutRef
	script  cardano.Hash28
	data    []byte
	budget  ledger.Units
}

// planScripts also removes from the intent what the ledger would refuse as repeated.
func planScripts(params *ledger.Params, intent *Intent) (*scripts, error) {
	plan := new(scripts)
	intent.Signers = slices.Compact(slices.SortedFunc(slices.Values(intent.Signers), compareHashes))
	spent := slices.Clone(intent.Inputs)
	var policies []cardano.Hash28
	for _, spend := range intent.Spends {
		spent = append(spent, spend.UTxO)
		hash, _ := spend.UTxO.Address.PaymentScript()
		plan.redeemers = append(plan.redeemers, redeemer{spends: spend.UTxO.Ref, script: hash, data: spend.Redeemer})
		if spend.Datum != nil && !slices.ContainsFunc(plan.datums, func(d []byte) bool { return bytes.Equal(d, spend.Datum) }) {
			plan.datums = append(plan.datums, spend.Datum)
		}
	}
	intent.Mints = slices.SortedStableFunc(slices.Values(intent.Mints), func(a, b Mint) int { return compareHashes(a.Asset.Policy, b.Asset.Policy) })
	for _, mint := range intent.Mints {
		if !slices.Contains(policies, mint.Asset.Policy) {
			pointer := ledger.Pointer{Purpose: ledger.Mint, Index: uint32(len(policies))}
			plan.redeemers = append(plan.redeemers, redeemer{pointer: pointer, script: mint.Asset.Policy, data: mint.Redeemer})
			policies = append(policies, mint.Asset.Policy)
		}
	}
	references := slices.CompactFunc(slices.SortedFunc(slices.Values(intent.References), byRef), sameRef)
	intent.References = slices.DeleteFunc(references, func(reference cardano.UTxO) bool {
		return slices.ContainsFunc(spent, func(input cardano.UTxO) bool { return sameRef(input, reference) })
	})
	if !plan.run() {
		return plan, nil
	}
	return plan, plan.locate(params, intent.Scripts, append(spent, intent.References...))
}

// locate finds each script on one of the transaction's UTxOs, or else attaches it.
func (s *scripts) locate(params *ledger.Params, offered []cardano.Script, utxos []cardano.UTxO) error {
	found := map[cardano.Hash28]cardano.Language{}
	for _, utxo := range utxos {
		if utxo.Script != nil {
			found[utxo.Script.Hash()] = utxo.Script.Language
		}
	}
	for _, r := range s.redeemers {
		if _, ok := found[r.script]; !ok {
			i := slices.IndexFunc(offered, func(script cardano.Script) bool { return script.Hash() == r.script })
			if i < 0 {
				return fault.New(CodeScriptFailed, "script %s is neither given nor on a referenced UTxO.", r.script)
			}
			found[r.script] = offered[i].Language
			s.attached = append(s.attached, offered[i])
		}
		s.languages = append(s.languages, found[r.script])
	}
	var err error
	if s.views, err = params.LanguageViews(s.languages); err != nil {
		return fault.New(CodeScriptFailed, "this chain cannot run the script: %v.", err)
	}
	return nil
}

func (s *scripts) run() bool { return len(s.redeemers) > 0 }

func (s *scripts) usesV1() bool { return slices.Contains(s.languages, cardano.PlutusV1) }

func (s *scripts) measured() bool { return !s.run() || s.redeemers[0].budget != ledger.Units{} }

// raiseBudgets declares one percent over what was used, where the limit has room, so
// that a node whose count differs a little from ours still accepts the transaction.
func (s *scripts) raiseBudgets(used map[ledger.Pointer]ledger.Units, limit ledger.Units) {
	var total ledger.Units
	for _, units := range used {
		total = total.Plus(units)
	}
	pad := func(n, total, limit uint64) uint64 {
		if total+total/100 > limit {
			return n
		}
		return n + n/100
	}
	for i := range s.redeemers {
		budget, units := &s.redeemers[i].budget, used[s.redeemers[i].pointer]
		budget.Memory = max(budget.Memory, pad(units.Memory, total.Memory, limit.Memory))
		budget.CPU = max(budget.CPU, pad(units.CPU, total.CPU, limit.CPU))
	}
}

func (m Mint) magnitude() cardano.Value {
	return cardano.Value{Tokens: []cardano.Token{{Asset: m.Asset, Quantity: amount.Quantity(max(m.Quantity, -m.Quantity))}}}
}

func compareHashes(a, b cardano.Hash28) int { return bytes.Compare(a[:], b[:]) }

func sameRef(a, b cardano.UTxO) bool { return a.Ref == b.Ref }
