package kit

import (
	"context"
	"errors"
	"hash/maphash"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/vectormcp/vector-mcp/builder/internal/journal"
	"github.com/vectormcp/vector-mcp/builder/internal/txbuild"
	"github.com/vectormcp/vector-mcp/builder/internal/view"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/tool"
)

// CodeAlreadyBuilt refuses a build that could only repeat an earlier one.
const CodeAlreadyBuilt fault.Code = "already_built"

var turnSeed = maphash.MakeSeed()

const (
	// A build expires up to maxShortening early, at random, so that even builders that
	// share no journal give the same payment different hashes. One whose hash is taken
	// all the same also pays up to maxExtraFee.
	maxShortening                 = 10 * time.Minute
	maxExtraFee   amount.Lovelace = 200

	// A build gives way to other processes' builds for patientTries, and then takes its turn.
	patientTries, maxTries = 8, 16
)

// Wallet gathers what the payer can spend, from a snapshot of the payer's Query.
func (k *Kit) Wallet(ctx context.Context, snapshot *view.Snapshot, payer Payer) (txbuild.Wallet, error) {
	wallet, _, err := k.wallet(ctx, snapshot, payer)
	return wallet, err
}

// wallet also names the latest of the builds that it steers clear of.
func (k *Kit) wallet(ctx context.Context, snapshot *view.Snapshot, payer Payer) (txbuild.Wallet, cardano.Hash32, error) {
	wallet := txbuild.Wallet{Address: payer.ChangeAddress, UTxOs: snapshot.At(payer.ChangeAddress.Wallet()...)}
	var err error
	if wallet.Script, err = k.walletScript(ctx, payer); err != nil {
		return wallet, cardano.Hash32{}, err
	}
	recent, err := k.journal.Recent(ctx, steeringKey(ctx, payer))
	if incoming := snapshot.Incoming(payer.ChangeAddress, wallet.UTxOs); len(incoming) > 0 {
		wallet.Avoid = append(wallet.Avoid, incoming)
	}
	for _, build := range recent {
		wallet.Avoid = append(wallet.Avoid, build.Uses)
	}
	return wallet, journal.Latest(recent), err
}

// steeringKey groups the builds that should pick different inputs: one caller's, for one
// wallet. Anyone can build for any address, so a stranger's builds must not count.
func steeringKey(ctx context.Context, payer Payer) string {
	parts := payer.ChangeAddress.Wallet()
	return tool.CallerOf(ctx).ID + "/" + string(journal.AddressKey(parts[len(parts)-1]))
}

// Draft balances an intent without remembering it, as a simulation.
func (k *Kit) Draft(ctx context.Context, snapshot *view.Snapshot, payer Payer, intent txbuild.Intent) (*txbuild.Tx, error) {
	wallet, err := k.Wallet(ctx, snapshot, payer)
	if err != nil {
		return nil, err
	}
	return txbuild.Build(ctx, snapshot.Env, intent, wallet)
}

// Build balances an intent and keeps the transaction until its witnesses arrive.
// The summary says in one sentence what it does.
func (k *Kit) Build(ctx context.Context, snapshot *view.Snapshot, payer Payer, intent txbuild.Intent, summary string) (Built, error) {
	job, err := k.joinJob(ctx, snapshot, payer, &intent)
	if err != nil {
		return Built{}, err
	}
	tx, err := k.buildDistinct(ctx, snapshot, payer, intent, job)
	if err != nil {
		return Built{}, err
	}
	var facts []Fact
	if intent.ValidFrom > 0 {
		facts = []Fact{FactOf("valid_from", snapshot.Timeline.Time(intent.ValidFrom).UnixMilli()), FactOf("valid_to", snapshot.Timeline.Time(tx.ValidUntil).UnixMilli())}
	}
	return Built{
		Facts: facts, Summary: summary, TxHash: tx.Hash, TxBody: tx.Body, TxCBOR: tx.CBOR, Fee: tx.Fee,
		ExpiresAt: tool.Time(snapshot.Timeline.Time(tx.ValidUntil)), Signers: SignersOf(tx.Signers), NextStep: howToSign(tx.Signers), Tx: tx,
	}, nil
}

// buildDistinct builds until the journal takes the result: a hash of its own, and inputs
// chosen in the knowledge of every earlier build.
func (k *Kit) buildDistinct(ctx context.Context, snapshot *view.Snapshot, payer Payer, intent txbuild.Intent, job job) (*txbuild.Tx, error) {
	caller := steeringKey(ctx, payer)
	turn := &k.turns[maphash.String(turnSeed, caller)%uint64(len(k.turns))]
	turn.Lock()
	defer turn.Unlock()
	for try := 1; ; try++ {
		wallet, latest, err := k.wallet(ctx, snapshot, payer)
		if err != nil {
			return nil, err
		}
		intent.Variation.Shorter = rand.N(maxShortening)
		tx, err := txbuild.Build(ctx, snapshot.Env, intent, wallet)
		if err != nil {
			return nil, err
		}
		build := newBuild(snapshot, tx, intent.References, job)
		if build.Caller = caller; try <= patientTries {
			build.After = &latest
		}
		switch err := k.journal.Add(ctx, build); {
		case errors.Is(err, journal.ErrHashTaken) && try == maxTries:
			return nil, fault.New(CodeAlreadyBuilt, "this very transaction was built before, as %s, and nothing in it can vary. Sign that one, or await it.", tx.Hash)
		case errors.Is(err, journal.ErrHashTaken):
			intent.Variation.ExtraFee = 1 + rand.N(maxExtraFee)
		case !errors.Is(err, journal.ErrOvertaken):
			return tx, err
		}
	}
}

func newBuild(snapshot *view.Snapshot, tx *txbuild.Tx, references []cardano.UTxO, job job) journal.NewBuild {
	record := journal.Record{Hash: tx.Hash, CBOR: tx.CBOR, ValidUntil: tx.ValidUntil, FirstAttempt: job.firstAttempt, Inherited: job.inherited}
	for _, utxo := range tx.Inputs {
		record.Inputs = append(record.Inputs, snapshot.Input(utxo))
	}
	uses := record.InputRefs()
	for _, utxo := range tx.Collateral {
		uses = append(uses, utxo.Ref)
	}
	for _, utxo := range slices.Concat(tx.Collateral, references) {
		if !snapshot.IsWaiting(utxo.Ref.TxHash) {
			record.Reads, record.ReadHolders = append(record.Reads, utxo.Ref), append(record.ReadHolders, journal.AddressKey(utxo.Address))
		}
	}
	return journal.NewBuild{Record: record, Uses: uses}
}
