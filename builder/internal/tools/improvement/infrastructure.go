package improvement

import (
	"cmp"
	"context"
	"slices"

	"github.com/vectormcp/vector-mcp/builder/internal/tools/kit"
	"github.com/vectormcp/vector-mcp/builder/internal/txbuild"
	"github.com/vectormcp/vector-mcp/builder/internal/view"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/records"
)

// parameters is a UTxO that the validators would accept as the module's parameters.
type parameters struct {
	records.Params
	utxo cardano.UTxO
	// disputed is set when others differ and nothing says which is true.
	disputed bool
}

// hints lists where the operator says to look, and where the cross-references moved to.
func (t *tools) hints() []cardano.OutRef {
	hints := append([]cardano.OutRef{t.settings.CrossRefsRef}, t.settings.ScriptRefs...)
	if moved := t.movedCrossRefs.Load(); moved != nil {
		hints = append(hints, *moved)
	}
	return slices.DeleteFunc(hints, func(ref cardano.OutRef) bool { return ref == cardano.OutRef{} })
}

// unspent lists what the view has at some references, and at an address.
func (m *module) unspent(refs []cardano.OutRef, address cardano.Address) (found []cardano.UTxO) {
	for _, ref := range refs {
		if utxo, unspent := m.snapshot.Get(ref); unspent {
			found = append(found, utxo)
		}
	}
	return append(found, m.snapshot.At(address)...)
}

func (c *contracts) paramsToken() cardano.Asset {
	return cardano.Asset{Policy: c.RecordPolicy, Name: records.ParamsToken}
}

func (c *contracts) crossRefsToken() cardano.Asset {
	return cardano.Asset{Policy: c.CrossRefsPolicy, Name: records.CrossRefsToken}
}

// findParams goes by the parameters' token. The first generation has none, so any output
// but the one that the operator names, or the one that was published, may be an imitation.
func (t *tools) findParams(c *contracts, snapshot *view.Snapshot) (parameters, error) {
	var found []parameters
	for _, utxo := range snapshot.At(c.paramsHolder) {
		eligible := utxo.Value.Quantity(c.paramsToken()) > 0 || c.isFirst() && len(utxo.Value.Under(c.CrossRefsPolicy)) == 0
		if params, err := records.Decode[records.Params](utxo.Datum); err == nil && eligible {
			found = append(found, parameters{Params: params, utxo: utxo})
		}
	}
	if len(found) == 0 {
		return parameters{}, fault.New(CodeUnavailable, "the module's parameters are not at %s, so its contracts cannot run. Its deployer must publish them again.", c.paramsHolder)
	}
	for _, trusted := range []cardano.OutRef{t.settings.ParamsRef, c.paramsRef} {
		if i := slices.IndexFunc(found, func(p parameters) bool { return p.utxo.Ref == trusted }); i >= 0 {
			return found[i], nil
		}
	}
	// Recovering a lock takes an amendment, which an imitation must not be able to forbid.
	chosen := slices.MaxFunc(found, func(a, b parameters) int { return cmp.Compare(a.MaxAmendments, b.MaxAmendments) })
	chosen.disputed = slices.ContainsFunc(found, func(p parameters) bool { return p.Params != chosen.Params })
	return chosen, nil
}

// isNamedBy reports whether a datum is the cross-references of these scripts.
func (c *contracts) isNamedBy(datum []byte) bool {
	want := records.CrossRefsOf(c.Module)
	if c.isFirst() {
		found, err := records.Decode[records.CrossRefs](datum)
		return err == nil && found == want.CrossRefs
	}
	found, err := records.Decode[records.FullCrossRefs](datum)
	return err == nil && found == want
}

// crossRefs looks at the oracle's address, and then asks the index where the token went.
func (m *module) crossRefs(ctx context.Context) (cardano.UTxO, error) {
	genuine := func(utxo cardano.UTxO) bool {
		// Another deployment has another policy, which only its operator can vouch for.
		marked := len(utxo.Value.Under(m.CrossRefsPolicy)) > 0 || utxo.Ref == m.tools.settings.CrossRefsRef && len(utxo.Value.Tokens) > 0
		return marked && m.isNamedBy(utxo.Datum)
	}
	candidates := m.unspent(m.tools.hints(), m.crossRefsHolder)
	if i := slices.IndexFunc(candidates, genuine); i >= 0 {
		return candidates[i], nil
	}
	indexed, err := m.tools.AssetUTxOs(ctx, m.crossRefsToken())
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
	for _, script := range m.Contracts() {
		spends := slices.ContainsFunc(intent.Spends, func(spend txbuild.Spend) bool { return spend.UTxO.Address == script.Address() })
		if !spends && !slices.ContainsFunc(intent.Mints, func(mint txbuild.Mint) bool { return mint.Asset.Policy == script.Hash }) {
			continue
		}
		published := m.unspent(append(m.tools.hints(), script.Reference), script.Address())
		if err := kit.AddScript(ctx, m.tools.scripts, &intent, script.Hash, published); err != nil {
			return intent, err
		}
	}
	return intent, nil
}
