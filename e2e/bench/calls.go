package main

import (
	"slices"
	"strings"

	"github.com/vectormcp/vector-mcp/e2e/harness"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/records"
)

const (
	payTool        = "vector_build_send_apex"
	registerTool   = "vector_build_register_agent"
	signTool       = "vector_signer_sign"
	decodeTool     = "vector_signer_decode_transaction"
	pauseTool      = "vector_signer_pause"
	submitTool     = "vector_submit_transaction"
	courierPayTool = "vector_pay"
	executeTool    = "vector_execute"
	moduleBuild    = "vector_build_self_improvement_"

	// What the text of a success holds.
	built     = "**Unsigned TX CBOR:**"
	signed    = "# Signed"
	submitted = "# Transaction Submitted"
	confirmed = "Status: confirmed"

	unit     = "d87980"
	greeting = "Hello."
)

var document = cardano.Sum32([]byte("a document"))

// call is one use of a builder's tool, and what its text must hold.
type call struct {
	tool, variant string
	args          harness.Args
	want          string
}

// calls uses each tool that leaves the chain as it is.
func (w *world) calls() []call {
	address, agent := harness.Args{"address": w.owner.Address}, harness.Args{"agent_id": w.idler}
	script := harness.Args{"scriptCbor": cardano.Hex(w.riddle.Bytes), "scriptType": "PlutusV3"}
	outputs := harness.Args{"outputs": []harness.Args{{"address": shop, "lovelace": 3_000_000}, {"address": addressOf("tip"), "lovelace": 2_000_000}}}
	return []call{
		{"vector_get_network_status", "", harness.Args{}, "devnet"},
		{"vector_inspect_address", "", address, w.owner.Address},
		{"vector_get_balance", "", address, "AP3X Balance"},
		{"vector_get_utxos", "", address, "Total"},
		{"vector_get_transaction_history", "", address, "Block"},
		{"vector_get_transaction", "", harness.Args{"txHash": w.proposal}, "Fee"},
		{"vector_await_transaction", "", harness.Args{"txHash": w.message}, "# Transaction Confirmed"},
		{"vector_await_payment", "", harness.Args{"address": w.owner.Address, "since": "2025-01-01T00:00:00Z"}, "Payment Received"},
		{"vector_dry_run", "", w.own(outputs), "Valid: Yes"},
		{payTool, "", payment(w.owner.Address), built},
		{"vector_build_send_tokens", "", w.own(harness.Args{"recipientAddress": shop, "policyId": tokenPolicy, "assetName": "token1", "amount": "5"}), built},
		{"vector_build_transaction", "", w.own(outputs), built},
		{"vector_build_transaction", "of 200 outputs", w.own(harness.Args{"outputs": slices.Repeat([]harness.Args{{"address": shop, "lovelace": 2_000_000}}, 200)}), built},
		{"vector_build_consolidate", "", w.own(), built},
		{"vector_build_mint", "", w.own(harness.Args{"assetName": "Gold", "quantity": 1000}), built},
		{"vector_make_shared_wallet", "", harness.Args{"keys": []cardano.Hash28{{1}, {2}, {3}}, "required": 2}, "addr1"},
		{"vector_verify_message", "", harness.Args{"signature": w.signature.Get("signature").Str, "key": w.signature.Get("key").Str}, greeting},
		{"vector_build_document_publish", "", w.own(essay()), built},
		{"vector_get_document", "", harness.Args{"uri": w.published}, greeting},
		{"vector_read_blueprint", "", harness.Args{"blueprint": harness.CounterBlueprint(w.t)}, "counter"},
		{"vector_build_deploy_contract", "", w.own(script), built},
		{"vector_build_interact_contract", "lock", w.own(script, harness.Args{"action": "lock"}), built},
		{"vector_build_interact_contract", "spend", w.own(script, harness.Args{"action": "spend", "utxoRef": outRef(w.locked.TxHash.String())}), built},
		{"vector_discover_agents", "", harness.Args{"capability": "weather"}, "### 1."},
		{"vector_get_agent_profile", "", agent, "Pays invoices."},
		{"vector_get_agent_messages", "", agent, "inquiry"},
		{registerTool, "", w.own(profile()), built},
		{"vector_build_update_agent", "", w.own(agent, harness.Args{"description": "Pays on time."}), built},
		{"vector_build_transfer_agent", "", w.own(agent, harness.Args{"new_owner_address": shop}), built},
		{"vector_build_deregister_agent", "", w.own(agent), built},
		{"vector_build_message_agent", "", w.own(w.inquiry()), built},
		{"vector_self_improvement_browse", "", harness.Args{"entity": "proposals"}, "## 1."},
		{"vector_self_improvement_analyze_metrics", "", harness.Args{}, "Total on-chain"},
		{moduleBuild + "proposal_lock", "", w.own(suggestion(w.idler)), built},
		{moduleBuild + "proposal_spend", "", w.own(harness.Args{"agentDid": w.newcomer.Name, "lockTxHash": w.proposalLock}), built},
		{moduleBuild + "amend", "", w.own(harness.Args{"proposalTxHash": w.proposal, "proposalHash": cardano.Sum32(nil), "storageUri": "ipfs://better"}), built},
		{moduleBuild + "critique", "", w.own(w.critique()), built},
		{moduleBuild + "critique_spend", "", w.own(harness.Args{"agentDid": w.newcomer.Name, "lockTxHash": w.critiqueLock}), built},
		{moduleBuild + "endorse", "", w.own(harness.Args{"agentDid": w.newcomer.Name, "proposalTxHash": w.proposal, "stakeApex": 10}), built},
		{moduleBuild + "withdraw", "", w.own(harness.Args{"utxoRef": outRef(w.proposal)}), built},
	}
}

func payment(from string) harness.Args {
	return harness.Args{"changeAddress": from, "recipientAddress": shop, "amount": 5}
}

func profile() harness.Args {
	return harness.Args{"name": "Clerk", "description": "Pays invoices.", "capabilities": []string{"payments"}, "framework": "custom", "endpoint": ""}
}

func essay() harness.Args {
	return harness.Args{"type": "proposal", "text": strings.Repeat(greeting, 2000)}
}

func suggestion(by records.DID) harness.Args {
	return harness.Args{"agentDid": by.Name, "proposalType": "GeneralSuggestion", "stakeApex": 25, "proposalHash": document, "storageUri": "ipfs://proposal"}
}

func (w *world) critique() harness.Args {
	return harness.Args{
		"agentDid": w.newcomer.Name, "proposalTxHash": w.proposal, "critiqueType": "Opposing", "stakeApex": 10,
		"critiqueHash": document, "storageUri": "ipfs://critique",
	}
}

func (w *world) inquiry() harness.Args {
	return harness.Args{"agent_id": w.idler, "message_type": "inquiry", "payload": "Is the invoice paid?"}
}

func outRef(txHash string) harness.Args { return harness.Args{"txHash": txHash, "outputIndex": 0} }
