package vault

import (
	"cmp"
	"context"
	"time"

	"github.com/vectormcp/vector-mcp/builder/internal/ledger"
	"github.com/vectormcp/vector-mcp/builder/internal/ledger/validators"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/identity"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/kit"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/marketplace"
	"github.com/vectormcp/vector-mcp/builder/internal/txbuild"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/records"
)

const roleDelegate ledger.Role = "delegate"

type payArguments struct {
	kit.Payer
	Vault cardano.OutRef `json:"vault_ref"`
	marketplace.Order
	LedgerDecides bool `json:"ledger_decides,omitzero" doc:"Leave the delegation's limits to the validator. The advert is checked all the same"`
	kit.Validity
}

type paid struct {
	marketplace.Posted
	Vault       cardano.OutRef  `json:"vault_ref" doc:"Where the vault will be"`
	Balance     amount.Lovelace `json:"balance_lovelace" doc:"What will be left in it"`
	DelegateKey cardano.Hash28  `json:"delegate_key" doc:"Signs this, and the Accept"`
}

func (p paid) Text() string {
	return p.Posted.Text() + "\n" + kit.Rows(
		kit.Row{Label: "New vault ref", Value: p.Vault.String()}, kit.Row{Label: "Left in the vault", Value: p.Balance.String()},
		kit.Row{Label: "Delegate key", Value: p.DelegateKey.String()},
	)
}

func (t *tools) pay(ctx context.Context, in payArguments) (paid, error) {
	contracts, err := t.market.Contracts(ctx)
	if err != nil {
		return paid{}, err
	}
	var key cardano.Hash28
	posted, err := t.market.Post(ctx, in.Order, func() (marketplace.Funding, error) {
		vaults, err := t.vaultsAt(ctx, contracts, in.Replaces, in.Vault)
		if err != nil {
			return marketplace.Funding{}, err
		}
		v := vaults[0]
		return marketplace.Funding{
			Payer: in.Payer, Refund: v.Refund(contracts.Vault.Hash), Exact: true, Window: time.Duration(in.Minutes) * time.Minute,
			Delegations: []cardano.Hash32{v.Delegation}, Refs: append(validators.References(contracts.Vault), in.Vault),
			Buyer: func(found *identity.Records, span records.Span) (cardano.Hash28, error) {
				link, err := v.usable(found, span)
				if err == nil {
					key = link.DelegateKey
				}
				return key, err
			},
			Complete: func(found *identity.Records, span records.Span, intent *txbuild.Intent) error {
				return cmp.Or(v.fund(found, span, intent, in.LedgerDecides), kit.AddScripts(ctx, t.scripts, found.Snapshot, intent, contracts.Vault))
			},
		}, nil
	})
	if err != nil {
		return paid{}, err
	}
	posted.AddRole(key, roleDelegate)
	posted.Summary = "From vault " + in.Vault.String() + ": " + posted.Summary
	return paid{posted, cardano.OutRef{TxHash: posted.TxHash, Index: 1}, posted.Tx.Outputs[1].Value.Coin, key}, nil
}

// fund takes the coin of an intent's escrow from the vault.
func (v vault) fund(found *identity.Records, span records.Span, intent *txbuild.Intent, ledgerDecides bool) error {
	link, err := v.usable(found, span)
	if err != nil {
		return err
	}
	lock, limit := intent.Outputs[0].Value.Coin, *link.Limit
	next := v.during(span, limit)
	spent := next.Spent
	next.Spent += lock
	switch spare := v.spare(found.Params, next); {
	case lock > spare:
		return fault.New(CodeOverLimit, "the job locks %s, and the vault has %s above the ledger's minimum. A vault cannot be topped up: its owner can open another.", lock, spare)
	case ledgerDecides:
	case lock > limit.PerTx:
		return fault.New(CodeOverLimit, "the job locks %s, bonds included, and delegation %s allows %s at a time.", lock, link.ID, limit.PerTx)
	case lock > limit.Total-min(spent, limit.Total):
		return fault.New(CodeOverLimit, "the job locks %s, and %s of the period's %s is spent. A new period can start a minute after %s; refunds do not restore it.",
			lock, spent, limit.Total, kit.When(v.periodEnd(limit)))
	}
	intent.Outputs = append(intent.Outputs, cardano.Output{Address: v.utxo.Address, Value: cardano.Value{Coin: v.utxo.Value.Coin - lock}, Datum: records.Encode(next)})
	intent.Spends = []txbuild.Spend{{UTxO: v.utxo, Redeemer: records.PayVaultRedeemer()}}
	intent.References, intent.Signers = link.References(), []cardano.Hash28{link.DelegateKey}
	return nil
}
