//go:build unix

package e2e

import (
	"flag"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/vectormcp/vector-mcp/e2e/harness"
	"github.com/vectormcp/vector-mcp/pkg/skiptest"
)

var killedHires = flag.Int("killed-hires", 4, "in how many hires to kill the buyer's builder or the supplier")

func withTimeout(job harness.Args, seconds int) harness.Args {
	job["timeoutSeconds"] = seconds
	return job
}

func TestAHireIsOneCall(t *testing.T) {
	onBothBuilders(t, func(t *testing.T, s courierStage) {
		s.give(100 * oneAP3X)
		supplier, agent := s.chain.Supplier(harness.Shout), s.window()
		before := s.Balance(supplier.Signer.Address)
		hired := agent.OK("vector_hire", withTimeout(harness.Job("greeting", "héllo\n\tworld"), 300))
		assertAnswer(t, hired, "done", 800)
		assert.JSONEq(t, `["HéLLO\n\tWORLD","valid","Accepted"]`, hired.Get("[result,receipt,state]").Raw)
		assert.Equal(t, 100*oneAP3X-hired.Get("spent").Int(), s.balance())
		assert.Greater(t, s.Balance(supplier.Signer.Address), before+oneAP3X)

		out, _ := s.exits(0, "", "jobs")
		assert.Regexp(t, `hired "greeting" +done +Accepted +2\b`, out)
		out, _ = s.exits(0, "", "jobs", "greeting")
		assert.Equal(t, hired.Text+"\n", out)
		listed := listedTools(t, agent.Client)
		i := slices.IndexFunc(listed, func(tool gjson.Result) bool { return tool.Get("name").Str == "vector_hire" })
		assert.LessOrEqual(t, len(listed[i].Get("{name,description,inputSchema}").Raw), 800)
	})
}

func TestJobsSettlesWhatAStoppedBuilderLeft(t *testing.T) {
	s := newCourierStage(t, instantBlocks, false)
	s.give(100 * oneAP3X)
	s.chain.Supplier("exit 1")
	agent := s.window()
	failed := agent.OK("vector_hire", withTimeout(harness.Job("a", "hello"), 300))
	assertAnswer(t, failed, "failed", 800)
	assert.Contains(t, failed.Text, "exit status 1")
	agent.Process.Kill()
	_, notes := s.exits(7, "", "jobs", "--timeout", "0")
	assert.Contains(t, notes, "still open")

	s.chain.Advance(600)
	out, _ := s.exits(0, "", "jobs", "--json", "--timeout", "5m")
	assert.Equal(t, "Reclaimed", gjson.Get(out, "0.state").Str)
	assert.Equal(t, 100*oneAP3X-gjson.Get(out, "0.fees").Int(), s.balance())
}

func TestAVaultPaysForHires(t *testing.T) {
	if os.Getenv("VECTOR_SCRIPTS_DIR") != "" {
		skiptest.Because(t, "its delegation is written for the stand-in validators")
	}
	buyer := newCourierStage(t, instantBlocks, false)
	owner := buyer.withNewSigner()
	buyer.give(10 * oneAP3X)
	owner.give(100 * oneAP3X)
	buyer.chain.Supplier(harness.Shout, "--concurrency", "2")
	delegation := owner.putHiringDelegation(buyer.stage, "delegate-2").String()
	vault := owner.runApproved("vector_build_vault_open", harness.Args{"delegation": delegation, "amount": 20}).Get("vault_ref").Str
	agent := buyer.window()
	order := func(key, vault string) harness.Args {
		job := withTimeout(harness.Job(key, key), 300)
		job["vault"] = vault
		return job
	}

	held := agent.OK("vector_hire", order("first", vault))
	assertAnswer(t, held, "held", 800)
	_, hash, _ := strings.CutLast(held.Get("ownerCommand").Str, " ")
	buyer.owner("approve", "--yes", hash)
	assert.Equal(t, "FIRST", agent.OK("vector_hire", harness.Args{"idempotencyKey": "first", "timeoutSeconds": 300}).Get("result").Str)
	agent.OK("vector_hire", withTimeout(order("second", delegation), 0))
	assert.Equal(t, "THIRD", agent.OK("vector_hire", order("third", delegation)).Get("result").Str)
	assertAnswer(t, agent.OK("vector_hire", order("second", delegation)), "done", 800)
	assert.Contains(t, agent.Refused("vector_hire", order("fourth", delegation)).Text, "of the period's 10")

	assert.EqualValues(t, 11*oneAP3X, owner.OK("vector_get_vault", harness.Args{"delegation": delegation}).Get("vaults.0.balance_lovelace").Int())
	assert.Greater(t, buyer.balance(), int64(7*oneAP3X), "the wallet pays only fees")
}

func TestHiresSurviveTheKillingOfEitherProgram(t *testing.T) {
	s := newCourierStage(t, "50ms", false)
	s.give(500 * oneAP3X)
	supplier, agent := s.chain.Supplier(harness.Shout), s.window()
	dice, spent := rand.New(rand.NewPCG(1, 2)), int64(0)
	for n := range *killedHires {
		key := "job " + strconv.Itoa(n)
		agent.OK("vector_hire", withTimeout(harness.Job(key, key), 0))
		if time.Sleep(time.Duration(dice.IntN(800)) * time.Millisecond); n%2 == 0 {
			agent.Process.Kill()
			agent = s.window()
		} else {
			supplier.Restart()
		}
		hired := agent.OK("vector_hire", harness.Args{"idempotencyKey": key, "timeoutSeconds": 300})
		require.Equal(t, strings.ToUpper(key)+" valid Accepted", hired.Get("result").Str+" "+hired.Get("receipt").Str+" "+hired.Get("state").Str, hired.Text)
		spent += hired.Get("spent").Int()
	}
	assert.Equal(t, 500*oneAP3X-spent, s.balance())
	assert.Zero(t, s.OK("vector_marketplace_list_escrows", harness.Args{"buyer": s.signer.Address}).Get("total").Int())
}

// The supplier gives a job's id once, as the template does, and only when the buyer's builder is dead.
func TestABuilderKilledWhileTheSupplierClaimsGetsItsResult(t *testing.T) {
	s := newCourierStage(t, instantBlocks, false)
	s.give(100 * oneAP3X)
	agent := s.window()
	var (
		sent    atomic.Bool
		backend atomic.Pointer[url.URL]
	)
	proxy := &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(backend.Load()) }}
	claiming, killed := make(chan struct{}), make(chan struct{})
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			if sent.Swap(true) {
				http.Error(w, `{"reason":"escrow_not_found"}`, http.StatusNotFound)
				return
			}
			close(claiming)
			<-killed
		}
		proxy.ServeHTTP(w, r.WithContext(t.Context()))
	}))
	defer front.Close()
	address, err := url.Parse(s.chain.Supplier(harness.Shout, "--url", front.URL).URL)
	require.NoError(t, err)
	backend.Store(address)

	agent.OK("vector_hire", withTimeout(harness.Job("a", "hello"), 0))
	<-claiming
	agent.Process.Kill()
	close(killed)
	hired := s.window().OK("vector_hire", harness.Args{"idempotencyKey": "a", "timeoutSeconds": 300})
	assert.JSONEq(t, `["HELLO","valid","Accepted"]`, hired.Get("[result,receipt,state]").Raw, hired.Text)
}

func TestServeJobsNamesWhatIsWrong(t *testing.T) {
	s := newCourierStage(t, instantBlocks, false)
	s.give(100 * oneAP3X)
	agent := s.window()
	built := agent.OK("vector_build_identity_register", harness.Args{"name": "Idle"})
	agent.OK("vector_execute", harness.Args{"txHash": built.Get("txHash").Str})
	for _, c := range []struct {
		flag, value string
		code        int
		words       string
	}{
		{"--exec", " ", 2, "are all required"},
		{"--price", "2,5", 2, "--price"},
		{"--timeout", "48h", 2, "--timeout"},
		{"--capability", "llm.text.generate.v1", 2, "protocols of their own"},
		{"--url", "http://jobs.invalid", 2, "https://"},
		{"--capability", "unlisted.v1", 1, "unlisted.v1"},
	} {
		_, notes := s.exits(c.code, "", "serve-jobs", "--exec", "cat", "--did", built.Get("did").Str, "--capability", "a.v1", "--price", "2", "--listen", "127.0.0.1:0", c.flag, c.value)
		assert.Contains(t, notes, c.words)
	}
}

func TestAClaimOverTheSuppliersLimitIsDeclinedWithoutAHold(t *testing.T) {
	s := newCourierStage(t, instantBlocks, false)
	s.give(100 * oneAP3X)
	supplier := s.chain.Supplier(harness.Shout)
	supplier.Signer.Env = append(supplier.Signer.Env, "VECTOR_SIGNER_SPEND_LIMIT_PER_TX=3000000")
	supplier.Restart()
	advert := s.OK("vector_marketplace_list_suppliers", nil).Get("suppliers.0.advert_ref").Str
	escrow := s.run("vector_build_marketplace_post_escrow", harness.Args{"advert_ref": advert, "payload": "hello"}).Get("escrow_ref").Str
	refusal := s.Refused("vector_marketplace_send_job", harness.Args{"escrow_ref": escrow, "payload": "hello", "buyerAddress": s.signer.Address})
	assert.Contains(t, refusal.Text, "chain_submit_failed")
	assert.NotContains(t, refusal.Text, "limit", "the policy is not a stranger's to read")
	assert.NotContains(t, supplier.Signer.OK("vector_signer_get_activity", nil).Text, "held")
}
