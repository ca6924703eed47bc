package e2e

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/vectormcp/vector-mcp/e2e/harness"
)

// listedTools gives a server's tools as it sends them, with their fields in order.
func listedTools(t *testing.T, client *harness.Client) []gjson.Result {
	reply, err := client.MCP.GetTransport().SendRequest(t.Context(), transport.JSONRPCRequest{
		JSONRPC: mcp.JSONRPC_VERSION, ID: mcp.NewRequestId("raw"), Method: string(mcp.MethodToolsList),
		Params: json.RawMessage(`{"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}}`),
	})
	require.NoError(t, err)
	require.Nil(t, reply.Error)
	return gjson.GetBytes(reply.Result, "tools").Array()
}

func stdioBuilder(t *testing.T, env ...string) *harness.Client {
	return harness.ConnectStdio(t, harness.Command(t.TempDir(), append([]string{"VECTOR_NETWORK=devnet", "VECTOR_TOOLSETS=all"}, env...), harness.Binary(t, "vector-builder"), "--stdio"))
}

func toolNames(tools []gjson.Result) (names []string) {
	for _, tool := range tools {
		names = append(names, tool.Get("name").Str)
	}
	return names
}

// toolsetNames reads them from the builder's refusal of an unknown one.
func toolsetNames(t *testing.T) []string {
	env := []string{"VECTOR_NETWORK=devnet", "VECTOR_TOOLSETS=unknown"}
	refusal, err := harness.Command(t.TempDir(), env, harness.Binary(t, "vector-builder"), "--stdio").CombinedOutput()
	require.Error(t, err)
	_, names, found := strings.Cut(strings.TrimSpace(string(refusal)), "one of default, all, ")
	require.True(t, found, string(refusal))
	return strings.Split(names, ", ")
}

func TestToolInventory(t *testing.T) {
	t.Parallel()
	signer := harness.StartSigner(t)
	var writers []string
	for _, tool := range append(listedTools(t, signer.Client), listedTools(t, signer.Courier(nil).Client)...) {
		name := tool.Get("name").Str
		assert.LessOrEqual(t, len("mcp__vector__"+name), 64, "some clients allow no longer a name than this: %s", name)
		assert.NotEmpty(t, tool.Get("description").Str, name)
		assert.JSONEq(t, `["object","object"]`, tool.Get("[inputSchema.type,outputSchema.type]").Raw, name)
		assert.Len(t, tool.Get("annotations.[readOnlyHint,destructiveHint,idempotentHint,openWorldHint]").Array(), 4, name)
		if !tool.Get("annotations.readOnlyHint").Bool() {
			writers = append(writers, strings.TrimPrefix(name, "vector_"))
		}
	}
	assert.ElementsMatch(t, strings.Fields(`
		signer_sign signer_sign_message signer_sign_attestation signer_sign_receipt signer_pause
		pay execute hire submit_transaction marketplace_send_job
		devnet_fund devnet_advance devnet_rollback devnet_lag devnet_fault`), writers)
}

// firstReleaseTools are the builder's tools in 0.1.0, without their prefix.
const firstReleaseTools = `
	await_transaction build_consolidate build_deploy_contract build_deregister_agent build_interact_contract
	build_message_agent build_register_agent build_self_improvement_amend build_self_improvement_critique
	build_self_improvement_critique_spend build_self_improvement_endorse build_self_improvement_proposal_lock
	build_self_improvement_proposal_spend build_self_improvement_withdraw build_send_apex build_send_tokens
	build_transaction build_transfer_agent build_update_agent devnet_advance devnet_fund discover_agents dry_run
	get_agent_messages get_agent_profile get_balance get_network_status get_transaction get_transaction_history
	get_utxos inspect_address self_improvement_analyze_metrics self_improvement_browse submit_transaction`

func TestTheDefaultToolset(t *testing.T) {
	t.Parallel()
	const unset = "VECTOR_TOOLSETS="
	builders := map[string]*harness.Client{
		"alone":         stdioBuilder(t, unset),
		"with a signer": harness.StartSigner(t).Courier([]string{unset}).Client,
	}
	for form, builder := range builders {
		tools, size := listedTools(t, builder), 0
		for _, tool := range tools {
			toolSize := len(tool.Get("name").Str + tool.Get("description").Str + tool.Get("inputSchema").Raw)
			t.Logf("%s: %5d %s", form, toolSize, tool.Get("name"))
			size += toolSize
		}
		assert.LessOrEqual(t, size, 22_000, "%s: a model reads this in every conversation", form)
		for name := range strings.FieldsSeq(firstReleaseTools) {
			assert.Contains(t, toolNames(tools), "vector_"+name, form)
		}
	}

	offered := toolNames(listedTools(t, builders["alone"]))
	isMissing := func(name string) bool { return !slices.Contains(offered, name) }
	for _, set := range toolsetNames(t) {
		hasMore := slices.ContainsFunc(toolNames(listedTools(t, stdioBuilder(t, unset+set))), isMissing)
		for form, builder := range builders {
			_, others, _ := strings.Cut(builder.Instructions, "More toolsets exist:")
			assert.Equal(t, hasMore, strings.Contains(others, " "+set+" ("), "%s: %s, in %q", form, set, others)
			assert.Contains(t, others, "VECTOR_TOOLSETS=default,NAME", form)
		}
	}
}
