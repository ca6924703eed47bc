package receipt

import (
	"crypto/ed25519"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/sharedtest"
)

type signedVector struct {
	SupplierSeed, SupplierPublicKey, Signature cardano.Hex
	Receipt                                    jsontext.Value
	CanonicalReceipt                           string
	RequestSpecHash, ResultReceiptHash         cardano.Hash32
}

type vectorFile struct {
	CanonicalJSON []struct {
		Name, InputJSON, Canonical string
		SHA256                     cardano.Hash32
	}
	TemplateJob signedVector
}

func vectors(t testing.TB) (v vectorFile) {
	content, err := os.ReadFile("testdata/vectors.json")
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(content, &v, json.MatchCaseInsensitiveNames(true)))
	require.NotEmpty(t, v.CanonicalJSON)
	return v
}

func TestCanonicalJSON(t *testing.T) {
	for _, c := range vectors(t).CanonicalJSON {
		text, err := Canonical([]byte(c.InputJSON))
		require.NoError(t, err, c.Name)
		assert.Equal(t, c.Canonical, string(text), c.Name)
		assert.Equal(t, c.SHA256, Sum(text), c.Name)
	}
	tooDeep := strings.Repeat("[", MaxDepth+1) + strings.Repeat("]", MaxDepth+1)
	for _, text := range []string{``, `[`, `{"a":1`, `1 2`, `1e999`, `{"a":1,"a":2}`, `{"\u00e9":1,"e\u0301":2}`, tooDeep} {
		_, err := Canonical([]byte(text))
		assert.Error(t, err, text)
	}
}

func (v signedVector) check(t *testing.T) []byte {
	read, message, err := Read(v.Receipt)
	require.NoError(t, err)
	assert.Equal(t, v.CanonicalReceipt, string(message))
	written, err := read.Message()
	require.NoError(t, err)
	assert.Equal(t, message, written)
	assert.True(t, ed25519.Verify(ed25519.PublicKey(v.SupplierPublicKey), message, v.Signature))
	assert.Equal(t, v.ResultReceiptHash, ResultHash(message, v.Signature))
	return message
}

func TestTheTemplatesReceipt(t *testing.T) {
	job := vectors(t).TemplateJob
	assert.Equal(t, []byte(job.Signature), ed25519.Sign(ed25519.NewKeyFromSeed(job.SupplierSeed), job.check(t)))
	spec, err := SpecHash("demo.text.stats.v1", "stats-v1", 0)
	require.NoError(t, err)
	assert.Equal(t, job.RequestSpecHash, spec)
}

func TestALegacyReceipt(t *testing.T) {
	var shared struct{ LegacyReceipt signedVector }
	require.NoError(t, json.Unmarshal(sharedtest.Read(t, "data/marketplace-vectors.json"), &shared, json.MatchCaseInsensitiveNames(true)))
	shared.LegacyReceipt.check(t)
}

func TestAReceiptHasExactlyItsFields(t *testing.T) {
	good := vectors(t).TemplateJob.CanonicalReceipt
	for replacement, want := range map[string]string{
		``:                         "lacks",
		`,"wallclock_ms":null`:     "wallclock_ms",
		`,"wallclock_ms":-1`:       "malformed wallclock_ms",
		`,"wallclock_ms":1,"x":1`:  "not one of",
		`,"model":"another"`:       "each field once",
		strings.Repeat(" ", 5_000): "at most 4096",
	} {
		_, _, err := Read([]byte(strings.Replace(good, `,"wallclock_ms":1234`, replacement, 1)))
		assert.ErrorContains(t, err, want)
	}
	r, message, err := Read([]byte(strings.Replace(good, ":1234", ":1234.5", 1)))
	require.NoError(t, err)
	assert.Contains(t, string(message), ":1234.5")

	for _, spoil := range []func(*Receipt){
		func(r *Receipt) { r.Model = "" },
		func(r *Receipt) { r.WallclockMS = MaxCount + 1 },
		func(r *Receipt) { r.AgentDID = strings.ToUpper(r.AgentDID) },
	} {
		spoilt := r
		spoil(&spoilt)
		_, err := spoilt.Message()
		assert.Error(t, err)
	}
}

func FuzzCanonical(f *testing.F) {
	v := vectors(f)
	f.Add([]byte(v.TemplateJob.CanonicalReceipt))
	for _, c := range v.CanonicalJSON {
		f.Add([]byte(c.InputJSON))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		_, _, _ = Read(text)
		if out, err := Canonical(text); err == nil {
			require.True(t, jsontext.Value(out).IsValid())
		}
	})
}
