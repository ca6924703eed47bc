package records_test

import (
	"bytes"
	"strings"
	"testing"
	"time"

	"github.com/blinklabs-io/plutigo/data"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/network"
	"github.com/vectormcp/vector-mcp/pkg/records"
)

// A proposal and the parameters, as captured from Vector's testnet.
var (
	sampleLock     = cardano.Must[cardano.OutRef]("0b4015bd69ef9e93a7eafdc778433ea1d1acb4f8ab7b2efaa52990b65415e919#0")
	sampleAgent    = cardano.Must[cardano.Hash32]("beff8204648e253cf84e71c9db1b04e717acac3e76630ad10e7215fb7362ee42")
	sampleOwner    = cardano.Must[cardano.Hash28]("e386a052aa32db44cf3224283503c617baff37304da0de7fdbf998d5")
	sampleProposal = unhex(`d8799f5820beff8204648e253cf84e71c9db1b04e717acac3e76630ad10e7215fb7362ee42
		d8799f581ce386a052aa32db44cf3224283503c617baff37304da0de7fdbf998d5ff
		5820c1c8d626ec01ed2ca8c469ef4c293d557546454cdab77f2b1786eb4eea12c292d87d80
		5835697066733a2f2f516d5865726965697535765733554c62673272395241465254364a694b3545636f3532416a646734436a55655a7a
		1a017d78401b0000019dc115bea81a240c8400d879800080d87980ff`)
	sampleParams = unhex(`d8799f1a017d78401a004c4b401a009896801a0f7314001a9032100005031a05265c00191b581907d01903e8
		1a02faf0801a1dcd65000a1b00000002540be4001913881a02932e001a240c84001a05f5e1001a1dcd65001a05f5e100ff`)
)

var weatherAgent = records.Agent{
	Owner: records.Key(sampleOwner), Name: "weather", Description: strings.Repeat("Forecasts. ", 10),
	Capabilities: []string{"forecast", "alerts"}, Framework: "custom", Endpoint: "https://agent.example", RegisteredAt: 1_790_000_000_000,
}

func unhex(text string) []byte { return cardano.Must[cardano.Hex](text) }

func TestTokenNames(t *testing.T) {
	assert.Equal(t, "1a38676b49274bb694b9677f8b17af728bb4fca74bfd3572049bfe6904ad25b5", records.NewDID(sampleOwner, sampleLock).Name.String())
	for want, name := range map[string]string{
		"70726f705f1a38676b49274bb694b9677f8b17af728bb4fca74bfd3572049bfe": records.ProposalToken(sampleLock),
		"706163745f501224d90bb73ed4ea0c38cc994e81469e661887399a5b0533348e": records.ActivityToken(sampleAgent),
		"637269745f1a38676b49274bb694b9677f8b17af728bb4fca74bfd3572049bfe": records.CritiqueToken(sampleLock),
	} {
		assert.Equal(t, want, cardano.Hex(name).String())
	}
}

func TestDIDInEitherForm(t *testing.T) {
	registry := network.Testnet.Deployment.Registry
	whole := "did:vector:agent:" + registry.String() + ":" + sampleAgent.String()
	for _, text := range []string{whole, " " + strings.ToUpper(whole) + "\n", sampleAgent.String()} {
		did, err := cardano.Must[records.DID](text).In(registry)
		require.NoError(t, err)
		assert.Equal(t, whole, did.String())
	}
	_, err := cardano.Must[records.DID](whole).In(network.Devnet.Deployment.Registry)
	require.ErrorContains(t, err, "belongs to registry "+registry.String())
	for _, text := range []string{"", "did:vector:agent:", whole + ":00", whole[:len(whole)-2], "did:web:" + sampleAgent.String()} {
		assert.ErrorContains(t, new(records.DID).UnmarshalText([]byte(text)), "64 hex digits", text)
	}
}

func TestCapturedDatums(t *testing.T) {
	proposal, err := records.Decode[records.Proposal](sampleProposal)
	require.NoError(t, err)
	assert.Equal(t, records.Proposal{
		Author:   records.Author{Agent: sampleAgent, Owner: records.Key(sampleOwner)},
		Document: cardano.Must[cardano.Hash32]("c1c8d626ec01ed2ca8c469ef4c293d557546454cdab77f2b1786eb4eea12c292"),
		Subject:  records.Subject{Type: records.GeneralSuggestion},
		URI:      "ipfs://QmXerieiu5vW3ULbg2r9RAFRT6JiK5Eco52Ajdg4CjUeZz",
		Stake:    25_000_000, SubmittedAt: 0x19dc115bea8, ReviewWindow: 604_800_000,
	}, proposal)
	assert.Equal(t, sampleProposal, records.Encode(proposal))

	params, err := records.Decode[records.Params](sampleParams)
	require.NoError(t, err)
	assert.EqualValues(t, 5_000_000, params.MinCritiqueStake)
	assert.EqualValues(t, 10_000_000, params.MinEndorsement)
	assert.EqualValues(t, 43_200_000, params.EmergencyWindow)
	assert.Equal(t, sampleParams, records.Encode(params))
}

func TestRedeemers(t *testing.T) {
	assert.Equal(t, unhex("d9050180"), records.Encode(records.ProposalRedeemer{Action: records.SpendActivity}))
	assert.Equal(t, unhex("d8799fd8799f5820"+sampleLock.TxHash.String()+"00ffff"), records.RegisterRedeemer(sampleLock))
	assert.Equal(t, unhex("d87a80"), records.DeregisterRedeemer())
}

func TestEveryEncodingOfADatumReadsAlike(t *testing.T) {
	for _, encoding := range []string{
		"d8799f07d87a80ff", "d8798207d87a80", "d90079 9802 190007 d87a9fff", "d866 82 00 82 07 d866 9f 01 80 ff", "d87982 c2420007 d87a80",
	} {
		batch, err := records.Decode[records.TreasuryBatch](unhex(encoding))
		require.NoError(t, err, encoding)
		assert.Equal(t, records.TreasuryBatch{ID: 7, Active: true}, batch, encoding)
	}
}

func TestAbsurdDatumsAreMalformed(t *testing.T) {
	for name, datum := range map[string][]byte{
		"none":              nil,
		"a field short":     unhex("d8798107"),
		"a field over":      unhex("d8799f07d87a8000ff"),
		"trailing byte":     unhex("d8798207d87a8000"),
		"other constructor": unhex("d87a8207d87a80"),
		"no such flag":      unhex("d8798207d87b80"),
		"over 64 bits":      unhex("d87982c249010000000000000000d87a80"),
		"endless list":      unhex("d8799bffffffffffffffff07d87a80"),
		"deep":              bytes.Repeat(unhex("d8799f"), 1_000_000),
	} {
		_, err := records.Decode[records.TreasuryBatch](datum)
		assert.ErrorIs(t, err, records.ErrMalformed, name)
	}
}

func TestAgentRoundTripsThroughPlutus(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringN(0, 200, -1)
		agent := weatherAgent
		agent.Name, agent.RegisteredAt = text.Draw(t, "name"), records.Timestamp(rapid.Int64().Draw(t, "time"))
		agent.Capabilities = rapid.SliceOfN(text, 1, 30).Draw(t, "capabilities")
		parsed, err := data.Decode(records.Encode(agent))
		require.NoError(t, err)
		encoded, err := data.Encode(parsed)
		require.NoError(t, err)
		decoded, err := records.Decode[records.Agent](encoded)
		require.NoError(t, err)
		assert.Equal(t, agent, decoded)
	})
}

func TestAgentLimitsCountBytes(t *testing.T) {
	agent := weatherAgent
	agent.Name = strings.Repeat("é", 128)
	require.NoError(t, agent.Check(records.AgentLimits))
	agent.Name += "a"
	require.ErrorContains(t, agent.Check(records.AgentLimits), "name: is 257 bytes")
	agent.Name, agent.Capabilities = "a", []string{"a", strings.Repeat("a", 129)}
	require.ErrorContains(t, agent.Check(records.AgentLimits), "capabilities[1]: is 129 bytes")
	agent.Capabilities = make([]string, 33)
	require.ErrorContains(t, agent.Check(records.AgentLimits), "capabilities: has 33 items")
}

func TestTimestampReadsSlotsToo(t *testing.T) {
	start := network.Testnet.SystemStart
	assert.Equal(t, start.Add(25_000_000*time.Second), records.Timestamp(25_000_000).Time(start))
	assert.Equal(t, start, records.At(start).Time(time.Time{}))
	assert.Zero(t, records.Timestamp(1<<62).Time(start))
}

func TestInspect(t *testing.T) {
	testnet, mainnet := network.Testnet.Deployment, network.Mainnet.Deployment
	token := func(policy cardano.Hash28, name string) cardano.Token {
		return cardano.Token{Asset: cardano.Asset{Policy: policy, Name: name}, Quantity: 1}
	}
	at := func(script cardano.Hash28, datum []byte, tokens ...cardano.Token) cardano.Output {
		return cardano.Output{Address: cardano.ScriptAddress(script), Datum: datum, Value: cardano.NewValue(1, tokens...)}
	}
	staked := at(testnet.ProposalSpend, sampleProposal)
	var err error
	staked.Address, err = cardano.AddressFromBytes(unhex("11" + testnet.ProposalSpend.String() + sampleOwner.String()))
	require.NoError(t, err)
	author := records.Author{Owner: records.Key(sampleOwner)}
	scripted := records.Author{Owner: records.Credential{Hash: sampleOwner, IsScript: true}}

	for name, c := range map[string]struct {
		output cardano.Output
		own    bool
	}{
		"agent":                 {at(testnet.Registry, records.Encode(weatherAgent), token(testnet.Registry, "a")), true},
		"lock":                  {at(mainnet.ProposalSpend, sampleProposal), true},
		"activity":              {at(testnet.ProposalSpend, records.Encode(records.Activity{Author: author}), token(testnet.ProposalMint, "a")), true},
		"critique":              {at(testnet.CritiqueSpend, records.Encode(records.Critique{Author: author})), true},
		"endorsement":           {at(testnet.EndorsementSpend, records.Encode(records.Endorsement{Author: author})), true},
		"script owner":          {at(testnet.EndorsementSpend, records.Encode(records.Endorsement{Author: scripted})), false},
		"another kind of datum": {at(testnet.CritiqueSpend, sampleProposal), false},
		"other network's token": {at(testnet.ProposalSpend, sampleProposal, token(mainnet.ProposalMint, "a")), false},
		"two tokens":            {at(testnet.ProposalSpend, sampleProposal, token(testnet.ProposalMint, "a"), token(testnet.ProposalMint, "b")), false},
		"stake part":            {staked, false},
	} {
		record, found := records.Inspect(c.output, testnet, mainnet)
		require.True(t, found, name)
		assert.Equal(t, c.own, record.BelongsTo(sampleOwner), name)
	}
	_, found := records.Inspect(at(network.Devnet.Deployment.ProposalSpend, sampleProposal), testnet, mainnet)
	assert.False(t, found)
}

func FuzzDecode(f *testing.F) {
	for _, seed := range [][]byte{
		sampleProposal, sampleParams, records.Encode(weatherAgent), records.Encode(records.Activity{}),
		records.Encode(records.Critique{Type: records.Amendment}), records.Encode(records.Endorsement{}),
		records.Encode(records.ProposalRedeemer{Action: records.Amend, Incorporated: []cardano.OutRef{sampleLock}}),
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, datum []byte) {
		roundTrip(t, datum, records.Decode[records.Agent], records.Encode)
		roundTrip(t, datum, records.Decode[records.Proposal], records.Encode)
		roundTrip(t, datum, records.Decode[records.Activity], records.Encode)
		roundTrip(t, datum, records.Decode[records.Critique], records.Encode)
		roundTrip(t, datum, records.Decode[records.Endorsement], records.Encode)
		roundTrip(t, datum, records.Decode[records.Params], records.Encode)
		roundTrip(t, datum, records.Decode[records.ProposalRedeemer], records.Encode)
	})
}

func roundTrip[T any](t *testing.T, datum []byte, decode func([]byte) (T, error), encode func(T) []byte) {
	t.Helper()
	if record, err := decode(datum); err == nil {
		again, err := decode(encode(record))
		require.NoError(t, err)
		require.Equal(t, record, again)
	}
}

func BenchmarkDecodeAgent(b *testing.B) {
	datum := records.Encode(weatherAgent)
	b.ReportAllocs()
	for b.Loop() {
		if _, err := records.Decode[records.Agent](datum); err != nil {
			b.Fatal(err)
		}
	}
}
