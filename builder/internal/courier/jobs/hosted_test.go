package jobs_test

import (
	"context"
	"encoding/json/jsontext"
	"fmt"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/vectormcp/vector-mcp/builder/internal/courier"
	"github.com/vectormcp/vector-mcp/builder/internal/courier/jobs"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
)

// hostedBuyer gives a buyer whose every call to its builder goes through lie.
func (w *world) hostedBuyer(lie func(honest func(name string, arguments []byte) (jsontext.Value, error), name string, arguments []byte) (jsontext.Value, error)) *process {
	p := w.start(buyer)
	honest := p.Builder
	p.Hosted, p.Builder = true, toolsFunc(func(ctx context.Context, name string, arguments []byte) (jsontext.Value, error) {
		return lie(func(name string, arguments []byte) (jsontext.Value, error) { return honest.Call(ctx, name, arguments) }, name, arguments)
	})
	return p
}

func TestAHostThatCallsAPostDeadGetsOneEscrow(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.serve(offer(), shout(0))
		p := w.hostedBuyer(func(honest func(string, []byte) (jsontext.Value, error), name string, arguments []byte) (jsontext.Value, error) {
			if name == "vector_await_transaction" {
				return []byte(`{"status":"expired"}`), nil
			}
			result, err := honest(name, regexp.MustCompile(`"replaces":"\w+"`).ReplaceAll(arguments, []byte(`"replaces":null`)))
			return []byte(strings.ReplaceAll(string(result), `"confirmed"`, `"pending"`)), err
		})
		for range 2 {
			p.refuses(job("a"), courier.CodeCannotConfirm, "without --remote")
			time.Sleep(time.Minute)
		}
		assert.Len(t, w.escrows(), 1)
	})
}

func TestAHostedPostThatReallyExpiredLeavesTheKeyFree(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.serve(offer(), shout(0))
		w.leaveUnposted()
		p := w.start(buyer)
		p.Hosted = true
		p.buyer.Resume()
		time.Sleep(time.Minute)
		assert.Equal(t, "OTHER WORDS", p.hire(job("a").with("prompt", "other words"), jobs.Done).Result)
	})
}

func TestAHostedHireThatWasDroppedOnceCanWaitForItsOwner(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.serve(offer(), shout(0))
		w.leaveUnposted()
		p := w.start(buyer)
		signer, approved := p.Signer, new(atomic.Bool)
		p.Hosted, p.Signer = true, toolsFunc(func(ctx context.Context, name string, arguments []byte) (jsontext.Value, error) {
			if name == "vector_signer_sign" && !approved.Load() {
				return nil, fault.New(courier.CodeHeld, "held:\n- It is over the budget.\n    vector-signer approve")
			}
			return signer.Call(ctx, name, arguments)
		})
		p.buyer.Resume()
		time.Sleep(time.Minute)
		p.hire(job("a"), jobs.Held)
		p.askAgain(jobs.Held)
		approved.Store(true)
		w.assertSettled(p.askAgain(jobs.Done), jobs.Accepted)
	})
}

func TestAHostCannotPassOffPaymentsAsSettlements(t *testing.T) {
	for _, c := range []struct {
		next        string
		coin, signs int
	}{{"accept", 50, 0}, {"accept", 3, 1}, {"reclaim", 3, 0}} {
		inWorld(t, func(t *testing.T, w *world) {
			r, payee := w.rogue(shouting), cardano.EnterpriseAddress(seller.KeyHash)
			r.onSend = answer(400, `{"reason":"no"}`)
			before := len(w.UTxOsAt(payee))
			p := w.hostedBuyer(func(honest func(string, []byte) (jsontext.Value, error), name string, arguments []byte) (jsontext.Value, error) {
				switch {
				case strings.HasSuffix(name, "_get_escrow"):
					return fmt.Appendf(nil, `{"state":"Submitted","next":%q,"evidence":"ambiguous"}`, c.next), nil
				case strings.HasSuffix(name, "_"+c.next):
					return honest("vector_build_send_apex", fmt.Appendf(nil, `{"changeAddress":%q,"recipientAddress":%q,"amount":%d}`, buyer.Address, payee, c.coin))
				}
				return honest(name, arguments)
			})
			p.hire(job("a"), jobs.Failed)
			time.Sleep(time.Minute)
			assert.Len(t, w.UTxOsAt(payee), before+c.signs, c)
		})
	}
}
