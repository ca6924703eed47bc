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
	natives   []source
	// wallet guards a shared wallet's UTxOs, and so is needed only if one is spent.
	wallet *source
}

type redeemer struct {
	// A spend's index is set at each encoding, as selection moves its input.
	pointer ledger.Pointer
	spends  cardano.OutRef
	data    []byte
	budget  ledger.Units
}

// planScripts also removes from the intent what the ledger would refuse as repeated.
func planScripts(params *ledger.Params, intent *Intent, walletScript *cardano.Script) (*scripts, error) {
	intent.Signers = slices.Compact(slices.SortedFunc(slices.Values(intent.Signers), cardano.Hash28.Compare))
	intent.Mints = slices.SortedStableFunc(slices.Values(intent.Mints), func(a, b Mint) int { return a.Asset.Policy.Compare(b.Asset.Policy) })
	spent := slices.Clone(intent.Inputs)
	for _, spend := range intent.Spends {
		spent = append(spent, spend.UTxO)
	}
	references := slices.CompactFunc(slices.SortedFunc(slices.Values(intent.References), byRef), sameRef)
	intent.References = slices.DeleteFunc(references, func(reference cardano.UTxO) bool {
		return slices.ContainsFunc(spent, func(input cardano.UTxO) bool { return sameRef(input, reference) })
	})

	plan, sources := new(scripts), findSources(intent.Scripts, walletScript, append(spent, intent.References...))
	for _, spend := range intent.Spends {
		hash, _ := spend.UTxO.Address.PaymentScript()
		if err := plan.add(sources, hash, redeemer{spends: spend.UTxO.Ref, data: spend.Redeemer}); err != nil {
			return nil, err
		}
		if spend.Datum != nil && !slices.ContainsFunc(plan.datums, func(d []byte) bool { return bytes.Equal(d, spend.Datum) }) {
			plan.datums = append(plan.datums, spend.Datum)
		}
	}
	// A redeemer's index counts every policy, native ones too.
	for i, mint := range slices.CompactFunc(slices.Clone(intent.Mints), func(a, b Mint) bool { return a.Asset.Policy == b.Asset.Policy }) {
		if err := plan.add(sources, mint.Asset.Policy, redeemer{pointer: ledger.Pointer{Purpose: ledger.Mint, Index: uint32(i)}, data: mint.Redeemer}); err != nil {
			return nil, err
		}
	}
	if walletScript != nil {
		plan.wallet = new(sources[walletScript.Hash()])
	}
	if !plan.run() {
		return plan, nil
	}
	var err error
	if plan.views, err = params.LanguageViews(plan.languages); err != nil {
		return nil, fault.New(CodeScriptFailed, "this chain cannot run the script: %v.", err)
	}
	return plan, nil
}

// source is a script, and whether the transaction must carry it.
type source struct {
	cardano.Script
	attach bool
}

// findSources prefers a script on one of the transaction's UTxOs: the ledger refuses a second copy.
func findSources(offered []cardano.Script, walletScript *cardano.Script, utxos []cardano.UTxO) map[cardano.Hash28]source {
	sources := map[cardano.Hash28]source{}
	for _, script := range offered {
		sources[script.Hash()] = source{Script: script, attach: true}
	}
	if walletScript != nil {
		sources[walletScript.Hash()] = source{Script: *walletScript, attach: true}
	}
	for _, utxo := range utxos {
		if utxo.Script != nil {
			sources[utxo.Script.Hash()] = source{Script: *utxo.Script}
		}
	}
	return sources
}

// add records one use of a script.
func (s *scripts) add(sources map[cardano.Hash28]source, hash cardano.Hash28, use redeemer) error {
	found, ok := sources[hash]
	switch {
	case !ok:
		return fault.New(CodeScriptFailed, "script %s is neither given nor on a referenced UTxO.", hash)
	case found.Language == cardano.Native:
		s.natives = with(s.natives, found)
		return nil
	case found.attach:
		s.attached = append(s.attached, found.Script)
		sources[hash] = source{Script: found.Script}
	}
	s.redeemers, s.languages = append(s.redeemers, use), append(s.languages, found.Language)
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

// Magnitude is what is minted or burnt.
func (m Mint) Magnitude() cardano.Value {
	return cardano.Value{Tokens: []cardano.Token{{Asset: m.Asset, Quantity: amount.Quantity(max(m.Quantity, -m.Quantity))}}}
}

func sameRef(a, b cardano.UTxO) bool { return a.Ref == b.Ref }
