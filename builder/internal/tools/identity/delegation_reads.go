package identity

import (
	"context"
	"fmt"

	"github.com/vectormcp/vector-mcp/builder/internal/tools/kit"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/records"
	"github.com/vectormcp/vector-mcp/pkg/tool"
)

type delegationName struct {
	ID cardano.Hash32 `json:"delegation"`
}

// judgedDelegation is a delegation, and whether it can be used now.
type judgedDelegation struct {
	verdict
	ID           cardano.Hash32   `json:"delegation"`
	Delegator    records.DID      `json:"delegator,omitzero"`
	PrincipalKey cardano.Hash28   `json:"principal_key,omitzero"`
	Organisation string           `json:"organisation,omitzero" doc:"The principal's own claim"`
	Above        []cardano.Hash32 `json:"above,omitempty" doc:"The delegations that it passes on, its parent first"`
	Delegate     records.DID      `json:"delegate"`
	DelegateKey  cardano.Hash28   `json:"delegate_key"`
	Actions      []string         `json:"actions"`
	Resources    []string         `json:"resources"`
	NotBefore    tool.Time        `json:"not_before"`
	NotAfter     tool.Time        `json:"not_after"`
	Remaining    int64            `json:"remaining"`
	Purpose      *cardano.Hash32  `json:"purpose,omitzero"`
	Limit        *shownLimit      `json:"value_limit,omitzero"`
	UTxO         cardano.OutRef   `json:"utxo"`
}

type shownLimit struct {
	PerTx  amount.Lovelace `json:"per_tx_lovelace"`
	Total  amount.Lovelace `json:"total_lovelace"`
	Period int64           `json:"period_ms"`
}

func (j judgedDelegation) Text() string { return asText(j.verdict.Text(), j) }

func (t tools) readDelegation(ctx context.Context, in delegationName) (*Delegation, records.Timestamp, error) {
	found, err := t.readToJudge(ctx, Wanted{Delegations: []cardano.Hash32{in.ID}})
	if err != nil {
		return nil, 0, err
	}
	link, err := found.Delegation(in.ID)
	return link, records.At(found.Now()), err
}

func (t tools) getDelegation(ctx context.Context, in delegationName) (judgedDelegation, error) {
	d, now, err := t.readDelegation(ctx, in)
	if err != nil {
		return judgedDelegation{}, err
	}
	out := judgedDelegation{
		verdict: verdictOf(now, d.checkStands(records.Instant(now))), ID: d.ID, PrincipalKey: d.Delegator.Key, Organisation: cleanIfAny(d.Delegator.Organisation),
		Delegate: d.To.DID(), DelegateKey: d.DelegateKey, Actions: cleanAll(d.Actions, maxPattern), Resources: cleanAll(d.Resources, maxPattern),
		NotBefore: kit.When(d.NotBefore), NotAfter: kit.When(d.NotAfter), Remaining: d.Remaining, Purpose: d.Purpose, Limit: (*shownLimit)(d.Limit), UTxO: d.UTxO.Ref,
	}
	if d.From != nil {
		out.Delegator = d.From.DID()
	}
	for link := d; link != nil; link = link.Above {
		out.Above = append(out.Above, listed(link.Parent)...)
	}
	return out, nil
}

type delegationUse struct {
	delegationName
	Action   string  `json:"action"`
	Resource string  `json:"resource"`
	Time     *moment `json:"time,omitzero" doc:"Judged by the records as they are now"`
	Depth    uint64  `json:"min_confirmations,omitzero" doc:"Blocks that each record it rests on must be under, its own included"`
}

func (t tools) checkDelegationUse(ctx context.Context, in delegationUse) (verdict, error) {
	link, now, err := t.readDelegation(ctx, in.delegationName)
	if err != nil {
		return verdict{}, err
	}
	at := in.Time.or(now)
	if objection := link.CheckUse(in.Action, in.Resource, records.Instant(at)); objection != nil || in.Depth <= 1 {
		return verdictOf(at, objection), nil
	}
	hashes := mapped(link.References(), func(utxo cardano.UTxO) cardano.Hash32 { return utxo.Ref.TxHash })
	after, err := t.BlocksAfter(ctx, hashes...)
	if err != nil {
		return verdict{}, err
	}
	for _, hash := range hashes {
		if depth := after[hash] + 1; depth < in.Depth {
			return verdictOf(at, fmt.Errorf("it rests on transaction %s, which has %d of %d confirmations", hash, depth, in.Depth)), nil
		}
	}
	return verdictOf(at, nil), nil
}
