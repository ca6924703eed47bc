package identity

import (
	"context"
	"slices"

	"github.com/vectormcp/vector-mcp/builder/internal/ledger"
	"github.com/vectormcp/vector-mcp/builder/internal/ledger/validators"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/kit"
	"github.com/vectormcp/vector-mcp/builder/internal/txbuild"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/network"
	"github.com/vectormcp/vector-mcp/pkg/records"
	"github.com/vectormcp/vector-mcp/pkg/tool"
)

// buildArguments open the arguments of every build of this family.
type buildArguments struct {
	kit.Payer
	kit.Validity
}

// built is the result of every build of this family.
type built struct {
	kit.Built
	DID         records.DID     `json:"did,omitzero"`
	Attestation cardano.Hash32  `json:"attestation,omitzero"`
	Delegation  cardano.Hash32  `json:"delegation,omitzero"`
	Deposit     amount.Lovelace `json:"deposit" doc:"Lovelace that the record holds afterwards"`
	ValidFrom   tool.Time       `json:"valid_from"`
	ValidTo     tool.Time       `json:"valid_to"`
}

func (b built) Text() string {
	subject := kit.Row{Label: "DID", Value: b.DID.String()}
	if !b.Attestation.IsZero() {
		subject = kit.Row{Label: "Attestation", Value: b.Attestation.String()}
	} else if !b.Delegation.IsZero() {
		subject = kit.Row{Label: "Delegation", Value: b.Delegation.String()}
	}
	return b.Render(subject, kit.Row{Label: "Deposit", Value: b.Deposit.String()}, kit.Row{Label: "Valid", Value: b.ValidFrom.String() + " to " + b.ValidTo.String()})
}

// plan is a transaction that makes, changes or burns one record of one contract.
type plan struct {
	*Records
	kit.Interval
	contract network.Contract
	wallet   txbuild.Wallet
	id       cardano.Hash32
	intent   txbuild.Intent
	roles    []ledger.Signer
	deposit  amount.Lovelace
	summary  string
}

// kind is one of the three types of record.
type kind int

const (
	ofIdentity kind = iota
	ofAttestation
	ofDelegation
)

// request says what a build reads before it is planned.
type request struct {
	buildArguments
	kind   kind
	wanted Wanted
	// wholeContract reads every record of the kind.
	wholeContract bool
}

// build is the one path from arguments to a transaction: fill decides what it does.
func (t tools) build(ctx context.Context, r request, fill func(*plan) error) (built, error) {
	deployment, err := t.directory.Deployment(ctx)
	if err != nil {
		return built{}, err
	}
	p := &plan{contract: deployment.Identity.Contracts()[r.kind]}
	query := r.Query()
	query.Refs = slices.Concat(query.Refs, validators.References(p.contract), []cardano.OutRef{deployment.Identity.Config})
	if r.wholeContract {
		query.Addresses = append(query.Addresses, p.contract.Address())
	}
	if p.Records, err = t.directory.ReadIn(ctx, deployment, r.wanted, query); err != nil {
		return built{}, err
	}
	if p.wallet, err = t.Wallet(ctx, p.Snapshot, r.Payer); err != nil {
		return built{}, err
	}
	p.Interval = r.Interval(p.Env)
	if err := fill(p); err != nil {
		return built{}, err
	}
	p.Bound(&p.intent)
	if err := kit.AddScripts(ctx, t.directory.scripts, p.Snapshot, &p.intent, p.contract); err != nil {
		return built{}, err
	}
	out := built{Deposit: p.deposit, ValidFrom: kit.When(p.Lo), ValidTo: kit.When(p.Hi)}
	if out.Built, err = t.Build(ctx, p.Snapshot, r.Payer, p.intent, p.summary); err != nil {
		return built{}, err
	}
	t.directory.Expect(deployment, out.Built)
	for _, signer := range p.roles {
		out.AddRole(signer.Key, signer.Roles[0])
	}
	*[...]*cardano.Hash32{ofIdentity: &out.DID.Name, ofAttestation: &out.Attestation, ofDelegation: &out.Delegation}[r.kind] = p.id
	return out, nil
}

func (p *plan) payerKey() cardano.Hash28 {
	key, _ := p.wallet.Address.PaymentKey() // a shared wallet has none, and Build refuses it for lack of collateral
	return key
}

// signs requires a key's signature, and says in what role.
func (p *plan) signs(key cardano.Hash28, role ledger.Role) {
	p.intent.Signers = append(p.intent.Signers, key)
	p.roles = append(p.roles, ledger.Signer{Key: key, Roles: []ledger.Role{role}})
}

func (p *plan) reads(utxos ...cardano.UTxO) {
	p.intent.References = append(p.intent.References, utxos...)
}

// relyOn lets the validator see that the agent is active.
func (p *plan) relyOn(agent *Agent) error {
	p.reads(agent.References()...)
	return agent.CheckActive(p.Span)
}

// mintFromSeed names a new record after one of the wallet's outputs, which it spends.
func (p *plan) mintFromSeed(deposit amount.Lovelace) error {
	seed, err := p.wallet.Seed(p.Params, deposit+kit.FeeAndChange)
	p.id, p.intent.Inputs = records.IDOf(seed.Ref), []cardano.UTxO{seed}
	p.mint(p.contract.Hash, 1, records.RegisterRedeemer(seed.Ref))
	return err
}

func (p *plan) mint(policy cardano.Hash28, quantity int64, redeemer []byte) {
	p.intent.Mints = append(p.intent.Mints, txbuild.Mint{Asset: records.Token(policy, p.id), Quantity: quantity, Redeemer: redeemer})
}

func (p *plan) spend(record Place, redeemer []byte) {
	p.id = record.ID
	p.intent.Spends = append(p.intent.Spends, txbuild.Spend{UTxO: record.UTxO, Redeemer: redeemer})
}

// put writes the record as the first output, with the coin, or more if the ledger wants it.
func (p *plan) put(datum []byte, coin amount.Lovelace) {
	token := cardano.Token{Asset: records.Token(p.contract.Hash, p.id), Quantity: 1}
	output := txbuild.AtLeastMinimum(p.Params, cardano.Output{Address: p.contract.Address(), Value: cardano.NewValue(coin, token), Datum: datum})
	p.intent.Outputs, p.deposit = slices.Insert(p.intent.Outputs, 0, output), output.Value.Coin
}

// putAgain is put for a record that was spent. It tells of any change to the deposit.
func (p *plan) putAgain(record Place, datum []byte, coin amount.Lovelace) {
	p.put(datum, coin)
	if before := record.UTxO.Value.Coin; p.deposit > before {
		p.summary += " It adds " + (p.deposit - before).String() + " to the deposit."
	} else if p.deposit < before {
		p.summary += " It returns " + (before - p.deposit).String() + " of the deposit to changeAddress."
	}
}

// depositOf gives the deposit that a caller chose, or else the usual one.
func depositOf(chosen *amount.AP3X, usual, least amount.Lovelace) (amount.Lovelace, error) {
	if chosen == nil {
		return usual, nil
	} else if chosen.Lovelace() < least {
		return 0, fault.Invalid("deposit", "must be at least %s.", least)
	}
	return chosen.Lovelace(), nil
}
