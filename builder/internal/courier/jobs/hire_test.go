package jobs_test

import (
	"bytes"
	"context"
	"encoding/json/jsontext"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/builder/internal/courier"
	"github.com/vectormcp/vector-mcp/builder/internal/courier/jobs"
	"github.com/vectormcp/vector-mcp/builder/internal/devnet"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/supplier"
	"github.com/vectormcp/vector-mcp/pkg/amount"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/receipt"
)

// assertSettled checks a report against the chain.
func (w *world) assertSettled(report jobs.Report, state jobs.State) {
	w.t.Helper()
	assert.Equal(w.t, state, report.State, report.Text())
	assert.Empty(w.t, w.escrows())
	assert.Equal(w.t, funds-w.balance(buyer), report.Spent)
	assert.Less(w.t, report.Spent, map[jobs.State]amount.Lovelace{jobs.Accepted: price + bond, jobs.Reclaimed: bond, jobs.Released: 4 * ap3x}[state])
}

func (p *process) refuses(arguments args, code fault.Code, words string) {
	p.t.Helper()
	_, err := p.tryHire(arguments)
	assert.Equal(p.t, code, fault.CodeOf(err), "%v", err)
	assert.ErrorContains(p.t, err, words)
}

func TestAKeyHiresOnce(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.serve(offer(), shout(time.Second))
		first, second := w.start(buyer), w.start(buyer)
		rival := make(chan jobs.Report)
		go func() { report, _ := second.tryHire(job("a")); rival <- report }()
		report := first.hire(job("a"), jobs.Done)
		assert.Equal(t, report, <-rival)
		assert.Equal(t, "JOB A", report.Result)
		assert.Equal(t, "valid", report.Receipt)
		assert.Equal(t, report, w.start(buyer).hire(job("a"), jobs.Done))
		first.refuses(job("a").with("prompt", "another"), courier.CodeKeyReused, "another job")
		w.assertSettled(report, jobs.Accepted)
	})
}

func TestWhatIsRefusedLocksNothingAndLeavesTheKeyFree(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		supplier, p := w.serve(offer(), shout(0)), w.start(buyer)
		byAdvert := job("a").with("capability", "").with("advert_ref", supplier.supplier.Advert().String())
		p.refuses(job("a").with("maxPrice", "3.5"), jobs.CodeOverPrice, "puts 3.600000 AP3X at risk")
		p.refuses(byAdvert.with("maxPrice", "2"), jobs.CodeOverPrice, "3.000000 AP3X locked")
		p.refuses(job("a").with("maxPrice", ""), fault.InvalidArgument, "maxPrice")
		p.refuses(job("a").with("prompt", ""), fault.InvalidArgument, "prompt: is required")
		p.refuses(byAdvert.with("capability", shouting), fault.InvalidArgument, "either")
		p.refuses(job("a").with("capability", "nobody.v1"), jobs.CodeNoSupplier, "0 adverts")
		p.refuses(job("a").with("image", t.TempDir()), fault.InvalidArgument, "not an ordinary file")
		p.refuses(args{"idempotencyKey": "a"}, fault.NotFound, "no hire")

		signer := p.Signer
		p.Signer = toolsFunc(func(ctx context.Context, name string, arguments []byte) (jsontext.Value, error) {
			if name == "vector_signer_sign" {
				return nil, fault.New("refused", "the policy says no.")
			}
			return signer.Call(ctx, name, arguments)
		})
		p.refuses(job("a"), "refused", "the policy says no")
		p.kill()
		p = w.start(buyer)
		p.buyer.Resume()
		handler := site.Swap(nil)
		time.Sleep(time.Minute)
		p.refuses(byAdvert, jobs.CodeNoSupplier, "does not answer")
		assert.Equal(t, funds, w.balance(buyer), "a hire that was reported as failed stays so")

		site.Store(handler)
		time.Sleep(time.Minute)
		assert.Equal(t, "OTHER WORDS", p.hire(byAdvert.with("prompt", "other words"), jobs.Done).Result)
	})
}

func TestABuilderCannotPostAnotherEscrowThanWasOrdered(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.serve(offer(), shout(0))
		p := w.start(buyer)
		honest := p.Builder
		p.Builder = toolsFunc(func(ctx context.Context, name string, arguments []byte) (jsontext.Value, error) {
			ordered, _ := supplier.NewJob(shouting, 0, supplier.Input{Text: "job swapped"})
			arguments = bytes.ReplaceAll(arguments, []byte(ordered.PromptHash().String()), []byte(agent.String()))
			result, err := honest.Call(ctx, name, arguments)
			return bytes.ReplaceAll(result, []byte(`"lock_lovelace":"3000000"`), []byte(`"lock_lovelace":"1"`)), err
		})
		p.refuses(job("swapped"), courier.CodeMismatch, "not signed")
		p.refuses(job("understated").with("maxPrice", "1"), jobs.CodeOverPrice, "3.000000 AP3X locked")
		assert.Equal(t, funds, w.balance(buyer))
	})
}

func TestWhateverIsSubmittedIsAcceptedInTime(t *testing.T) {
	submitting := func(r *rogue, then http.HandlerFunc) http.HandlerFunc {
		return func(reply http.ResponseWriter, request *http.Request) {
			if r.done.Load() == nil {
				r.deliver()
			}
			then(reply, request)
		}
	}
	for name, c := range map[string]struct {
		script func(*rogue)
		status jobs.Status
		reason string
	}{
		"it refuses the job, and submits": {func(r *rogue) { r.onSend = submitting(r, answer(400, `{"reason":"no"}`)) }, jobs.Failed, `reason "no"`},
		"its answer with the id is lost": {func(r *rogue) {
			r.onSend = submitting(r, func(reply http.ResponseWriter, request *http.Request) {
				r.onSend = answer(404, `{"reason":"escrow_not_found"}`)
				panic(http.ErrAbortHandler)
			})
		}, jobs.Failed, "escrow_not_found"},
		"it restarts and forgets the job":  {func(r *rogue) { r.onPoll = answer(404, `{"reason":"job_not_found"}`) }, jobs.Failed, "job_not_found"},
		"it says that its Submit failed":   {func(r *rogue) { r.onPoll = answer(502, `{"status":"failed","reason":"submit_timeout"}`) }, jobs.Failed, "submit_timeout"},
		"it stalls every request":          {func(r *rogue) { r.onSend = submitting(r, stall) }, jobs.Failed, "did not answer"},
		"it is running for ever":           {func(r *rogue) { r.onPoll = answer(202, `{}`) }, jobs.Failed, "still says"},
		"its receipt is of another result": {func(r *rogue) { r.response = agent }, jobs.Done, "response_hash"},
		"it gives no receipt":              {func(r *rogue) { r.onPoll = answer(200, "{"+r.result+"}") }, jobs.Done, "no signed receipt"},
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(t *testing.T, w *world) {
				c.script(w.rogue(shouting))
				p := w.start(buyer)
				p.hire(job("a").with("timeoutSeconds", "0"), jobs.Pending)
				time.Sleep(15 * time.Minute)
				report := p.askAgain(c.status)
				w.assertSettled(report, jobs.Accepted)
				assert.Contains(t, report.Reason, c.reason)
				assert.NotEqual(t, "valid", report.Receipt)
				assert.False(t, p.rows()[0].IsOpen)
			})
		})
	}
}

func TestWhatIsNeverSubmittedIsReclaimed(t *testing.T) {
	for name, script := range map[string]func(*rogue) http.HandlerFunc{
		"it replaces its advert": func(r *rogue) http.HandlerFunc {
			r.do("advert_update", args{"advert_ref": r.advert.String(), "endpoint_url": "https://elsewhere.invalid"})
			return answer(409, `{"reason":"wrong_advert"}`)
		},
		"it claims, and fails": func(r *rogue) http.HandlerFunc {
			r.claim()
			r.onPoll = answer(502, `{"status":"failed","reason":"broken"}`)
			return answer(202, `{"job_id":"one"}`)
		},
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(t *testing.T, w *world) {
				r, p := w.rogue(shouting), w.start(buyer)
				r.onSend = func(reply http.ResponseWriter, request *http.Request) { script(r)(reply, request) }
				report := p.hire(job("a"), jobs.Failed)
				assert.Equal(t, price+bond, report.Locked)
				assert.Contains(t, report.NextStep, "The lock returns after")
				time.Sleep(10 * time.Minute)
				w.assertSettled(p.askAgain(jobs.Failed), jobs.Reclaimed)
			})
		})
	}
}

func TestARestartedBuilderAcceptsWithoutKoiosOrACall(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.serve(offer(), shout(2*time.Minute))
		p, began := w.start(buyer), time.Now()
		p.hire(job("a"), jobs.Pending)
		assert.Equal(t, 50*time.Second, time.Since(began))
		p.kill()
		require.NoError(t, w.LagKoios(devnet.KoiosLag{Frozen: true}))
		time.Sleep(9 * time.Minute)
		p = w.start(buyer)
		p.buyer.Resume()
		time.Sleep(time.Minute)
		assert.Empty(t, w.escrows())
		require.NoError(t, w.LagKoios(devnet.KoiosLag{}))
		report := p.askAgain(jobs.Done)
		assert.Equal(t, "valid", report.Receipt)
		w.assertSettled(report, jobs.Accepted)
	})
}

// leaveUnposted begins the job "a", and lets its signed post expire.
func (w *world) leaveUnposted() {
	p := w.start(buyer)
	p.hire(job("a").with("timeoutSeconds", "0"), jobs.Pending)
	synctest.Wait()
	p.kill()
	w.DropMempool()
	time.Sleep(15 * time.Minute)
}

func TestAHireThatWasNotPostedInTimeIsDropped(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.serve(offer(), shout(0))
		w.leaveUnposted()
		p := w.start(buyer)
		p.buyer.Resume()
		time.Sleep(time.Minute)
		p.refuses(args{"idempotencyKey": "a"}, "not_posted", "nothing was locked")
		assert.Equal(t, funds, w.balance(buyer))
		w.assertSettled(p.hire(job("a"), jobs.Done), jobs.Accepted)
	})
}

func TestAPaymentCannotTakeWhatAcceptingNeeds(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.serve(offer(), shout(2*time.Minute))
		p := w.start(buyer)
		p.hire(job("a"), jobs.Pending)
		leaving := func(left amount.Lovelace) error {
			coin := amount.AP3X(w.balance(buyer) - left).Decimal()
			_, err := courier.Local(p.Tools()).Call(t.Context(), "vector_pay", fmt.Appendf(nil, `{"to":%q,"amount":%q,"idempotencyKey":%[2]q}`, seller.Address, coin))
			return err
		}
		assert.ErrorContains(t, leaving(1_300_000), "needs to settle 1 open hire")
		require.NoError(t, leaving(2_170_000))
		time.Sleep(2 * time.Minute)
		assert.Equal(t, jobs.Accepted, p.askAgain(jobs.Done).State)
		assert.NoError(t, leaving(1_300_000))
	})
}

func TestEachKindOfSupplier(t *testing.T) {
	const png = "\x89PNG\r\n\x1a\n a page"
	image := filepath.Join(t.TempDir(), "page.png")
	require.NoError(t, os.WriteFile(image, []byte(png), 0o600))
	const output = `"incomplete_details":null,"output":[{"content":[{"text":"Hi.","type":"output_text"}],"role":"assistant","type":"message"}],"status":"completed"`
	const page = `"content":"# Title","output_format":"markdown"`
	for _, c := range []struct {
		arguments                          args
		sent, result, hashed, shown, filed string
	}{
		{job("a").with("capability", chatting).with("options", `{"instructions":"Be brief."}`), `"instructions":"Be brief.","max_output_tokens":100`, output, "{" + output + "}", "Hi.", ""},
		{job("a").with("capability", reading).with("prompt", "").with("image", image), `"mime":"image/png"`, page, "{" + page + "}", "# Title", ""},
		{job("a").with("capability", speaking).with("options", `{"format":"wav"}`), `"text":"job a"`, `"audio_b64":"AAEC","format":"wav"`, "\x00\x01\x02", "", "\x00\x01\x02"},
	} {
		t.Run(c.arguments["capability"], func(t *testing.T) {
			inWorld(t, func(t *testing.T, w *world) {
				r := w.rogue(c.arguments["capability"])
				r.result, r.response = c.result, receipt.Sum([]byte(c.hashed))
				report := w.start(buyer).hire(c.arguments, jobs.Done)
				assert.Contains(t, *r.received.Load(), c.sent)
				assert.Equal(t, []string{"valid", c.shown, c.filed}, []string{report.Receipt, report.Result, contentOf(t, report.File)})
			})
		})
	}
}

func contentOf(t *testing.T, path string) string {
	if path == "" {
		return ""
	}
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(content)
}

func TestAResultIsShownWithoutHiddenCharactersAndKeptExactly(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		r, p, long := w.rogue(shouting), w.start(buyer), strings.Repeat("long ", 200_000)
		for i, c := range []struct{ said, shown, filed string }{
			{"if a {\n\tb\n}\n", "if a {\n\tb\n}\n", ""},
			{"a\x1b[2J\u202eb", "a\ufffd[2J\ufffdb", "a\x1b[2J\u202eb"},
			{long, "", long},
		} {
			r.say(c.said)
			report := p.hire(job(strconv.Itoa(i)), jobs.Done)
			assert.Equal(t, []string{"valid", c.shown, c.filed}, []string{report.Receipt, report.Result, contentOf(t, report.File)})
		}
	})
}
