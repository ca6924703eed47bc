package vault

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/vectormcp/vector-mcp/builder/internal/ledger"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/identity"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/kit"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/marketplace"
	"github.com/vectormcp/vector-mcp/builder/internal/txbuild"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/records"
)

const roleOwner ledger.Role = "vault_owner"

type openArguments struct {
	kit.Payer
	Delegation   cardano.Hash32 `json:"delegation"`
	Amount       amount.AP3X    `json:"amount" doc:"AP3X"`
	OwnerDID     records.DID    `json:"owner_did,omitzero" doc:"Name the owner if the wallet does not control the delegator"`
	OwnerKey     kit.Key        `json:"owner_key_hash,omitzero"`
	Organisation string         `json:"owner_organisation,omitzero" doc:"By default the delegation's"`
	kit.Validity
}

// owner is the one that the arguments name, or else the delegator.
func (in openArguments) owner(delegator records.Delegator) (owner records.Delegator, isNamed bool, err error) {
	hasKey := in.OwnerKey != kit.Key{}
	switch {
	case !in.OwnerDID.IsZero() && (hasKey || in.Organisation != ""):
		return owner, false, fault.Invalid("owner_did", "cannot go with owner_key_hash or owner_organisation.")
	case !in.OwnerDID.IsZero():
		return records.Delegator{IsAgent: true, Agent: in.OwnerDID.Name}, true, nil
	case hasKey:
		delegator.IsAgent, delegator.Key = false, cardano.Hash28(in.OwnerKey)
	}
	if in.Organisation != "" {
		delegator.IsAgent, delegator.Organisation = false, &in.Organisation
	}
	return delegator, hasKey, nil
}

type opened struct {
	kit.Built
	Vault cardano.OutRef `json:"vault_ref" doc:"Where the vault will be, until its first payment"`
}

func (o opened) Text() string { return o.Render(kit.Row{Label: "Vault ref", Value: o.Vault.String()}) }

func (t *tools) open(ctx context.Context, in openArguments) (opened, error) {
	contracts, err := t.market.Contracts(ctx)
	if err != nil {
		return opened{}, err
	}
	found, err := t.identities.Read(ctx, identity.Wanted{Delegations: []cardano.Hash32{in.Delegation}}, marketplace.Query(in.Payer, contracts.Vault))
	if err != nil {
		return opened{}, err
	}
	link, err := found.Delegation(in.Delegation)
	if err != nil {
		return opened{}, err
	}
	owner, isNamed, err := in.owner(link.Delegator)
	if err != nil {
		return opened{}, err
	}
	v := vault{Vault: records.Vault{Owner: owner, Delegation: in.Delegation}}
	// A delegation that starts later is judged at its start.
	if _, err := v.usable(found, records.Instant(max(records.At(found.Now()), link.NotBefore))); err != nil {
		return opened{}, err
	}
	intent := txbuild.Intent{Outputs: []cardano.Output{{Address: contracts.Vault.Address(), Value: cardano.Value{Coin: in.Amount.Lovelace()}, Datum: records.Encode(v.Vault)}}}
	in.Interval(found.Env).Bound(&intent)
	rehearsal, err := t.kit.Rehearse(ctx, found.Snapshot, in.Payer, intent)
	if err != nil {
		return opened{}, err
	}
	v.utxo = rehearsal.Lock
	closing, err := t.closing(ctx, found, in.Validity, v)
	if err != nil {
		return opened{}, err
	}
	if key, _ := in.Key(); !isNamed && closing.Signers[0] != key {
		return opened{}, fault.Invalid("owner_key_hash", "the vault would belong to %s, and only key %s, not this wallet's, could take the coin back. If you mean that, name the owner in owner_key_hash or owner_did.",
			describeOwner(owner), closing.Signers[0])
	}
	if _, err := rehearsal.Try(ctx, "closing the vault", found.Env, closing); err != nil {
		return opened{}, err
	}
	summary := fmt.Sprintf("Opens a vault of %s for %s. Agent %s can pay anyone from it, itself included: up to %s at a time and %s every %d ms, until %s.",
		in.Amount.Lovelace(), describeOwner(owner), link.To.DID(), link.Limit.PerTx, link.Limit.Total, link.Limit.Period, kit.When(link.NotAfter))
	built, err := t.kit.Build(ctx, found.Snapshot, in.Payer, intent, summary)
	return opened{built, cardano.OutRef{TxHash: built.TxHash}}, err
}

// closing spends vaults into the change, under their owners' signatures.
func (t *tools) closing(ctx context.Context, found *identity.Records, validity kit.Validity, vaults ...vault) (intent txbuild.Intent, err error) {
	for _, v := range vaults {
		key := v.Owner.Key
		if v.Owner.IsAgent {
			agent, err := found.Agent(v.Owner.Agent)
			if err != nil {
				return intent, err
			}
			key, intent.References = agent.Controller.Hash(), append(intent.References, agent.UTxO)
		}
		intent.Spends = append(intent.Spends, txbuild.Spend{UTxO: v.utxo, Redeemer: records.CloseVaultRedeemer()})
		intent.Signers = append(intent.Signers, key)
	}
	validity.Interval(found.Env).Bound(&intent)
	return intent, kit.AddScripts(ctx, t.scripts, found.Snapshot, &intent, found.Deployment.Market.Vault)
}

type closeArguments struct {
	kit.Payer
	Vaults []cardano.OutRef `json:"vault_refs" min:"1" max:"16"`
	kit.Validity
}

func (t *tools) close(ctx context.Context, in closeArguments) (kit.Built, error) {
	if len(slices.Compact(slices.SortedFunc(slices.Values(in.Vaults), cardano.OutRef.Compare))) < len(in.Vaults) {
		return kit.Built{}, fault.Invalid("vault_refs", "names a vault twice.")
	}
	contracts, err := t.market.Contracts(ctx)
	if err != nil {
		return kit.Built{}, err
	}
	vaults, err := t.vaultsAt(ctx, contracts, in.Replaces, in.Vaults...)
	if err != nil {
		return kit.Built{}, err
	}
	var wanted identity.Wanted
	var held []string
	for _, v := range vaults {
		if held = append(held, kit.Describe(v.utxo.Value)); v.Owner.IsAgent {
			wanted.Agents = append(wanted.Agents, v.Owner.Agent)
		}
	}
	found, err := t.identities.Read(ctx, wanted, marketplace.Query(in.Payer, contracts.Vault, in.Vaults...))
	if err != nil {
		return kit.Built{}, err
	}
	intent, err := t.closing(ctx, found, in.Validity, vaults...)
	if err != nil {
		return kit.Built{}, err
	}
	built, err := t.kit.Build(ctx, found.Snapshot, in.Payer, intent, fmt.Sprintf("Closes vault outputs that hold %s, and sends that to %s.", strings.Join(held, ", "), in.ChangeAddress))
	for _, key := range intent.Signers {
		built.AddRole(key, roleOwner)
	}
	return built, err
}
