// Package vault has the tools for vaults: an owner's coin from which a delegate can
// hire agents, within the limit of a delegation.
package vault

import (
	"bytes"
	"context"
	"fmt"
	"math"

	"github.com/vectormcp/vector-mcp/builder/internal/ledger"
	"github.com/vectormcp/vector-mcp/builder/internal/ledger/validators"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/identity"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/kit"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/marketplace"
	"github.com/vectormcp/vector-mcp/builder/internal/view"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/network"
	"github.com/vectormcp/vector-mcp/pkg/records"
	"github.com/vectormcp/vector-mcp/pkg/tool"
	"github.com/vectormcp/vector-mcp/pkg/untrusted"
)

// CodeOverLimit reports a payment that the delegation's limit or the vault's coin rules out.
const CodeOverLimit fault.Code = "over_limit"

// hireAction is what a delegation must cover, with the escrow's script as its resource.
const hireAction = "marketplace.hire.v1"

func hireResource(contracts network.Market) string { return "script:" + contracts.Escrow.Hash.String() }

type tools struct {
	kit        *kit.Kit
	identities *identity.Directory
	scripts    *validators.Source
	market     *marketplace.Market
}

// Tools lists the family, none of which is in the default toolset.
func Tools(k *kit.Kit, identities *identity.Directory, scripts *validators.Source, market *marketplace.Market) []tool.Tool {
	t := &tools{k, identities, scripts, market}
	const failure = "Failed to build the transaction"
	return kit.Optional(
		tool.New(kit.Spec("vector_get_vault", "Get vaults", "Failed to get the vault",
			"Show a vault, or list the vaults and refunds of an owner or a delegation, with what each can pay now. Anyone can open one in any owner's name."), t.get),
		tool.New(kit.BuildSpec("vector_build_vault_open", "Open a vault", failure,
			"Lock coin from which a delegation's delegate can hire agents. The delegate chooses whom, itself included, so all of it is at risk at the limit's rate."), t.open),
		tool.New(kit.BuildSpec("vector_build_vault_pay", "Hire from a vault", failure,
			"As the delegate, post a job's escrow from a vault. changeAddress pays the fee. Then go on with vector_marketplace_send_job."), t.pay),
		tool.New(kit.BuildSpec("vector_build_vault_close", "Close vaults", failure,
			"As the owner, take the coin of vaults and of their refunds to changeAddress."), t.close),
	)
}

// vault is an output at the vault address whose datum decodes.
type vault struct {
	records.Vault
	utxo cardano.UTxO
}

func vaultOf(contracts network.Market, utxo cardano.UTxO) (vault, error) {
	datum, err := records.Decode[records.Vault](utxo.Datum)
	if err != nil || utxo.Address != contracts.Vault.Address() {
		return vault{}, fault.New(fault.NotFound, "%s is not a vault: it is at another address, or its datum is malformed.", utxo.Ref)
	}
	return vault{datum, utxo}, nil
}

// vaultsAt reads unspent vaults, leaving out the transaction that a build replaces.
func (t *tools) vaultsAt(ctx context.Context, contracts network.Market, replaces cardano.Hash32, refs ...cardano.OutRef) ([]vault, error) {
	snapshot, err := t.kit.View(ctx, view.Query{Refs: refs, Replaces: replaces})
	if err != nil {
		return nil, err
	}
	vaults := make([]vault, len(refs))
	for i, ref := range refs {
		utxo, err := marketplace.Unspent(snapshot, "vault", ref)
		if err == nil {
			vaults[i], err = vaultOf(contracts, utxo)
		}
		if err != nil {
			return nil, err
		}
	}
	return vaults, nil
}

func sameOwner(a, b records.Delegator) bool { return bytes.Equal(records.Encode(a), records.Encode(b)) }

func describeOwner(owner records.Delegator) string {
	switch {
	case owner.IsAgent:
		return records.Canonical(owner.Agent).String()
	case owner.Organisation != nil:
		return fmt.Sprintf("key %s of %s", owner.Key, untrusted.Quote(*owner.Organisation, maxOrganisation))
	default:
		return "key " + owner.Key.String()
	}
}

const maxOrganisation = 64

// usable gives the vault's delegation if its delegate can pay throughout the span.
func (v vault) usable(found *identity.Records, span records.Span) (*identity.Delegation, error) {
	if v.Returned {
		return nil, fault.New(identity.CodeWrongState, "it is a refund, which only its owner can take, with vector_build_vault_close.")
	}
	link, err := found.Delegation(v.Delegation)
	switch {
	case err != nil:
		return nil, err
	case len(v.utxo.Value.Tokens) > 0:
		return nil, fault.New(identity.CodeWrongState, "a vault that holds tokens cannot pay. Its owner can close it.")
	case !sameOwner(v.Owner, link.Delegator):
		return nil, fault.New(identity.CodeNotAuthorised, "the owner is %s, but delegation %s was made by %s, so the vault cannot pay.", describeOwner(v.Owner), link.ID, describeOwner(link.Delegator))
	case link.Limit == nil:
		return nil, fault.New(identity.CodeNotAuthorised, "delegation %s has no value_limit, and a vault pays only under one.", link.ID)
	}
	return link, link.CheckUse(hireAction, hireResource(found.Deployment.Market), span)
}

// periodEnd is when the vault's spending starts again from zero.
func (v vault) periodEnd(limit records.ValueLimit) records.Timestamp {
	const never = math.MaxInt64 / 4 // so that a stranger's figures cannot wrap around
	return min(v.PeriodStart, never) + records.Timestamp(min(limit.Period, never))
}

// during gives the datum as it counts for a payment in the span.
func (v vault) during(span records.Span, limit records.ValueLimit) records.Vault {
	if span.Lo >= v.periodEnd(limit) {
		v.Spent, v.PeriodStart = 0, span.Hi
	}
	return v.Vault
}

// spare is the coin above the least that must stay in the vault after a payment.
func (v vault) spare(params *ledger.Params, next records.Vault) amount.Lovelace {
	least := params.MinCoin(cardano.Output{Address: v.utxo.Address, Datum: records.Encode(next)})
	return v.utxo.Value.Coin - min(least, v.utxo.Value.Coin)
}
