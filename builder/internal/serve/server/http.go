package server

import (
	"bytes"
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"io"
	"log/slog"
	"mime"
	"net/http"
	"strconv"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/tool"
)

// MaxBodyBytes bounds a request. The largest transaction is 33 kB in hex.
const MaxBodyBytes = 1 << 20

// ServeHTTP answers /mcp, /health and /ready.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	who := &request{id: requestID(r.Header.Get("X-Request-Id")), caller: tool.Caller{ID: clientOf(r, s.config.Access.TrustedProxies)}}
	w.Header().Set("X-Request-Id", who.id)
	if refusal := s.route(w, r, who); refusal != nil {
		s.refuse(withRequest(r.Context(), who), w, refusal)
	}
}

// refusal is an answer given before any tool is reached.
type refusal struct {
	status int
	fault  *fault.Error
}

func (s *Server) route(w http.ResponseWriter, r *http.Request, who *request) *refusal {
	if failure := s.checkOrigin(w.Header(), r.Header.Get("Origin")); failure != nil {
		return &refusal{http.StatusForbidden, failure}
	}
	switch path := r.URL.Path; {
	case path != "/mcp" && path != "/health" && path != "/ready":
		return &refusal{http.StatusNotFound, fault.New(fault.NotFound, "Not found. MCP is served at /mcp, as Streamable HTTP.")}
	case r.Method == http.MethodOptions:
		answerPreflight(w, r)
	case path == "/health":
		answerHealth(w)
	case path == "/ready":
		s.answerReady(w, r)
	default:
		return s.serveMCP(w, r, who)
	}
	return nil
}

func (s *Server) serveMCP(w http.ResponseWriter, r *http.Request, who *request) *refusal {
	if failure := s.checkHost(r); failure != nil {
		return &refusal{http.StatusForbidden, failure}
	}
	if failure := s.identify(r, who); failure != nil {
		w.Header().Set("WWW-Authenticate", "Bearer")
		return &refusal{http.StatusUnauthorized, failure}
	}
	if r.Method != http.MethodPost {
		w.Header().Set("Allow", "POST, OPTIONS")
		return &refusal{http.StatusMethodNotAllowed, fault.New(BadRequest, "Use POST: this builder keeps no sessions or standing streams.")}
	}
	if failure := s.requests.enter(who.caller.ID); failure != nil {
		w.Header().Set("Retry-After", "1")
		return &refusal{http.StatusTooManyRequests, failure}
	}
	defer s.requests.leave(who.caller.ID)
	body, refused := readBody(w, r)
	if refused != nil {
		return refused
	}
	return s.dispatch(w, r, who, body)
}

func readBody(w http.ResponseWriter, r *http.Request) ([]byte, *refusal) {
	if mediaType, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); mediaType != "application/json" {
		return nil, &refusal{http.StatusUnsupportedMediaType, fault.New(BadRequest, "The Content-Type must be application/json.")}
	}
	var body []byte
	var err error
	if r.ContentLength <= MaxBodyBytes {
		body, err = io.ReadAll(http.MaxBytesReader(w, r.Body, MaxBodyBytes))
	}
	if _, over := errors.AsType[*http.MaxBytesError](err); over || r.ContentLength > MaxBodyBytes {
		return nil, &refusal{http.StatusRequestEntityTooLarge, fault.New(fault.TooLarge, "The request is too large: the most is %d bytes.", MaxBodyBytes)}
	}
	if err != nil {
		return nil, &refusal{http.StatusBadRequest, fault.New(BadRequest, "The request's body did not arrive whole.")}
	}
	if tool.HasTooManyTokens(body) {
		return nil, &refusal{http.StatusRequestEntityTooLarge, fault.New(fault.TooLarge, "The request is too large: the most is %d JSON tokens.", tool.MaxTokens)}
	}
	return body, nil
}

// envelope is as much of a message as cancellation needs.
type envelope struct {
	ID     jsontext.Value `json:"id"`
	Method mcp.MCPMethod  `json:"method"`
	Params struct {
		RequestID jsontext.Value `json:"requestId"`
	} `json:"params"`
}

func (s *Server) dispatch(w http.ResponseWriter, r *http.Request, who *request, body []byte) *refusal {
	var message envelope
	// A repeated name in the arguments is for the tool to refuse, and mcp-go refuses any other.
	if err := json.Unmarshal(body, &message, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true)); err != nil {
		if !jsontext.Value(body).IsValid() {
			return &refusal{http.StatusBadRequest, fault.New(notJSON, "The request's body is not valid JSON.")}
		}
		return &refusal{http.StatusBadRequest, fault.New(BadRequest, "The body must be one JSON-RPC message with an object for params, not a batch.")}
	}
	who.messageID = string(message.ID)
	ctx := withRequest(r.Context(), who)
	switch message.Method {
	case mcp.MethodNotificationCancelled:
		s.running.cancel(callKey{who.caller.ID, string(message.Params.RequestID)})
		w.WriteHeader(http.StatusAccepted)
		return nil
	case mcp.MethodSubscriptionsListen:
		var cancel context.CancelFunc
		ctx, cancel = context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(s.draining, cancel)()
	}
	r = r.WithContext(ctx)
	r.Body = io.NopCloser(bytes.NewReader(body))
	// mcp-go would take a session id on trust, and refuse two calls in it that share an id.
	r.Header.Del("Mcp-Session-Id")
	s.transport.ServeHTTP(w, r)
	return nil
}

const notJSON fault.Code = "invalid_json"

// refuse answers with a JSON-RPC error, which MCP clients know how to show.
func (s *Server) refuse(ctx context.Context, w http.ResponseWriter, r *refusal) {
	s.config.Metrics.observeRefusal(r.fault.Code)
	slog.LogAttrs(ctx, slog.LevelDebug, "request refused", slog.Int("status", r.status), slog.String("code", string(r.fault.Code)))
	type detail struct {
		Code      fault.Code `json:"code"`
		RequestID string     `json:"requestId"`
	}
	code := mcp.INVALID_REQUEST
	if r.fault.Code == notJSON {
		code = mcp.PARSE_ERROR
	}
	writeJSON(w, r.status, mcp.NewJSONRPCError(mcp.NewRequestId(nil), code, r.fault.Message, detail{r.fault.Code, requestOf(ctx).id}))
}

func writeJSON[T any](w http.ResponseWriter, status int, value T) {
	body, _ := json.Marshal(value, json.Deterministic(true)) // Our own types always encode.
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	w.WriteHeader(status)
	_, _ = w.Write(body) // A client that has gone needs no answer.
}
