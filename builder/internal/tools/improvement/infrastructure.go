package improvement

import (
	"cmp"
	"context"
	"slices"

	"github.com/vectormcp/vector-mcp/builder/internal/txbuild"
	"github.com/vectormcp/vector-mcp/builder/internal/view"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/records"
)

// crossRefsName is the deployed name of the cross-references' token.
const crossRefsName = "governance_refs"

// parameters is a UTxO that the validators would accept as the module's parameters.
type parameters struct {
	records.Params
	utxo cardano.UTxO
	// disputed is set when others differ and nothing says which is true.
	disputed bool
}

func (c contracts) paramsHolder() cardano.Address { return cardano.ScriptAddress(c.ParamsHolder) }

// findParams prefers the output that the operator names, then the one that was
// published. No token marks the parameters, so any other may be an imitation.
func (t *tools) findParams(c contracts, snapshot *view.Snapshot) (parameters, error) {
	var found []parameters
	for _, utxo := range snapshot.At(c.paramsHolder()) {
		if params, err := records.Decode[records.Params](utxo.Datum); err == nil && len(utxo.Value.Under(c.CrossRefsPolicy)) == 0 {
			found = append(found, parameters{Params: params, utxo: utxo})
		}
	}
	if len(found) == 0 {
		return parameters{}, fault.New(CodeUnavailable, "the module's parameters are not at %s, so its contracts cannot run. Its deployer must publish them again.", c.paramsHolder())
	}
	for _, trusted := range []cardano.OutRef{t.settings.ParamsRef, c.ParamsRef} {
		if i := slices.IndexFunc(found, func(p parameters) bool { return p.utxo.Ref == trusted }); i >= 0 {
			return found[i], nil
		}
	}
	// Recovering a lock takes an amendment, which an imitation must not be able to forbid.
	chosen := slices.MaxFunc(found, func(a, b parameters) int { return cmp.Compare(a.MaxAmendments, b.MaxAmendments) })
	chosen.disputed = slices.ContainsFunc(found, func(p parameters) bool { return p.Params != chosen.Params })
	return chosen, nil
}

// crossRefs looks at the oracle's address, and then asks the index where the token went.
func (m *module) crossRefs(ctx context.Context) (cardano.UTxO, error) {
	genuine := func(utxo cardano.UTxO) bool {
		datum, err := records.Decode[records.CrossRefs](utxo.Datum)
		// Another deployment has another policy, which only its operator can vouch for.
		marked := len(utxo.Value.Under(m.CrossRefsPolicy)) > 0 || utxo.Ref == m.tools.settings.CrossRefsRef && len(utxo.Value.Tokens) > 0
		return marked && err == nil && datum == records.CrossRefsOf(m.Deployment)
	}
	candidates := slices.Concat(m.hinted, m.snapshot.At(cardano.ScriptAddress(m.OracleHolder)))
	if i := slices.IndexFunc(candidates, genuine); i >= 0 {
		return candidates[i], nil
	}
	indexed, err := m.tools.AssetUTxOs(ctx, cardano.Asset{Policy: m.CrossRefsPolicy, Name: crossRefsName})
	if err != nil {
		return cardano.UTxO{}, err
	}
	if i := slices.IndexFunc(indexed, genuine); i >= 0 {
		if candidates, err = m.tools.ConfirmedByRef(ctx, indexed[i].Ref); err != nil {
			return cardano.UTxO{}, err
		}
		if slices.ContainsFunc(candidates, genuine) {
			m.tools.movedCrossRefs.Store(new(candidates[0].Ref))
			return candidates[0], nil
		}
	}
	return cardano.UTxO{}, fault.New(CodeUnavailable, "no output holds the module's cross-references for these script hashes, so its contracts cannot run. If the builder's operator has set GOV_ variables, they must be this network's.")
}

// withScripts adds what every run of the module's validators needs: the parameters,
// the cross-references, and the scripts of the intent's spends and mints.
func (m *module) withScripts(ctx context.Context, intent txbuild.Intent) (txbuild.Intent, error) {
	crossRefs, err := m.crossRefs(ctx)
	if err != nil {
		return intent, err
	}
	intent.References = append(intent.References, m.params.utxo, crossRefs)
	intent.Signers = []cardano.Hash28{m.author.Owner.Hash}
	spender, _ := intent.Spends[0].UTxO.Address.PaymentScript()
	needed := []cardano.Hash28{spender}
	if len(intent.Mints) > 0 {
		needed = append(needed, intent.Mints[0].Asset.Policy)
	}
	for _, hash := range needed {
		found, err := m.tools.scripts.Find(ctx, hash, slices.Concat(m.hinted, m.snapshot.At(cardano.ScriptAddress(hash))))
		switch {
		case err != nil:
			return intent, err
		case found.Reference != nil:
			intent.References = append(intent.References, *found.Reference)
		default:
			intent.Scripts = append(intent.Scripts, found.Script)
		}
	}
	return intent, nil
}
