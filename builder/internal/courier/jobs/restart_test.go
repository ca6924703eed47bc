package jobs_test

import (
	"context"
	"encoding/json/jsontext"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/builder/internal/courier/jobs"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/supplier"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
)

// dieAfterSubmitting kills a process once it has submitted a build of that name, which the node then forgets.
func (w *world) dieAfterSubmitting(p *process, build string) {
	honest, built := p.Builder, false
	p.Builder = toolsFunc(func(ctx context.Context, name string, arguments []byte) (jsontext.Value, error) {
		result, err := honest.Call(ctx, name, arguments)
		if strings.HasSuffix(name, build) {
			built = true
		} else if name == "vector_submit_transaction" && built && !p.killed.Load() {
			p.kill()
			w.DropMempool()
		}
		return result, err
	})
}

func TestAnAcceptThatTheNodeForgotIsSentAgain(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.serve(offer(), shout(0))
		p := w.start(buyer)
		w.dieAfterSubmitting(p, "_accept")
		p.hire(job("a"), jobs.Pending)
		w.assertSettled(w.start(buyer).askAgain(jobs.Done), jobs.Accepted)
	})
}

func TestAnAdvertThatTheNodeForgotIsSentAgain(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		p := w.start(seller)
		w.dieAfterSubmitting(p, "_advert_post")
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		require.Error(t, p.supplier.Start(ctx, offer(), shout(0)))
		began := time.Now()
		w.serve(offer(), shout(0))
		assert.Less(t, time.Since(began), time.Minute)
		assert.Len(t, w.adverts(), 1)
	})
}

func TestOfTwoRunsOfOneJobTheSubmittedResultIsServed(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		saying := func(text string) jobs.Work {
			return func(ctx context.Context, escrow cardano.OutRef, _ string) (string, error) {
				return shout(30*time.Second)(ctx, escrow, text)
			}
		}
		id := w.send(w.post(w.serve(offer(), saying("first")), "hello"), "hello").JobID
		time.Sleep(10 * time.Second)
		w.serve(offer(), saying("second"))
		time.Sleep(time.Minute)
		assert.Equal(t, supplier.Choices("FIRST"), w.poll(id).Choices)
	})
}

func TestAJobThatAnotherProcessFinishesFreesItsPlace(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		first := w.start(seller)
		honest, cutOff := first.Builder, new(atomic.Bool)
		first.Builder = toolsFunc(func(ctx context.Context, name string, arguments []byte) (jsontext.Value, error) {
			if cutOff.Load() {
				return nil, errKilled
			}
			return honest.Call(ctx, name, arguments)
		})
		require.NoError(t, first.supplier.Start(t.Context(), offer(), shout(0)))
		firstSite := new(first.supplier.Handler())
		site.Store(firstSite)
		escrow := w.post(first, "hello")
		go w.send(escrow, "hello")
		time.Sleep(time.Millisecond) // The claim is submitted, and not yet in a block.
		cutOff.Store(true)
		w.serve(offer(), shout(0))
		time.Sleep(2 * time.Minute)
		cutOff.Store(false)
		site.Store(firstSite)
		assert.NotEmpty(t, w.send(w.post(first, "again"), "again").JobID)
	})
}

func TestTheSenderGetsNoCredentials(t *testing.T) {
	t.Setenv("VECTOR_REMOTE_TOKEN", "s3cret")
	t.Setenv("SSL_CERT_DIR", "own-roots")
	var environment strings.Builder
	require.NoError(t, jobs.RunSender(nil, &environment))
	// Contains would print the whole environment.
	assert.Zero(t, strings.Count(environment.String(), "s3cret"))
	assert.Equal(t, 1, strings.Count(environment.String(), "own-roots"))
}

// When a container's first process ends, the sender is killed with it.
func TestClosingWaitsForTheIDOfAJobThatIsBeingSent(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		r, p := w.rogue(shouting), w.start(buyer)
		honest, claiming := r.onSend, make(chan struct{})
		r.onSend = func(reply http.ResponseWriter, request *http.Request) {
			r.onSend = answer(http.StatusNotFound, `{"reason":"escrow_not_found"}`)
			close(claiming)
			honest(reply, request)
		}
		p.hire(job("a").with("timeoutSeconds", "0"), jobs.Pending)
		<-claiming
		p.buyer.Close()
		p.kill()
		assert.Equal(t, "Hello.", w.start(buyer).askAgain(jobs.Done).Result)
	})
}

func TestOneRedirectDoesNotLoseAResult(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		r := w.rogue(shouting)
		honest := r.onPoll
		r.onPoll = func(reply http.ResponseWriter, request *http.Request) {
			r.onPoll = honest
			http.Redirect(reply, request, "/maintenance", http.StatusFound)
		}
		assert.Equal(t, "Hello.", w.start(buyer).hire(job("a"), jobs.Done).Result)
	})
}
