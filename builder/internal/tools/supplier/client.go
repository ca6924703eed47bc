package supplier

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/vectormcp/vector-mcp/builder/internal/tools/outbound"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/untrusted"
)

// The codes of the Client's faults, beside outbound's.
const (
	// Declined wraps a Refusal.
	Declined fault.Code = "supplier_declined"
	// BadAnswer means that the supplier broke the protocol.
	BadAnswer fault.Code = "supplier_bad_answer"
)

const (
	// SendTimeout allows for the supplier's Claim, which confirms before it answers.
	SendTimeout = 90 * time.Second
	// MaxResult bounds the answer to a poll, in bytes.
	MaxResult = 32 << 20

	pollTimeout   = 40 * time.Second
	statusTimeout = 3 * time.Second
	maxShortReply = 64 << 10
	maxJobID      = 128
)

// Client calls one supplier. Endpoint must come from its advert, never from a caller.
type Client struct {
	HTTP     *outbound.Client
	Endpoint string
}

// CheckEndpoint says why routes cannot be appended to a URL, or why it cannot be called.
func CheckEndpoint(rule outbound.Rule, endpoint string) error {
	if strings.ContainsAny(endpoint, "?#") {
		return errors.New("must have no query or fragment")
	}
	return rule.CheckURL(endpoint)
}

func (c Client) do(ctx context.Context, route string, request outbound.Request) (outbound.Reply, error) {
	if err := CheckEndpoint(c.HTTP.Rule, c.Endpoint); err != nil {
		return outbound.Reply{}, fault.New(outbound.Refused, "the supplier's endpoint %v, so it was not called.", err)
	}
	request.URL = strings.TrimRight(c.Endpoint, "/") + route
	return c.HTTP.Do(ctx, request)
}

// Liveness is Offline unless the supplier says within 3 s that it is free or working.
func (c Client) Liveness(ctx context.Context) Liveness {
	reply, err := c.do(ctx, StatusRoute, outbound.Request{Timeout: statusTimeout, MaxBytes: maxShortReply})
	var answer struct {
		Status Liveness `json:"status"`
	}
	if err != nil || reply.Status != http.StatusOK || json.Unmarshal(reply.Body, &answer) != nil || answer.Status != Free && answer.Status != Working {
		return Offline
	}
	return answer.Status
}

// Send starts a job and gives its id, which is the only way to the result: keep it at
// once, and give Send a context that outlasts SendTimeout. After any failure the
// supplier may still have claimed the escrow.
func (c Client) Send(ctx context.Context, escrow cardano.OutRef, job Job) (jobID string, err error) {
	body, err := job.body(escrow)
	if err != nil {
		return "", err
	}
	reply, err := c.do(ctx, job.Kind.Route(), outbound.Request{
		Body: body, Header: http.Header{"X-Escrow-Ref": {escrow.String()}}, Timeout: SendTimeout, MaxBytes: maxShortReply,
	})
	if err != nil {
		return "", err
	}
	said, err := readEnvelope(reply, escrow)
	if err == nil && !IsJobID(said.JobID) {
		return "", fault.New(BadAnswer, "the supplier answered HTTP %d without a usable job id.", reply.Status)
	}
	return said.JobID, err
}

// IsJobID reports whether the text is safe to append to a route.
func IsJobID(text string) bool {
	const allowed = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-"
	return text != "" && len(text) <= maxJobID && strings.Trim(text, allowed) == ""
}

// Poll gives a job's result, or nil while it runs. A job that the supplier calls failed
// may have been submitted all the same: only the chain can say.
func (c Client) Poll(ctx context.Context, kind Kind, escrow cardano.OutRef, jobID string) (*Result, error) {
	if !IsJobID(jobID) {
		return nil, fault.Invalid("job_id", "must be 1 to %d letters, digits, hyphens and underscores.", maxJobID)
	}
	reply, err := c.do(ctx, kind.Route()+"/"+jobID, outbound.Request{Timeout: pollTimeout, MaxBytes: MaxResult})
	if err != nil {
		return nil, err
	}
	if _, err := readEnvelope(reply, escrow); err != nil || reply.Status == http.StatusAccepted {
		return nil, err
	}
	result, err := kind.ReadResult(reply.Body)
	if err != nil {
		return nil, fault.New(BadAnswer, "the supplier's answer %v.", err)
	}
	return &result, nil
}

// Refusal is a supplier's 4xx or 5xx. Its texts are cleaned and cut.
type Refusal struct {
	HTTPStatus int
	Reason     fault.Code
	Message    string
	// JobFailed tells a job that ended badly from a request that was turned away.
	JobFailed bool
}

func (r *Refusal) Error() string {
	return fmt.Sprintf("the supplier answered HTTP %d, with reason %s and message %s.",
		r.HTTPStatus, untrusted.Quote(string(r.Reason), maxReason+1), untrusted.Quote(r.Message, maxMessage+1))
}

const (
	maxReason  = 100
	maxMessage = 500
)

// envelope is what any answer may hold beside a result.
type envelope struct {
	JobID   string         `json:"job_id"`
	Status  jsontext.Value `json:"status"`
	Reason  string         `json:"reason"`
	Message string         `json:"message"`
	Escrow  string         `json:"escrow_ref"`
}

func readEnvelope(reply outbound.Reply, escrow cardano.OutRef) (envelope, error) {
	var said envelope
	_ = json.Unmarshal(reply.Body, &said, lenient) // a proxy's page leaves it empty
	if said.Escrow != "" && !strings.EqualFold(said.Escrow, escrow.String()) {
		return envelope{}, fault.New(BadAnswer, "the supplier's answer is about another escrow than %s.", escrow)
	}
	if reply.Status == http.StatusOK || reply.Status == http.StatusAccepted {
		return said, nil
	}
	refusal := &Refusal{
		HTTPStatus: reply.Status, JobFailed: string(said.Status) == `"`+JobFailed+`"`,
		Reason: fault.Code(untrusted.Clean(said.Reason, maxReason)), Message: untrusted.Clean(said.Message, maxMessage),
	}
	return envelope{}, fault.New(Declined, "%v", refusal).Because(refusal)
}
