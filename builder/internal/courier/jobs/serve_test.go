package jobs_test

import (
	"context"
	"encoding/json/v2"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/builder/internal/courier/jobs"
	"github.com/vectormcp/vector-mcp/builder/internal/devnet"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/supplier"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/receipt"
	"github.com/vectormcp/vector-mcp/pkg/records"
)

// said is what a supplier answered.
type said struct {
	code    int
	JobID   string            `json:"job_id"`
	Status  string            `json:"status"`
	Reason  fault.Code        `json:"reason"`
	Message string            `json:"message"`
	Choices []supplier.Choice `json:"choices"`
}

func (w *world) ask(method, route, body string) said {
	reply := httptest.NewRecorder()
	(*site.Load()).ServeHTTP(reply, httptest.NewRequest(method, route, strings.NewReader(body)))
	answer := said{code: reply.Code}
	require.NoError(w.t, json.Unmarshal(reply.Body.Bytes(), &answer))
	return answer
}

func (w *world) send(escrow cardano.OutRef, payload string) said {
	return w.ask(http.MethodPost, "/v1/job", fmt.Sprintf(`{"escrow_ref":%q,"payload":%q}`, escrow, payload))
}

func (w *world) poll(id string) said { return w.ask(http.MethodGet, "/v1/job/"+id, "") }

// post is a buyer who never comes back to accept or reclaim.
func (w *world) post(to *process, payload string) cardano.OutRef {
	return w.start(buyer).do("post_escrow", args{"advert_ref": to.supplier.Advert().String(), "prompt_hash": receipt.Sum([]byte(payload)).String()})
}

func TestADishonestBuyerGetsNoWork(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		s := w.serve(offer(), func(context.Context, cardano.OutRef, string) (string, error) {
			t.Error("the work was begun")
			return "", nil
		})
		before, honest := w.balance(seller), w.post(s, "hello")
		template := w.escrows()[0].Output
		forge := func(edit func(*records.Escrow, *cardano.Output)) said {
			output := template
			escrow, err := records.Decode[records.Escrow](output.Datum)
			require.NoError(t, err)
			edit(&escrow, &output)
			output.Datum = records.Encode(escrow)
			forged, err := w.Fund(output)
			require.NoError(t, err)
			return w.send(forged[0].Ref, "hello")
		}
		post := func(body string) said { return w.ask(http.MethodPost, "/v1/job", body) }
		for _, c := range []struct {
			said
			want string
		}{
			{post(`{"payload":"hello"}`), "400 escrow_ref_required"},
			{post(`{"escrow_ref":"1","payload":"hello"}`), "400 escrow_ref_malformed"},
			{post(`[`), "400 payload_required"},
			{w.send(honest, ""), "400 payload_required"},
			{w.send(honest, strings.Repeat("a", supplier.MaxBody)), "413 payload_required"},
			{w.send(honest, "a dearer job"), "409 prompt_mismatch"},
			{w.send(cardano.OutRef{TxHash: agent}, "hello"), "404 escrow_not_found"},
			{forge(func(e *records.Escrow, _ *cardano.Output) { e.Payment-- }), "409 underpaid"},
			{forge(func(_ *records.Escrow, o *cardano.Output) { o.Value.Coin-- }), "409 underpaid"},
			{forge(func(e *records.Escrow, _ *cardano.Output) { e.BuyerBond = 0 }), "409 bond_mismatch"},
			{forge(func(e *records.Escrow, _ *cardano.Output) { e.Advert.Index++ }), "409 wrong_advert"},
			{forge(func(e *records.Escrow, _ *cardano.Output) { e.DeliverBy = records.At(time.Now().Add(4 * time.Minute)) }), "408 past_deliver_by"},
			{w.poll("a.b"), "400 invalid_job_id"},
			{w.poll("unknown"), "404 job_not_found"},
		} {
			assert.Equal(t, c.want, fmt.Sprint(c.code, " ", c.Reason), c.Message)
		}
		time.Sleep(time.Minute)
		assert.Equal(t, before, w.balance(seller))
		assert.Empty(t, s.rows())
	})
}

func TestASilentBuyersEscrowIsReleasedAcrossRestarts(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		var runs atomic.Int32
		work := func(ctx context.Context, escrow cardano.OutRef, payload string) (string, error) {
			runs.Add(1)
			return shout(time.Minute)(ctx, escrow, payload)
		}
		s := w.serve(offer(), work)
		before, first, second := w.balance(seller), w.post(s, "hello"), w.post(s, "next")
		id := w.send(first, "hello").JobID
		assert.Regexp(t, `^[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}$`, id)
		assert.Equal(t, supplier.Busy, w.send(second, "next").Reason)
		assert.Equal(t, "working", w.ask(http.MethodGet, "/status", "").Status)
		time.Sleep(10 * time.Second)
		assert.Equal(t, http.StatusAccepted, w.poll(id).code)

		s.kill()
		s = w.serve(offer(), work)
		assert.Equal(t, id, w.send(first, "hello").JobID, "a buyer who lost the id gets it again")
		assert.Equal(t, supplier.PromptMismatch, w.send(first, "a guess").Reason)
		time.Sleep(2 * time.Minute)
		s.kill()
		s = w.serve(offer(), work)
		assert.Equal(t, supplier.Choices("HELLO"), w.poll(id).Choices)
		assert.Equal(t, "free", w.ask(http.MethodGet, "/status", "").Status)
		assert.EqualValues(t, 2, runs.Load(), "work that was cut short is done again, and finished work is not")

		time.Sleep(13 * time.Minute)
		row := s.rows()[0]
		assert.Equal(t, jobs.Row{Began: row.Began, Status: "delivered", Escrow: first, State: jobs.Released, Paid: price + bond, Fees: row.Fees}, row)
		assert.Equal(t, before+row.Paid-row.Fees, w.balance(seller))
		assert.Len(t, w.adverts(), 1)
	})
}

func TestABuyerWhoReturnsTooLateIsToldOfTheLostBond(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.serve(offer(), shout(time.Minute))
		p := w.start(buyer)
		p.hire(job("a"), jobs.Pending)
		p.kill()
		time.Sleep(15 * time.Minute)
		report := w.start(buyer).askAgain(jobs.Done)
		assert.Equal(t, []string{"JOB A", "valid"}, []string{report.Result, report.Receipt})
		w.assertSettled(report, jobs.Released)
	})
}

func TestWorkEndsInTimeToSubmit(t *testing.T) {
	for name, c := range map[string]struct {
		down   time.Duration
		reason string
	}{
		"by its own limit":        {0, "within 3m0s"},
		"by the escrow's":         {6 * time.Minute, "within 1m"},
		"or it is not even begun": {9 * time.Minute, "no time"},
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(t *testing.T, w *world) {
				s := w.serve(offer(), shout(time.Hour))
				id := w.send(w.post(s, "hello"), "hello").JobID
				s.kill()
				time.Sleep(c.down)
				w.serve(offer(), shout(time.Hour))
				time.Sleep(4 * time.Minute)
				failed := w.poll(id)
				assert.Equal(t, "502 failed", fmt.Sprint(failed.code, " ", failed.Status))
				assert.Contains(t, failed.Message, c.reason)
				assert.Equal(t, "free", w.ask(http.MethodGet, "/status", "").Status)
			})
		})
	}
}

func TestAnOfferHasOneAdvertAndNeverAdoptsAForgery(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		require.NoError(t, w.LagKoios(devnet.KoiosLag{Frozen: true}))
		first := w.serve(offer(), shout(0)).supplier.Advert()
		assert.Equal(t, first, w.serve(offer(), shout(0)).supplier.Advert())
		dearer := offer()
		dearer.Price *= 2
		updated := w.serve(dearer, shout(0))
		require.Len(t, w.adverts(), 1)
		advert, err := records.Decode[records.Advert](w.adverts()[0].Datum)
		require.NoError(t, err)
		assert.Equal(t, dearer.Price, advert.Price)

		require.NoError(t, w.LagKoios(devnet.KoiosLag{}))
		forged, err := w.Fund(w.adverts()[0].Output)
		require.NoError(t, err)
		updated.do("advert_retire", args{"advert_ref": updated.supplier.Advert().String()})
		assert.NotEqual(t, forged[0].Ref, w.serve(dearer, shout(0)).supplier.Advert())
		assert.Len(t, w.adverts(), 2)
	})
}
