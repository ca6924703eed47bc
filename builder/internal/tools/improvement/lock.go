package improvement

import (
	"context"
	"errors"
	"slices"

	"github.com/vectormcp/vector-mcp/builder/internal/tools/kit"
	"github.com/vectormcp/vector-mcp/builder/internal/txbuild"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
)

// riskNotice is in every result that puts or keeps a stake in the module.
const riskNotice = "The module's contracts are a third party's and do not protect money as a wallet does, so this stake is at risk."

// staked is embedded in the result of every build whose output 0 is a stake.
type staked struct {
	kit.Built
	UTxO          cardano.OutRef  `json:"utxo" doc:"Where the stake will be"`
	Stake         amount.Lovelace `json:"stake" doc:"Lovelace"`
	ScriptAddress cardano.Address `json:"scriptAddress"`
	Risk          string          `json:"risk"`
}

func newStaked(built kit.Built, stake amount.Lovelace, then string) staked {
	built.NextStep += " " + then
	return staked{
		Built: built, UTxO: cardano.OutRef{TxHash: built.TxHash}, Stake: stake,
		ScriptAddress: built.Tx.Outputs[0].Address, Risk: riskNotice,
	}
}

const howToWithdraw = "vector_build_self_improvement_withdraw returns the stake."

func (s staked) render(rows ...kit.Row) string {
	return s.Render(slices.Concat(
		[]kit.Row{{Label: "Stake", Value: amount.AP3X(s.Stake).Decimal() + " AP3X"}},
		rows,
		[]kit.Row{
			{Label: "Script Address", Value: s.ScriptAddress.String()},
			{Label: "UTxO", Value: s.UTxO.String()},
			{Label: "Risk", Value: s.Risk},
		},
	)...)
}

// locking is a plain payment of a stake to the module. No script checks one.
func locking(address cardano.Address, stake amount.Lovelace, datum []byte) txbuild.Intent {
	return txbuild.Intent{Outputs: []cardano.Output{{Address: address, Value: cardano.Value{Coin: stake}, Datum: datum}}}
}

// rehearse builds a lock and then its second step, from what the lock would leave in
// the wallet, and keeps neither.
func (m *module) rehearse(ctx context.Context, lock txbuild.Intent, secondStep func(lock stake) txbuild.Intent) error {
	wallet, err := m.tools.Wallet(ctx, m.snapshot, m.payer)
	if err != nil {
		return err
	}
	first, err := txbuild.Build(ctx, m.snapshot.Env, lock, wallet)
	if err != nil {
		return err
	}
	locked, _ := m.stakeOf(cardano.UTxO{Ref: cardano.OutRef{TxHash: first.Hash}, Output: first.Outputs[0]})
	intent, err := m.withScripts(ctx, secondStep(locked))
	if err != nil {
		return err
	}
	_, err = txbuild.Build(ctx, m.snapshot.Env, intent, walletAfter(wallet, first))
	if failure, ok := errors.AsType[*fault.Error](err); ok {
		return fault.New(failure.Code, "the stake was not locked, because the step after that would fail: %s", failure.Message).Because(err)
	}
	return err
}

func walletAfter(wallet txbuild.Wallet, lock *txbuild.Tx) txbuild.Wallet {
	left := slices.DeleteFunc(wallet.UTxOs, func(utxo cardano.UTxO) bool {
		return slices.ContainsFunc(lock.Inputs, func(input cardano.UTxO) bool { return input.Ref == utxo.Ref })
	})
	for i, change := range lock.Outputs[1:] {
		left = append(left, cardano.UTxO{Ref: cardano.OutRef{TxHash: lock.Hash, Index: uint32(i + 1)}, Output: change})
	}
	return txbuild.Wallet{Address: wallet.Address, UTxOs: left}
}

// lockArguments name a lock for its second step.
type lockArguments struct {
	staker
	TxHash cardano.Hash32 `json:"lockTxHash"`
	Index  uint32         `json:"lockOutputIndex" default:"0"`
}

// openLock finds a lock of the agent that has not had its second step.
func (t *tools) openLock(ctx context.Context, in lockArguments, k kind) (*module, stake, error) {
	m, err := t.openFor(ctx, in.staker, k)
	if err != nil {
		return nil, stake{}, err
	}
	ref := cardano.OutRef{TxHash: in.TxHash, Index: in.Index}
	lock, err := m.own(ref, k)
	switch {
	case err != nil:
	case !lock.isLock():
		err = fault.New(CodeModuleRule, "the %s at %s already has its token. Nothing more is needed.", k, ref)
	case lock.Agent != m.author.Agent:
		err = fault.Invalid("agentDid", "the lock was made for agent %s.", lock.Agent)
	case lock.claimed > lock.utxo.Value.Coin:
		err = stranded(fault.New(CodeModuleRule, "the lock claims a stake of %s but holds %s.", lock.claimed, lock.utxo.Value.Coin))
	}
	return m, lock, err
}

// stranded tells the owner of a lock that breaks a rule how to get it back.
func stranded(err error) error {
	if code := fault.CodeOf(err); code == CodeModuleRule || code == fault.InvalidArgument || code == fault.NotFound {
		return fault.New(CodeModuleRule, "this lock cannot go on: %v %s", err, howToWithdraw)
	}
	return err
}
