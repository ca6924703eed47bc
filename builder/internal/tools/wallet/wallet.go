// Package wallet offers the tools that read a wallet, pay from it, and follow a
// transaction into a block.
package wallet

import (
	"github.com/vectormcp/vector-mcp/builder/internal/tools/kit"
	"github.com/vectormcp/vector-mcp/pkg/tool"
)

type tools struct{ *kit.Kit }

// Tools lists the family.
func Tools(k *kit.Kit) []tool.Tool {
	t, past := tools{k}, newHistories(k)
	spec := kit.Spec
	submit := spec("vector_submit_transaction", "Submit a transaction", "Failed to submit transaction",
		"Send a signed transaction: txHash with the signer's witness (preferred), or signedTxCbor. Safe to repeat, then by txHash alone.")
	submit.Effect |= tool.Writes | tool.Irreversible | tool.Idempotent
	await := spec("vector_await_transaction", "Await a transaction", "Failed to await transaction",
		"Wait until a transaction is confirmed, or never can be. Then do as next says.")
	awaitPayment := spec("vector_await_payment", "Await a payment", "Failed to await payment",
		"Wait until someone pays address the given amount, assets and memo, and it is confirmed.")
	await.Waits, awaitPayment.Waits = true, true
	mint := kit.BuildSpec("vector_build_mint", "Build a mint or a burn", "Failed to build mint", "Build a mint or burn of the wallet's own token.")
	mint.Optional = true
	return []tool.Tool{
		tool.New(spec("vector_get_balance", "Get a balance", "Failed to get balance",
			"A wallet's confirmed AP3X and tokens, and its balance once pending transactions confirm."), t.balance),
		tool.New(spec("vector_get_utxos", "List UTxOs", "Failed to get UTxOs",
			"The spendable UTxOs of a wallet or script, with tokens and datums."), t.utxos),
		tool.New(spec("vector_get_transaction_history", "List transactions", "Failed to get transaction history",
			"A wallet's transactions, newest first, with counterparties, memos and tokens."), past.history),
		tool.New(spec("vector_get_transaction", "Get a transaction", "Failed to get transaction",
			"A transaction's status, fee, inputs, outputs and metadata."), t.transaction),
		tool.New(spec("vector_inspect_address", "Inspect an address", "Failed to inspect address",
			"Check an address before paying it: validity, kind, first seen, activity."), t.inspect),
		tool.New(spec("vector_get_network_status", "Get the network's status", "Failed to get network status",
			"Which network this is, its tip and sync, and each upstream's health."), t.networkStatus),
		tool.New(kit.BuildSpec("vector_build_send_apex", "Build a payment", "Failed to build AP3X transfer",
			"Build an AP3X payment from changeAddress, the signer's address. Give amount or sendAll."), t.sendCoin),
		tool.New(kit.BuildSpec("vector_build_send_tokens", "Build a token transfer", "Failed to build token transfer",
			"Build a transfer of a native token."), t.sendTokens),
		tool.New(kit.BuildSpec("vector_build_transaction", "Build a transaction", "Failed to build transaction",
			"Build any transaction: outputs, script inputs, mints. Datums and redeemers are as in vector_build_interact_contract."), t.compose),
		tool.New(mint, t.mint),
		tool.New(kit.BuildSpec("vector_build_consolidate", "Build a consolidation", "Failed to build consolidation",
			"Build a transaction that merges a wallet's small UTxOs."), t.consolidate),
		tool.New(spec("vector_dry_run", "Dry-run a transaction", "Dry run failed",
			"Check txCbor, or outputs with changeAddress, against all ledger rules but missing signatures. Sends nothing."), t.dryRun),
		tool.New(submit, t.submit),
		tool.New(await, t.await),
		tool.New(awaitPayment, past.awaitPayment),
	}
}
