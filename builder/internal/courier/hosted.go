package courier

import (
	"cmp"
	"context"
	"encoding/json/v2"
	"regexp"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/vectormcp/vector-mcp/builder/internal/journal"
	"github.com/vectormcp/vector-mcp/builder/internal/view"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/network"
	"github.com/vectormcp/vector-mcp/pkg/tx"
)

// chainName splits a chain's id, such as devnet-17, into its network and the rest.
var chainName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^([a-z]{1,20})(-[a-z0-9-]{1,60})?$`) })

// HostedJournal opens the journal of the chain that a hosted builder says it serves, which
// a local builder of that chain shares. That chain must be of the expected network, by default
// testnet: another would open another journal, in which every key is new.
func HostedJournal(folder string, builder Tools, expected string) *journal.File {
	expected = cmp.Or(expected, network.TestnetName)
	var known atomic.Pointer[string]
	return journal.NewFile(folder, func(ctx context.Context) (string, error) {
		if id := known.Load(); id != nil {
			return *id, nil
		}
		status, err := Ask[struct {
			ChainID string `json:"chainId"`
		}](ctx, builder, "vector_get_network_status", struct{}{})
		switch name := chainName().FindStringSubmatch(status.ChainID); {
		case err != nil:
			return "", err
		case name == nil:
			return "", fault.New(CodeBadAnswer, "the hosted builder does not say which chain it serves. Its node may be down: see vector_get_network_status.")
		case name[1] != expected || expected != network.DevnetName && name[2] != "": // a public network has one id
			return "", fault.New(view.CodeWrongNetwork, "this builder expects %s, but the hosted builder serves %s. VECTOR_NETWORK names the network, and is testnet by default.", expected, status.ChainID)
		}
		known.Store(&status.ChainID)
		return status.ChainID, nil
	})
}

// checkExcludes requires a hosted builder's transaction to share an input with every one that
// was signed for the same step, so that the ledger takes only one. The builder's word that
// an earlier one is dead proves nothing.
func (r *run) checkExcludes(ctx context.Context, built *tx.Tx, earlier []journal.Attempt) (err error) {
	if r.step.built != nil {
		if earlier, err = r.replacedByCaller(ctx); err != nil {
			return err
		}
	}
	isSpent := func(input cardano.OutRef) bool { return slices.Contains(built.Body.Inputs, input) }
	for _, attempt := range earlier {
		// A confirmed attempt has no bytes left, and nothing may replace it.
		if replaced, err := tx.Decode(attempt.CBOR); err != nil || !slices.ContainsFunc(replaced.Body.Inputs, isSpent) {
			return fault.New(CodeCannotConfirm, "the hosted builder's replacement was not signed: it shares no input with transaction %s, so both could be paid. "+
				"To finish safely, the user can make the same request on a builder of their own, without --remote, which checks the chain itself.", attempt.Hash)
		}
	}
	return nil
}

// replacedByCaller follows the replaces argument from this build to the one that it names, and
// so on, for as long as each was given to vector_execute. It lists those that were signed.
func (r *run) replacedByCaller(ctx context.Context) (signed []journal.Attempt, err error) {
	step := r.record
	for range maxSigned {
		var arguments struct {
			Replaces cardano.Hash32 `json:"replaces"`
		}
		if _ = json.Unmarshal(step.Arguments, &arguments); arguments.Replaces.IsZero() { // absent or empty
			return signed, nil
		}
		if step, _, err = r.steps.Get(ctx, WalletKey(r.wallet, executedPrefix+arguments.Replaces.String())); err != nil {
			return nil, err
		}
		if step.Confirmed || len(step.Attempts) > 0 && len(step.Attempts[0].Witnesses) > 0 {
			signed = append(signed, step.Attempts...)
		}
	}
	return nil, fault.New(CodeCannotConfirm, "this has been replaced %d times, and the builder reports none of those confirmed. No more will be signed.", maxSigned)
}
