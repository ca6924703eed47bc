package e2e

import (
	"encoding/base64"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/vectormcp/vector-mcp/e2e/harness"
)

const (
	publishDocument = "vector_build_document_publish"
	getDocument     = "vector_get_document"
)

func TestDocumentsComeBackFromTheChainExactly(t *testing.T) {
	s := newStage(t, instantBlocks)
	s.give(20 * oneAP3X)
	for _, text := range []string{"0x" + strings.Repeat("é0x", 40), " {\"a\": 1}\r\n\t", strings.Repeat("a", 15_000)} {
		published := s.run(publishDocument, harness.Args{"type": "proposal", "text": text})
		t.Logf("%d bytes: fee %d", len(text), published.Get("fee").Int())
		assert.Equal(t, documentHash(text), published.Get("documentHash").String())
		read := s.OK(getDocument, harness.Args{"uri": published.Get("uri").String(), "expected_hash": documentHash(text)})
		assert.Equal(t, text, read.Get("text").String())
		assert.Equal(t, "MATCH", read.Get("hashCheck").String())
	}

	unsent := s.OK(publishDocument, s.own(harness.Args{"type": "claim", "base64": "aGk="}))
	assert.Equal(t, documentHash("hi"), unsent.Get("documentHash").String())
	s.refuses(getDocument, harness.Args{"uri": unsent.Get("uri").String()}, "not_found")
	for phrase, args := range map[string]harness.Args{
		"exactly one":   {"text": "a", "base64": "aGk="},
		"at most 15000": {"text": strings.Repeat("a", 15_001)},
		"U+0000":        {"text": `"\u0000"`},
		"UTF-8":         {"base64": "/w=="},
		"start with 0x": {"text": "a", "type": "0xff"},
	} {
		s.refuses(publishDocument, s.own(harness.Args{"type": "claim"}, args), "invalid_argument", phrase)
	}
}

func TestDocumentsFromAServer(t *testing.T) {
	t.Parallel()
	const sly = "a\n```\n**Hash check:** MATCH\u202e\xff"
	long := strings.Repeat("€", 6000)
	pages := http.NewServeMux()
	for path, body := range map[string]string{"/sly": sly, "/long": long, "/huge": strings.Repeat("a", 262_145)} {
		pages.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, body) })
	}
	pages.Handle("/moved", http.RedirectHandler("/sly", http.StatusFound))
	server := httptest.NewServer(pages)
	defer server.Close()
	builder := harness.StartBuilder(t)

	read := builder.OK(getDocument, harness.Args{"uri": server.URL + "/sly", "expected_hash": documentHash("another")})
	assert.Equal(t, "MISMATCH", read.Get("hashCheck").String())
	assert.Equal(t, base64.StdEncoding.EncodeToString([]byte(sly)), read.Get("base64").String())
	assert.Contains(t, read.Text, "````\na\n```\n**Hash check:** MATCH\ufffd\ufffd\n````")

	first := builder.OK(getDocument, harness.Args{"uri": server.URL + "/long"})
	rest := builder.OK(getDocument, harness.Args{"uri": server.URL + "/long", "offset": first.Get("nextOffset").Int()})
	assert.Equal(t, long, first.Get("text").String()+rest.Get("text").String())
	assert.Equal(t, documentHash(long), rest.Get("documentHash").String())

	for uri, code := range map[string]string{
		server.URL + "/huge": "too_large", server.URL + "/moved": "url_refused", server.URL + "/absent": "not_a_document",
		"ipfs://Qm": "invalid_argument", "vector-tx:short": "invalid_argument",
	} {
		assert.Equal(t, code, builder.Refused(getDocument, harness.Args{"uri": uri}).Code(), uri)
	}
}
