package chain

import (
	"bytes"
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"net/http"

	"github.com/vectormcp/vector-mcp/pkg/version"
)

const timedOut = "did not answer in time"

// message is an HTTP request: a POST if it has a body, and otherwise a GET.
type message struct {
	url         string
	contentType string
	body        []byte
	prefer      string
}

// reply is a whole response. Its body is good only until its reader returns.
type reply struct {
	status int
	header http.Header
	body   []byte
}

// exchange sends a message and hands the reply to read. It follows no redirect,
// which would repeat a POST as a GET.
func (c *Client) exchange(ctx context.Context, m message, read func(reply) error) error {
	request, err := m.request(ctx)
	if err != nil {
		return unavailable("has a malformed URL", err)
	}
	response, err := c.config.Transport.RoundTrip(request)
	if err != nil {
		return interrupted(ctx, "could not be reached", err)
	}
	defer response.Body.Close()
	return c.receive(ctx, response.Body, func(body []byte) error { return read(reply{response.StatusCode, response.Header, body}) })
}

func (m message) request(ctx context.Context) (*http.Request, error) {
	method := http.MethodGet
	if m.body != nil {
		method = http.MethodPost
	}
	request, err := http.NewRequestWithContext(ctx, method, m.url, bytes.NewReader(m.body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("User-Agent", "vector-builder/"+version.Number)
	// Every request is safe to repeat. The empty key, which is not sent, lets the
	// transport do so when a kept connection turns out to be closed.
	request.Header["Idempotency-Key"] = nil
	if m.body != nil {
		request.Header.Set("Content-Type", m.contentType)
	}
	if m.prefer != "" {
		request.Header.Set("Prefer", m.prefer)
	}
	if user := request.URL.User; user != nil {
		password, _ := user.Password()
		request.SetBasicAuth(user.Username(), password)
	}
	return request, nil
}

func interrupted(ctx context.Context, what string, cause error) *problem {
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		what = timedOut
	}
	return unavailable(what, cause)
}

// unexpected describes a reply whose status the protocol does not provide for.
func (r reply) unexpected() *problem {
	switch {
	case r.status == http.StatusTooManyRequests:
		return unavailable("is limiting this server's requests, HTTP 429", r.excerpt())
	case r.status/100 == 3:
		return unavailable(fmt.Sprintf("answered with a redirect, HTTP %d, so its configured URL needs correcting", r.status),
			fmt.Errorf("to %.300q", r.header.Get("Location")))
	default:
		return unavailable(fmt.Sprintf("answered with HTTP %d", r.status), r.excerpt())
	}
}

func (r reply) excerpt() error { return fmt.Errorf("%.300q", r.body) }

// Strangers' bytes reach these replies, and must not make one unreadable. Not
// looking for duplicate names is also much quicker.
var lenient = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

// decode reads a reply's JSON. Anyone can send a wallet a native script, a datum or
// metadata nested deeper than the parser goes, so such depths are cut off rather
// than left to fail every query that meets them.
func decode[T any](body []byte) (value T, err error) {
	if err = json.Unmarshal(body, &value, lenient); err == nil {
		return value, nil
	}
	if pruned := prune(body); len(pruned) < len(body) {
		return decode[T](pruned)
	}
	return value, err
}

// prune puts null in place of each array or object below maxDepth.
func prune(text []byte) []byte {
	const maxDepth = 1000
	var (
		kept            = make([]byte, 0, len(text))
		depth           int
		quoted, escaped bool
	)
	for _, b := range text {
		wasDeep := depth > maxDepth
		switch {
		case escaped:
			escaped = false
		case quoted:
			quoted, escaped = b != '"', b == '\\'
		case b == '"':
			quoted = true
		case b == '[' || b == '{':
			depth++
		case b == ']' || b == '}':
			depth--
		}
		if !wasDeep && depth > maxDepth {
			kept = append(kept, "null"...)
		} else if !wasDeep {
			kept = append(kept, b)
		}
	}
	return kept
}
