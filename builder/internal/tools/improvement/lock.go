package improvement

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/vectormcp/vector-mcp/builder/internal/txbuild"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/records"
)

// locker opens the arguments of a first step.
type locker struct {
	staker
	Credential cardano.Hash28 `json:"credentialKeyHash,omitzero"`
}

// secondStepTime is how long past a lock's own validity its agent must stay active,
// since a lock may have no way out but its second step.
const secondStepTime = time.Hour

// openToLock reads the module for a new stake, which answers the proposal at about
// unless that is zero.
func (t *tools) openToLock(ctx context.Context, in locker, k kind, about cardano.OutRef) (*module, error) {
	m, err := t.openFor(ctx, in.staker, k, about, cardano.OutRef{})
	if err != nil {
		return nil, err
	}
	m.author.Owner.Hash = cmp.Or(in.Credential, m.author.Owner.Hash)
	m.proof, err = m.rules.authorise(records.At(m.snapshot.Now().Add(m.lifetime() + secondStepTime)))
	return m, err
}

// locking is a plain payment of a stake to the module. No script checks one.
func (m *module) locking(k kind, coin amount.Lovelace, datum []byte, deadline time.Time) txbuild.Intent {
	return txbuild.Intent{
		Outputs:    []cardano.Output{{Address: m.spender(k).Address(), Value: cardano.Value{Coin: coin}, Datum: datum}},
		ValidFrom:  m.opens(time.Time{}),
		ValidUntil: m.until(deadline),
	}
}

// secondStep turns a lock into a record with its token.
type secondStep func(lock stake) (txbuild.Intent, error)

// lock builds a first step, once its second has passed and its document, if it has one,
// is published. intent is called again then, since the URI may have changed.
func (m *module) lock(ctx context.Context, intent func() txbuild.Intent, next secondStep, doc *document, summary string) (builtLock, error) {
	if err := m.rehearse(ctx, intent(), next); err != nil {
		return builtLock{}, err
	}
	if doc != nil {
		if err := m.tools.publish(ctx, doc); err != nil {
			return builtLock{}, err
		}
	}
	if key, _ := m.payer.Key(); key != m.author.Owner.Hash {
		summary += fmt.Sprintf(" Warning: the stake will belong to key %s, not to this wallet. Only that key can go on with it or withdraw it.", m.author.Owner.Hash)
	}
	built, err := m.tools.Build(ctx, m.snapshot, m.payer.Payer, intent(), summary)
	if err != nil {
		return builtLock{}, err
	}
	return m.newBuiltLock(built), nil
}

// earlier finds the first of the author's stakes of a kind that passes a test.
func (m *module) earlier(k kind, test func(stake) bool) (stake, bool) {
	for _, utxo := range m.snapshot.At(m.spender(k).Address()) {
		if !bytes.Contains(utxo.Datum, m.author.Agent[:]) { // spares decoding everyone else's
			continue
		}
		if s, ok := m.stakeOf(utxo); ok && s.Author == m.author && test(s) {
			return s, true
		}
	}
	return stake{}, false
}

// rehearse builds a lock and then its second step, and keeps neither.
func (m *module) rehearse(ctx context.Context, lock txbuild.Intent, next secondStep) error {
	rehearsal, err := m.tools.Rehearse(ctx, m.snapshot, m.payer.Payer, lock)
	if err != nil {
		return err
	}
	locked, _ := m.stakeOf(rehearsal.Lock)
	intent, err := next(locked)
	if err == nil {
		intent, err = m.withScripts(ctx, intent)
	}
	if err == nil {
		_, err = rehearsal.Try(ctx, "the step after that", m.snapshot.Env, intent)
	}
	return err
}

// lockArguments name a lock for its second step.
type lockArguments struct {
	staker
	TxHash cardano.Hash32 `json:"lockTxHash"`
	Index  uint32         `json:"lockOutputIndex" default:"0"`
}

// openLock finds a lock of the agent that has not had its second step. Its owner signs,
// and any wallet may pay.
func (t *tools) openLock(ctx context.Context, in lockArguments, k kind) (*module, stake, error) {
	ref := cardano.OutRef{TxHash: in.TxHash, Index: in.Index}
	var about cardano.OutRef
	if k != kindProposal {
		about = ref
	}
	m, err := t.openFor(ctx, in.staker, k, about, ref)
	if err != nil {
		return nil, stake{}, err
	}
	utxo, _ := m.snapshot.Get(ref)
	if s, ok := m.stakeOf(utxo); ok && s.Agent == m.author.Agent {
		m.author.Owner = records.Key(s.Owner.Hash)
	}
	lock, err := m.own(ref, k)
	switch {
	case err != nil:
	case m.minter(k).IsZero():
		err = fault.New(CodeModuleRule, "in the first registry's module an endorsement has no second step. Nothing more is needed.")
	case !lock.isLock():
		err = fault.New(CodeModuleRule, "the %s at %s already has its token. Nothing more is needed.", k, ref)
	case lock.Agent != m.author.Agent:
		err = fault.Invalid("agentDid", "the lock was made for agent %s.", lock.Agent)
	case lock.claimed > lock.utxo.Value.Coin:
		err = withWayOut(fault.New(CodeModuleRule, "the lock claims a stake of %s but holds %s.", lock.claimed, lock.utxo.Value.Coin))
	default:
		m.proof, err = m.rules.authorise(m.timeOf(m.until(time.Time{})))
	}
	return m, lock, err
}

// withWayOut tells the owner of a lock that breaks a rule how to get it back.
func withWayOut(err error) error {
	if code := fault.CodeOf(err); code == CodeModuleRule || code == fault.InvalidArgument || code == fault.NotFound {
		return fault.New(CodeModuleRule, "this lock cannot go on: %v %s", err, howToWithdraw)
	}
	return err
}
