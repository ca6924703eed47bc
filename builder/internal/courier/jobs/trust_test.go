package jobs_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/builder/internal/courier/jobs"
	"github.com/vectormcp/vector-mcp/builder/internal/devnet"
	"github.com/vectormcp/vector-mcp/builder/internal/testbed"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/records"
)

func TestASupplierThatLetAHireDownIsChosenLast(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		r, p := w.rogue(shouting), w.start(buyer)
		other := seller.Identity("other")
		other.Capabilities = []string{shouting}
		dearer := offer()
		dearer.Agent, dearer.Price, dearer.Endpoint = records.Canonical(cardano.Sum32(nil)), price+1, "https://other.invalid"
		_, err := w.Fund(testbed.RecordOutput(w.Network().Deployment.Identity.Registry.Hash, dearer.Agent.Name, records.Encode(other)))
		require.NoError(t, err)
		both := http.NewServeMux()
		both.Handle("/", *site.Load())
		both.Handle("other.invalid/", w.serve(dearer, shout(0)).supplier.Handler())
		site.Store(new(http.Handler(both)))

		r.response = agent
		assert.Equal(t, "invalid", p.hire(job("a"), jobs.Done).Receipt)
		assert.Equal(t, dearer.Agent, p.hire(job("b"), jobs.Done).Supplier)
	})
}

func TestAcceptingAStrangersCopyDoesNotEndTheHire(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		r, p := w.rogue(shouting), w.start(buyer)
		r.onPoll = answer(502, `{"status":"failed"}`)
		r.onSend = func(reply http.ResponseWriter, _ *http.Request) {
			assert.NoError(t, w.LagKoios(devnet.KoiosLag{Frozen: true}))
			r.claim()
			copied := w.escrows()[0].Output
			escrow, _ := records.Decode[records.Escrow](copied.Datum)
			copied.Datum = records.Encode(escrow.Submitted(records.At(time.Now()), agent))
			_, err := w.Fund(copied)
			assert.NoError(t, err)
			fmt.Fprint(reply, `{"job_id":"one"}`)
		}
		p.hire(job("a"), jobs.Failed)
		time.Sleep(10 * time.Minute)
		report := p.askAgain(jobs.Failed)
		assert.Equal(t, jobs.Reclaimed, report.State)
		assert.Empty(t, w.escrows())
		assert.Equal(t, funds-report.Spent+bond, w.balance(buyer), "the copy's bond is the stranger's loss")
	})
}
