package compose

import (
	"context"
	"fmt"
	"slices"

	"github.com/vectormcp/vector-mcp/builder/internal/ledger/blueprint"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/kit"
	"github.com/vectormcp/vector-mcp/builder/internal/txbuild"
	"github.com/vectormcp/vector-mcp/builder/internal/view"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/tool"
)

// Composition is the arguments that lay out a transaction.
type Composition struct {
	// The ledger's size limit admits at most about 430 outputs.
	Outputs    []Output         `json:"outputs,omitzero" max:"500"`
	Spends     []Input          `json:"scriptInputs,omitzero" max:"100"`
	Mints      []Mint           `json:"mint,omitzero" max:"500"`
	References []cardano.OutRef `json:"referenceInputs,omitzero" max:"64"`
	Scripts    []Source         `json:"scripts,omitzero" max:"16" doc:"Any not given before, nor on chain"`
	Conditions
}

// Input is a script's UTxO to spend.
type Input struct {
	Ref      cardano.OutRef `json:"utxo"`
	Redeemer tool.JSON      `json:"redeemer,omitzero"`
	Datum    tool.JSON      `json:"datum,omitzero"`
}

// Mint is a token to create or burn.
type Mint struct {
	// Policy may be left out if the call gives one script.
	Policy   cardano.Hash28 `json:"policyId,omitzero"`
	Name     tool.Verbatim  `json:"assetName"`
	Quantity int64          `json:"quantity" doc:"Negative burns"`
	Redeemer tool.JSON      `json:"redeemer,omitzero"`
}

// Composer turns one call's arguments into an intent.
type Composer struct {
	kit      *kit.Kit
	snapshot *view.Snapshot
	payer    kit.Payer
	// AllowScriptAddress lets outputs go to scripts that cannot be checked.
	AllowScriptAddress bool

	given []Script
	// These keep what hundreds of outputs would each look up.
	found         map[cardano.Hash28]Script
	guards        map[cardano.Hash28]bool
	wallet        []cardano.UTxO
	byFingerprint map[string]cardano.Asset

	trials  int
	isTrial bool
}

// New reads the chain for a query, which starts from the payer's, and for the scripts' references.
func New(ctx context.Context, k *kit.Kit, payer kit.Payer, query view.Query, given ...Script) (c *Composer, err error) {
	c = &Composer{kit: k, payer: payer, given: given, found: map[cardano.Hash28]Script{}, guards: map[cardano.Hash28]bool{}}
	for _, script := range given {
		c.found[script.Hash] = script
	}
	query.Refs = slices.Concat(query.Refs, c.scriptRefs())
	c.snapshot, err = k.View(ctx, query)
	return c, err
}

// Snapshot is the chain as New read it.
func (c *Composer) Snapshot() *view.Snapshot { return c.snapshot }

func (c *Composer) scriptRefs() (refs []cardano.OutRef) {
	for _, script := range c.given {
		if script.Ref != nil {
			refs = append(refs, *script.Ref)
		}
	}
	return refs
}

// Open resolves the composition's scripts, and reads all that it names.
func (in Composition) Open(ctx context.Context, k *kit.Kit, payer kit.Payer, query view.Query) (*Composer, error) {
	given := make([]Script, len(in.Scripts))
	for i, source := range in.Scripts {
		var err error
		if given[i], err = source.Resolve(ctx, k, fmt.Sprintf("scripts[%d].", i)); err != nil {
			return nil, err
		}
	}
	query.Refs = slices.Concat(query.Refs, in.References)
	for _, input := range in.Spends {
		query.Refs = append(query.Refs, input.Ref)
	}
	return New(ctx, k, payer, query, given...)
}

// Intent checks the composition that opened the composer.
func (c *Composer) Intent(ctx context.Context, in Composition) (txbuild.Intent, error) {
	return c.compose(ctx, in, "")
}

func (c *Composer) compose(ctx context.Context, in Composition, prefix string) (intent txbuild.Intent, err error) {
	for i, ref := range in.References {
		utxo, err := c.get(ref, fmt.Sprintf("%sreferenceInputs[%d]", prefix, i))
		if err != nil {
			return intent, err
		}
		intent.References = append(intent.References, utxo)
	}
	used := map[cardano.Hash28]Script{}
	for i, input := range in.Spends {
		script, err := c.addSpend(ctx, &intent, input, fmt.Sprintf("%sscriptInputs[%d].", prefix, i))
		if err != nil {
			return intent, err
		}
		used[script.Hash] = script
	}
	for i, mint := range in.Mints {
		script, err := c.addMint(ctx, &intent, mint, fmt.Sprintf("%smint[%d].", prefix, i))
		if err != nil {
			return intent, err
		}
		used[script.Hash] = script
	}
	runsPlutus := false
	for _, script := range used {
		runsPlutus = runsPlutus || script.Language != cardano.Native
		if err := script.AddTo(&intent, c.snapshot); err != nil {
			return intent, err
		}
	}
	for i, wanted := range in.Outputs {
		output, err := c.output(ctx, &intent, wanted, fmt.Sprintf("%soutputs[%d].", prefix, i))
		if err != nil {
			return intent, err
		}
		intent.Outputs = append(intent.Outputs, output)
	}
	err = in.AddTo(&intent, c.snapshot.Env, runsPlutus, prefix)
	return intent, err
}

func (c *Composer) get(ref cardano.OutRef, field string) (cardano.UTxO, error) {
	utxo, found := c.snapshot.Get(ref)
	if !found {
		return utxo, fault.New(fault.NotFound, "%s: %s is spent or never existed. See vector_get_utxos.", field, ref)
	}
	return utxo, nil
}

// find looks among the call's own scripts and references, then wherever look does.
func (c *Composer) find(ctx context.Context, hash cardano.Hash28, references []cardano.UTxO,
	look func(context.Context, cardano.Hash28) (blueprint.Contract, error),
) (Script, error) {
	if script, found := c.found[hash]; found {
		return script, nil
	}
	var (
		contract blueprint.Contract
		err      error
	)
	if i := slices.IndexFunc(references, func(utxo cardano.UTxO) bool { return utxo.Script != nil && utxo.Script.Hash() == hash }); i >= 0 {
		contract = c.kit.Remember(ctx, blueprint.Bare(*references[i].Script))
	} else if contract, err = look(ctx, hash); err != nil {
		return Script{}, err
	}
	c.found[hash] = Script{Contract: contract, Hash: hash}
	return c.found[hash], nil
}

func (c *Composer) addSpend(ctx context.Context, intent *txbuild.Intent, input Input, prefix string) (script Script, err error) {
	utxo, err := c.get(input.Ref, prefix+"utxo")
	if err != nil {
		return script, err
	}
	hash, isScript := utxo.Address.PaymentScript()
	switch {
	case !isScript:
		return script, fault.Invalid(prefix+"utxo", "%s is not at a script. The wallet's own UTxOs go in inputs.", input.Ref)
	case slices.ContainsFunc(intent.Spends, func(other txbuild.Spend) bool { return other.UTxO.Ref == input.Ref }):
		return script, fault.Invalid(prefix+"utxo", "%s is given twice.", input.Ref)
	}
	if script, err = c.find(ctx, hash, append([]cardano.UTxO{utxo}, intent.References...), c.kit.Contract); err != nil {
		return script, err
	}
	datum, err := script.SpentDatum(prefix+"datum", input.Datum)
	if err != nil {
		return script, err
	}
	spend, err := script.Spend(ctx, c.kit, utxo, datum)
	if err == nil {
		spend.Redeemer, err = script.Redeemer(prefix+"redeemer", input.Redeemer, script.SpendSchema)
	}
	intent.Spends = append(intent.Spends, spend)
	return script, err
}

func (c *Composer) addMint(ctx context.Context, intent *txbuild.Intent, wanted Mint, prefix string) (script Script, err error) {
	if wanted.Policy.IsZero() && len(c.given) != 1 {
		return script, fault.Invalid(prefix+"policyId", "is required, unless scripts has just the policy.")
	} else if wanted.Policy.IsZero() {
		wanted.Policy = c.given[0].Hash
	}
	if script, err = c.find(ctx, wanted.Policy, intent.References, c.kit.Contract); err != nil {
		return script, err
	}
	mint, err := c.ReadMint(wanted, intent.Spends, prefix)
	if err != nil {
		return script, err
	}
	// The ledger gives a policy one redeemer, so a later mint may leave it out.
	earlier := slices.IndexFunc(intent.Mints, func(other txbuild.Mint) bool { return other.Asset.Policy == wanted.Policy })
	if earlier >= 0 && wanted.Redeemer == "" {
		mint.Redeemer = intent.Mints[earlier].Redeemer
	} else if mint.Redeemer, err = script.Redeemer(prefix+"redeemer", wanted.Redeemer, script.MintSchema); err != nil {
		return script, err
	}
	switch {
	case earlier >= 0 && !slices.Equal(mint.Redeemer, intent.Mints[earlier].Redeemer):
		return script, fault.Invalid(prefix+"redeemer", "differs from an earlier one of the same policy, which runs only once.")
	case slices.ContainsFunc(intent.Mints, func(other txbuild.Mint) bool { return other.Asset == mint.Asset }):
		return script, fault.Invalid(prefix+"assetName", "%s is given twice.", mint.Asset.Label())
	}
	intent.Mints = append(intent.Mints, mint)
	return script, nil
}
