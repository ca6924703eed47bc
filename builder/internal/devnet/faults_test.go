package devnet_test

import (
	"net/http"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/builder/internal/chain"
	"github.com/vectormcp/vector-mcp/builder/internal/devnet"
	"github.com/vectormcp/vector-mcp/builder/internal/testbed"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
)

type depths = map[cardano.Hash32]uint64

func confirmations(t *testing.T, c *testbed.Chain, hashes ...cardano.Hash32) depths {
	t.Helper()
	found, err := c.Client.Confirmations(t.Context(), hashes...)
	require.NoError(t, err)
	return found
}

func TestRollBack(t *testing.T) {
	for _, drop := range []bool{false, true} {
		c := testbed.StartPaused(t)
		funds := c.Give(alice.Address, 10*ap3x)
		parent, change := move(funds, alice.Address)
		child, paid := move(change, bob.Address)
		submit(t, c, parent)
		c.Forge()
		submit(t, c, child)
		undone, err := c.Client.Tip(t.Context())
		require.NoError(t, err)

		require.NoError(t, c.RollBack(devnet.Rollback{Blocks: 1, Drop: drop}))
		assert.Equal(t, []cardano.UTxO{funds}, c.UTxOsAt(alice.Address))
		assert.Empty(t, confirmations(t, c, parent.hash()))
		c.Forge()
		replacing, err := c.Client.Tip(t.Context())
		require.NoError(t, err)
		for point, want := range map[chain.Point]bool{undone: false, replacing: true, {}: true} {
			tip, onChain, err := c.Client.Locate(t.Context(), point)
			require.NoError(t, err)
			assert.Equal(t, chain.Block{Point: replacing, Height: 3}, tip)
			assert.Equal(t, want, onChain)
		}
		if drop {
			assert.Empty(t, c.UTxOsAt(bob.Address), "the child goes with its parent")
		} else {
			assert.Equal(t, []cardano.UTxO{paid}, c.UTxOsAt(bob.Address))
			assert.Equal(t, depths{parent.hash(): 0, child.hash(): 0}, confirmations(t, c, parent.hash(), child.hash()))
		}
		assert.Contains(t, post(t, c.URL+"/devnet/rollback", `{"blocks":3}`).body, "the first block stays")
	}
}

func TestKoiosTrailsAndFreezes(t *testing.T) {
	c := testbed.Start(t)
	assert.JSONEq(t, `{"height":1,"koiosHeight":1}`, post(t, c.URL+"/devnet/koios", `{"blocks":2}`).body)
	held := c.Give(alice.Address, 5*ap3x, cardano.Token{Asset: gold, Quantity: 1})
	hash := held.Ref.TxHash
	holders := func() []cardano.UTxO {
		utxos, err := c.Client.AssetUTxOs(t.Context(), gold)
		require.NoError(t, err)
		return utxos
	}
	c.Forge()
	assert.Empty(t, confirmations(t, c, hash))
	assert.Empty(t, holders())
	c.Forge()
	assert.Equal(t, depths{hash: 0}, confirmations(t, c, hash))
	height, err := c.Client.Height(t.Context())
	require.NoError(t, err)
	tip, err := c.Client.IndexTip(t.Context())
	require.NoError(t, err)
	assert.Equal(t, []uint64{4, 2}, []uint64{height, tip.Height})

	require.NoError(t, c.LagKoios(devnet.KoiosLag{Frozen: true}))
	require.NoError(t, c.RollBack(devnet.Rollback{Blocks: 3, Drop: true}))
	c.Forge()
	assert.Equal(t, []cardano.UTxO{held}, holders(), "it keeps a block that was undone")
	require.NoError(t, c.LagKoios(devnet.KoiosLag{}))
	assert.Empty(t, confirmations(t, c, hash))
	assert.Empty(t, holders())
}

func TestAForkIsIndependent(t *testing.T) {
	c := testbed.Start(t)
	funds := c.Give(alice.Address, 10*ap3x)
	fork := c.Fork()
	here, paid := move(funds, bob.Address)
	there, kept := move(funds, alice.Address)
	submit(t, c, here)
	_, err := fork.Submit(there.signed(t))
	require.NoError(t, err)
	assert.Equal(t, []cardano.UTxO{paid}, append(c.UTxOsAt(alice.Address), c.UTxOsAt(bob.Address)...))
	assert.Equal(t, []cardano.UTxO{kept}, append(fork.UTxOsAt(alice.Address), fork.UTxOsAt(bob.Address)...))
}

func TestServicesMisbehave(t *testing.T) {
	for mode, accepted := range map[devnet.Fault]int{devnet.RateLimit: 0, devnet.Stall: 0, devnet.LoseReply: 1} {
		synctest.Test(t, func(t *testing.T) {
			d := onFakeClock(t, devnet.Config{})
			config := testbed.Upstreams("http://devnet")
			config.Transport = testbed.InProcess{Handler: d}
			client := chain.New(config)
			funds, err := d.Fund(coinAt(alice.Address, 10*ap3x))
			require.NoError(t, err)
			payment, _ := move(funds[0], bob.Address)

			require.NoError(t, d.Disrupt(devnet.Disruption{Service: devnet.SubmitAPI, Fault: mode, Requests: 2}))
			for range 2 {
				assert.Equal(t, chain.OutcomeUnknown, fault.CodeOf(client.Submit(t.Context(), payment.signed(t))), mode)
			}
			paid, err := client.UTxOsAt(t.Context(), bob.Address)
			require.NoError(t, err, "the other services work")
			assert.Len(t, paid, accepted, mode)
			assert.NotEqual(t, chain.OutcomeUnknown, fault.CodeOf(client.Submit(t.Context(), payment.signed(t))), mode)
		})
	}
}

func TestARateLimitLastsUntilCleared(t *testing.T) {
	c := testbed.Start(t)
	post(t, c.URL+"/devnet/fault", `{"service":"koios","fault":"429"}`)
	for range 3 {
		reply := post(t, c.URL+"/api/v1/tip", "{}")
		assert.Equal(t, http.StatusTooManyRequests, reply.status)
		assert.Contains(t, reply.body, "<html>")
		assert.Empty(t, reply.header.Get("Retry-After"))
	}
	post(t, c.URL+"/devnet/fault", `{"service":"koios","fault":"none"}`)
	assert.Equal(t, http.StatusOK, post(t, c.URL+"/api/v1/tip", "{}").status)
}
