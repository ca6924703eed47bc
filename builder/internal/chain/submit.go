package chain

import (
	"context"
	"encoding/json/jsontext"
	"errors"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/untrusted"
)

// maxReason leaves room for the words around it within 2,000 characters.
const maxReason = 1800

// Submit hands a signed transaction to a node. A nil error means that it is in the
// mempool. Otherwise the fault's code is Rejected, InputsSpent or OutcomeUnknown,
// and after the last two the transaction may be on the chain all the same.
func (c *Client) Submit(ctx context.Context, signed []byte) error {
	var (
		reason string
		// unanswered is set once a node may have got the transaction without our hearing its verdict.
		unanswered bool
	)
	err := c.call(ctx, c.submit, "submit", func(ctx context.Context, e *endpoint) error {
		// The transport sends again by itself when a kept connection closes.
		var sendings atomic.Int32
		ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{WroteHeaders: func() { sendings.Add(1) }})
		turnedAway := false
		err := c.exchange(ctx, message{url: e.url, contentType: "application/cbor", body: signed}, func(r reply) (err error) {
			turnedAway = r.status/100 == 3 || r.status/100 == 4 && r.status != http.StatusBadRequest && r.status != http.StatusRequestTimeout
			reason, err = verdictOf(r)
			return err
		})
		if failure, ok := errors.AsType[*net.OpError](err); ok && failure.Op == "dial" {
			turnedAway = sendings.Load() == 0
		}
		unanswered = unanswered || sendings.Load() > 1 || err != nil && !turnedAway
		return err
	})
	if failure, ok := errors.AsType[*fault.Error](err); ok {
		what := strings.TrimSuffix(failure.Message, advice[Unavailable])
		if failure.Code == fault.Cancelled {
			what = "The call was cancelled."
		}
		return fault.New(OutcomeUnknown, "%s The transaction may have been accepted.", what).
			Because(failure.Cause)
	} else if reason == "" {
		return nil
	}
	reason = untrusted.Clean(c.withoutHosts(reason), maxReason)
	if unanswered {
		return fault.New(OutcomeUnknown, "One sending got no answer, so the transaction may have been accepted. The next was refused: %s", reason)
	}
	code := Rejected
	if strings.Contains(reason, "BadInputsUTxO") || strings.Contains(reason, "All inputs are spent") {
		code = InputsSpent
	}
	return fault.New(code, "The ledger rejected the transaction: %s", reason)
}

var txHash = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[^<]*\b[0-9a-fA-F]{64}\b`) })

// verdictOf returns why the ledger said no, or "" if it said yes. A reply that is
// neither, such as a proxy's page, is an error.
func verdictOf(r reply) (reason string, err error) {
	switch {
	case r.status/100 == 2 && txHash().Match(r.body):
		return "", nil
	case r.status/100 == 2:
		return "", r.excerpt()
	case r.status != http.StatusBadRequest:
		return "", r.unexpected()
	}
	if text, err := decode[string](r.body); err == nil && strings.Contains(text, "transaction ") {
		return text, nil // from an old version
	}
	outer, _ := decode[tagged](r.body) // other text leaves it empty
	inner, _ := decode[tagged](outer.Contents)
	switch inner.Tag {
	case "TxCmdTxSubmitValidationError", "TxCmdTxSubmitErrorEraMismatch":
		return inner.reason(), nil
	case "TxCmdTxReadError":
		return "it cannot be decoded: " + inner.reason(), nil
	case "TxCmdTxSubmitConnectionError":
		return "", unavailable("could not reach its node", r.excerpt())
	default:
		return "", r.unexpected()
	}
}

// tagged is a Haskell constructor in JSON. The innermost lists the ledger's errors.
type tagged struct {
	Tag      string         `json:"tag"`
	Contents jsontext.Value `json:"contents"`
	Errors   []string       `json:"error"`
}

func (t tagged) reason() string {
	if len(t.Errors) > 0 {
		return strings.Join(t.Errors, "; ")
	}
	if inner, err := decode[tagged](t.Contents); err == nil && (inner.Contents != nil || len(inner.Errors) > 0) {
		return inner.reason()
	}
	return t.Tag + " " + string(t.Contents)
}

var location = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`[a-zA-Z][a-zA-Z0-9+.-]*://[^\s"']+|\b\d{1,3}(\.\d{1,3}){3}(:\d+)?\b`)
})

// withoutHosts removes URLs, IP addresses and the configured hosts from an upstream's text.
func (c *Client) withoutHosts(text string) string {
	const removed = "[removed]"
	text = location().ReplaceAllLiteralString(text, removed)
	for _, configured := range slices.Concat(c.config.Ogmios, c.config.Koios, c.config.Submit) {
		if parsed, err := url.Parse(configured); err == nil && parsed.Hostname() != "" {
			host := regexp.MustCompile(`(?i)\b` + regexp.QuoteMeta(parsed.Hostname()) + `\b(:\d+)?`)
			text = host.ReplaceAllLiteralString(text, removed)
		}
	}
	return text
}
