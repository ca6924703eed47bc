package documents_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/builder/internal/tools/documents"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/tool"
)

func TestParseAgreesWithJavaScript(t *testing.T) {
	for text, want := range map[string]string{
		"\ufeff{\r\n \"z\": [1.0, 1e3, -0, 0.10, 1e21, 1e-7],\r\n \"a\": {}, \"n\": null }": `{"z":[1,1000,0,0.1,1e+21,1e-7],"a":{},"n":null}`,
		`{"b": true, "2026": 1, "07": 2, "9": []}`:                                          `{"9":[],"2026":1,"b":true,"07":2}`,
		`"\u00e9\/<&>\u000a\u0001"`:                                                         `"é/<&>\n\u0001"`,
	} {
		document, err := documents.Parse(text)
		require.NoError(t, err)
		assert.Equal(t, want, string(document))
	}
}

func TestParseKeepsDigitsThatJavaScriptWouldLose(t *testing.T) {
	const exact = `[9007199254740993,0.12345678901234567890123,1e999,1e-999]`
	document, err := documents.Parse(exact)
	require.NoError(t, err)
	assert.Equal(t, exact, string(document))
}

func TestParseRefusals(t *testing.T) {
	for want, text := range map[string]string{
		"is empty":           " ",
		"not valid JSON":     `{"a": [1}`,
		"see byte 6":         `{"a": `,
		"repeats a name":     `{"a": 1, "a": 2}`,
		"nothing after it":   `{} {}`,
		"more than 64 level": strings.Repeat("[", 65) + strings.Repeat("]", 65),
		"the most is 262144": `"` + strings.Repeat("a", documents.MaxBytes) + `"`,
	} {
		_, err := documents.Parse(text)
		assert.ErrorContains(t, err, want)
	}
}

func TestUpload(t *testing.T) {
	const cid = "QmXerieiu5vW3ULbg2r9RAFRT6JiK5Eco52Ajdg4CjUeZz"
	document := documents.Document(`{"title":"x"}`)
	for name, c := range map[string]struct {
		status               int
		cidOn, sent, refusal string
	}{
		"CID on PUT":  {http.StatusOK, http.MethodPut, cid, ""},
		"CID on HEAD": {http.StatusOK, http.MethodHead, cid, ""},
		"no CID":      {http.StatusOK, "", "", "gave no CID"},
		"not a CID":   {http.StatusOK, http.MethodPut, "a b", "gave no CID"},
		"denied":      {http.StatusForbidden, "", "", "answered 403"},
	} {
		t.Run(name, func(t *testing.T) {
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				assert.Equal(t, "/papers/proposal-"+document.Hash().String()[:16]+".json", r.URL.Path)
				assert.Regexp(t, `^AWS4-HMAC-SHA256 Credential=access/\d{8}/auto/s3/aws4_request`, r.Header.Get("Authorization"))
				if body, _ := io.ReadAll(r.Body); r.Method == http.MethodPut {
					assert.EqualValues(t, document, body)
				}
				if r.Method == c.cidOn {
					w.Header().Set("x-amz-meta-cid", c.sent)
				}
				w.WriteHeader(c.status)
			}))
			defer server.Close()
			bucket := documents.Bucket{Endpoint: server.URL, Region: "auto", AccessKey: "access", SecretKey: "secret", Name: "papers"}
			got, err := bucket.Upload(tool.WithCaller(t.Context(), tool.ProcessOwner()), "proposal", document)
			if c.refusal == "" {
				require.NoError(t, err)
				assert.Equal(t, cid, got)
				return
			}
			require.ErrorContains(t, err, c.refusal)
			assert.Equal(t, documents.CodeUploadFailed, fault.CodeOf(err))
			assert.NotContains(t, err.Error(), server.URL)
		})
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{`{"b":1.50,"7":[null,"\u00e9"]}`, `[1e999,-0,9007199254740993]`, `{"a":{"a":`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		document, err := documents.Parse(text)
		if err != nil || len(document) > documents.MaxBytes {
			return
		}
		again, err := documents.Parse(string(document))
		require.NoError(t, err)
		require.Equal(t, document, again)
	})
}
