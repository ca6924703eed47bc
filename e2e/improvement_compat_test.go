package e2e

import (
	"encoding/json/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/e2e/harness"
	"github.com/vectormcp/vector-mcp/pkg/sharedtest"
)

// argumentSchema is what the reference's input schemas and ours have in common.
type argumentSchema struct {
	Type       string                    `json:"type"`
	Enum       []string                  `json:"enum"`
	Minimum    *float64                  `json:"minimum"`
	Maximum    *float64                  `json:"maximum"`
	Items      *argumentSchema           `json:"items"`
	Properties map[string]argumentSchema `json:"properties"`
	Required   []string                  `json:"required"`
}

func TestEveryToolOfTheReferenceTakesItsArguments(t *testing.T) {
	t.Parallel()
	file := sharedtest.Read(t, "data/tools.json")
	var reference map[string]argumentSchema
	require.NoError(t, json.Unmarshal(file, &reference))
	require.Len(t, reference, 28)

	builder, signer := harness.StartBuilder(t), harness.StartSigner(t)
	servers, ours := map[string]*harness.Client{}, map[string]argumentSchema{}
	for _, server := range []*harness.Client{builder.Client, signer.Client} {
		for _, listed := range server.Tools() {
			encoded, err := listed.InputSchema.MarshalJSON()
			require.NoError(t, err)
			var schema argumentSchema
			require.NoError(t, json.Unmarshal(encoded, &schema))
			servers[listed.Name], ours[listed.Name] = server, schema
		}
	}
	builder.Fund(signer.Address, "500")
	payment := builder.OK("vector_build_send_apex", harness.Args{"changeAddress": signer.Address, "recipientAddress": signer.Address, "amount": 2})
	values := referenceValues(signer.Address, payment.Get("txCbor").String())
	values["signedTxCbor"] = signer.OK("vector_signer_sign", harness.Args{"txCbor": values["txCbor"]}).Get("signedTxCbor").String()
	values["txHash"] = payment.Get("txHash").String()

	for name, schema := range reference {
		t.Run(name, func(t *testing.T) {
			require.Contains(t, ours, name)
			assertAdmits(t, name, ours[name], schema)
			// A call may fail for want of an agent or a stake, but not for its arguments.
			result := servers[name].For(t).Call(name, exampleOf(t, schema, values))
			assert.NotContains(t, []string{"invalid_argument", "internal"}, result.Code(), result.Text)
		})
	}
}

func assertAdmits(t *testing.T, path string, ours, theirs argumentSchema) {
	t.Helper()
	// The reference declares indexes and counts as numbers.
	assert.Equal(t, theirs.Type, strings.Replace(ours.Type, "integer", "number", 1), path)
	assert.Subset(t, theirs.Required, ours.Required, path)
	if ours.Enum != nil {
		assert.Subset(t, ours.Enum, theirs.Enum, path)
	}
	if ours.Minimum != nil && theirs.Minimum != nil {
		assert.LessOrEqual(t, *ours.Minimum, *theirs.Minimum, path)
	}
	if ours.Maximum != nil && theirs.Maximum != nil {
		assert.GreaterOrEqual(t, *ours.Maximum, *theirs.Maximum, path)
	}
	if theirs.Items != nil && assert.NotNil(t, ours.Items, path) {
		assertAdmits(t, path+"[]", *ours.Items, *theirs.Items)
	}
	for name, property := range theirs.Properties {
		if assert.Contains(t, ours.Properties, name, path) {
			assertAdmits(t, path+"."+name, ours.Properties[name], property)
		}
	}
}

// exampleOf gives every argument that the schema names.
func exampleOf(t *testing.T, schema argumentSchema, values harness.Args) harness.Args {
	t.Helper()
	args := harness.Args{}
	for name, property := range schema.Properties {
		switch {
		case values[name] != nil:
			args[name] = values[name]
		case property.Enum != nil:
			args[name] = property.Enum[0]
		case property.Properties != nil:
			args[name] = exampleOf(t, property, values)
		case property.Items != nil:
			args[name] = []harness.Args{exampleOf(t, *property.Items, values)}
		default:
			t.Fatalf("no example of %s", name)
		}
	}
	return args
}

func referenceValues(address, txCbor string) harness.Args {
	hash, policy := documentHash("example"), documentHash("policy")[:56]
	values := harness.Args{
		"txCbor": txCbor, "policyId": policy, "assetName": "token", "assets": harness.Args{policy + "01": "1"},
		"scriptCbor": "46010000224981", "scriptType": "PlutusV2", "capabilities": []string{"weather"},
		"agent_id": hash, "endpoint": "https://agent.example", "storageUri": "ipfs://example",
		"utxoRef": harness.Args{"txHash": hash, "outputIndex": 0},
		"state":   "Open", "proposalType": "ParameterChange", "paramName": "JURY_SIZE", "stakeApex": 25,
	}
	fill := func(value any, names string) {
		for name := range strings.FieldsSeq(names) {
			values[name] = value
		}
	}
	fill(address, "address changeAddress recipientAddress new_owner_address")
	fill(hash, "agentDid proposerDid proposalTxHash lockTxHash proposalHash critiqueHash upgradeHash")
	fill("text", "name description framework capability payload recipientDescription")
	fill(`{"msg":"text"}`, "metadata proposalDocument critiqueDocument")
	fill("d87980", "initialDatum datum redeemer")
	fill(3_000_000, "lovelace lovelaceAmount")
	fill(2, "amount adaAmount limit currentValue proposedValue gameId")
	fill(1, "timeoutSeconds")
	fill(0, "offset lockOutputIndex proposalOutputIndex")
	return values
}
