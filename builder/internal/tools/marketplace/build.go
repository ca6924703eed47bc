package marketplace

import (
	"context"
	"slices"

	"github.com/vectormcp/vector-mcp/builder/internal/ledger"
	"github.com/vectormcp/vector-mcp/builder/internal/ledger/validators"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/kit"
	"github.com/vectormcp/vector-mcp/builder/internal/txbuild"
	"github.com/vectormcp/vector-mcp/builder/internal/view"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/network"
)

// Query asks for a payer's wallet, a contract's script, and some outputs.
func Query(payer kit.Payer, contract network.Contract, refs ...cardano.OutRef) view.Query {
	query := payer.Query()
	query.Refs = slices.Concat(query.Refs, validators.References(contract), refs)
	return query
}

// Unspent finds an output that a snapshot's query named, or says what became of it.
func Unspent(snapshot *view.Snapshot, what string, ref cardano.OutRef) (cardano.UTxO, error) {
	utxo, unspent := snapshot.Get(ref)
	if unspent {
		return utxo, nil
	}
	if spender, pending := snapshot.Spender(ref); pending {
		return utxo, fault.New(CodeWrongState, "transaction %s, which is not yet in a block, already spends the %s at %s. Wait for it with vector_await_transaction.", spender, what, ref)
	}
	return utxo, fault.New(fault.NotFound, "there is no %s at %s: it has been spent, or is not yet in a block. Each transaction that changes one gives it a new reference.", what, ref)
}

// spend builds an intent whose one script input must still be unspent in the snapshot.
func (m *Market) spend(ctx context.Context, snapshot *view.Snapshot, payer kit.Payer, intent txbuild.Intent, what string, contract network.Contract, summary string) (kit.Built, error) {
	if _, err := Unspent(snapshot, what, intent.Spends[0].UTxO.Ref); err != nil {
		return kit.Built{}, err
	}
	if err := kit.AddScripts(ctx, m.scripts, snapshot, &intent, contract); err != nil {
		return kit.Built{}, err
	}
	return m.kit.Build(ctx, snapshot, payer, intent, summary)
}

// pay adds a payout. One to the payer joins the change, which spares the wallet a
// small output for every job.
func pay(intent *txbuild.Intent, env ledger.Env, payer kit.Payer, output cardano.Output) {
	if output.Address == payer.ChangeAddress && output.Datum == nil && len(output.Value.Tokens) == 0 {
		intent.Refund += max(output.Value.Coin, 1)
		return
	}
	intent.Outputs = append(intent.Outputs, txbuild.AtLeastMinimum(env.Params, output))
}

// addressOf gives the payer's own address for its key, and the plain one for another.
func addressOf(key cardano.Hash28, payer kit.Payer) cardano.Address {
	if isPayer(key, payer) {
		return payer.ChangeAddress
	}
	return cardano.EnterpriseAddress(key)
}

func isPayer(key cardano.Hash28, payer kit.Payer) bool {
	own, isKey := payer.ChangeAddress.PaymentKey()
	return isKey && own == key
}
