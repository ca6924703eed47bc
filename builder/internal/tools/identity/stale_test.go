package identity_test

import (
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/vectormcp/vector-mcp/builder/internal/chain"
	"github.com/vectormcp/vector-mcp/builder/internal/journal"
	"github.com/vectormcp/vector-mcp/builder/internal/testbed"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/kit"
	"github.com/vectormcp/vector-mcp/builder/internal/view"
)

func TestAStaleNodeNeverHidesARevocation(t *testing.T) {
	w := start(t)
	agent := w.register("Signer", ada, nil)
	stuck := httptest.NewServer(w.Fork())
	defer stuck.Close()
	other := *w.Chain
	other.Client = chain.New(chain.Config{Ogmios: []string{stuck.URL, w.URL}, Koios: []string{w.URL}})
	defer other.Client.Close()
	other.Kit = kit.New(view.Config{Chain: other.Client.Services(), Journal: journal.NewMemory()})
	reader := &world{Chain: &other, Caller: testbed.Caller{T: t, Payer: ada.Address}}
	reader.restart()
	signature := agent.With(args{"message": "hello", "signature_hex": ada.SignBytes([]byte("hello")), "key": ada.KeyHash})
	assert.Equal(t, "true", reader.OK("verify_signature_at", signature).At("valid"))

	w.run("identity_revoke", agent.With(args{"reason": "unspecified"}))
	w.Wait(3 * time.Hour)
	time.Sleep(2 * time.Second) // until the last comparison of the nodes is out of date
	for i := range 3 {
		got := reader.OK("verify_signature_at", signature)
		assert.Equal(t, "false", got.At("valid"), "call %d", i)
	}
}
