package devnet

import (
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"net/http"
	"path"
	"strconv"
	"strings"

	"github.com/vectormcp/vector-mcp/builder/internal/chain/koios"
)

// SubmitPath is where the submit API is served. Ogmios and Koios take the root URL.
const SubmitPath = "/api/submit/tx"

// maxBody is ours: Ogmios and the submit API have no limit of their own.
const maxBody = 8 << 20

func (d *Devnet) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	// Clients join paths to a base URL with or without its last slash.
	switch route := path.Clean("/" + r.URL.Path); route {
	case "/":
		d.serveAs(Ogmios, w, r, d.serveOgmios)
	case "/health":
		d.serveAs(Ogmios, w, r, d.serveHealth)
	case SubmitPath:
		d.serveAs(SubmitAPI, w, r, d.serveSubmit)
	case "/devnet/fund":
		control(w, r, d.fundMany)
	case "/devnet/advance":
		control(w, r, d.advanceOrRestart)
	case "/devnet/rollback":
		control(w, r, Control(d, d.RollBack))
	case "/devnet/koios":
		control(w, r, Control(d, d.LagKoios))
	case "/devnet/fault":
		control(w, r, Control(d, d.Disrupt))
	case "/devnet/stats":
		writeJSON(w, http.StatusOK, d.Stats())
	default:
		if name, ok := strings.CutPrefix(route, koios.Prefix); ok {
			d.serveAs(Koios, w, r, func(w http.ResponseWriter, r *http.Request) { d.serveKoios(w, r, name) })
		} else {
			http.NotFound(w, r)
		}
	}
}

// readPost returns a POST's body, or answers the request itself.
func readPost(w http.ResponseWriter, r *http.Request, limit int64) (body []byte, ok bool) {
	if r.Method != http.MethodPost {
		w.Header().Set("Allow", http.MethodPost)
		http.Error(w, "only POST is served here", http.StatusMethodNotAllowed)
		return nil, false
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, limit))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		http.Error(w, fmt.Sprintf("Payload too large: the most is %d bytes", limit), http.StatusRequestEntityTooLarge)
	} else if err != nil {
		http.Error(w, "the request broke off", http.StatusBadRequest)
	}
	return body, err == nil
}

func writeJSON(w http.ResponseWriter, status int, value any) {
	text, err := json.Marshal(value, tolerant)
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	writeParts(w, status, text)
}

// writeParts sends JSON that is already encoded.
func writeParts(w http.ResponseWriter, status int, parts ...[]byte) {
	size := 0
	for _, part := range parts {
		size += len(part)
	}
	w.Header().Set("Content-Type", "application/json; charset=utf-8")
	w.Header().Set("Content-Length", strconv.Itoa(size))
	w.WriteHeader(status)
	for _, part := range parts {
		_, _ = w.Write(part) // fails only if the client has gone
	}
}
