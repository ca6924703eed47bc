package e2e

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"github.com/johannesboyne/gofakes3"
	"github.com/johannesboyne/gofakes3/backend/s3mem"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/e2e/harness"
)

const (
	bucketName   = "papers"
	bucketSecret = "bucket-secret"
	bucketRegion = "auto"
)

// ipfsBucket is an S3 server that checks signatures and answers with a CID, as Filebase does.
type ipfsBucket struct {
	*s3mem.Backend
	url string
}

func startBucket(t *testing.T) ipfsBucket {
	t.Helper()
	store := s3mem.New()
	require.NoError(t, store.CreateBucket(bucketName))
	s3 := gofakes3.New(store).Server()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		if !hasSignatureV4(r, body) {
			http.Error(w, "<Error><Code>SignatureDoesNotMatch</Code></Error>", http.StatusForbidden)
			return
		}
		w.Header().Set("x-amz-meta-cid", cidOf(string(body)))
		s3.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	return ipfsBucket{store, server.URL}
}

func cidOf(content string) string { return "Qm" + documentHash(content)[:44] }

func hasSignatureV4(r *http.Request, body []byte) bool {
	claim := regexp.MustCompile(`Credential=access/(\d{8}/` + bucketRegion + `/s3/aws4_request), ?SignedHeaders=([^,]+), ?Signature=(\w+)`).
		FindStringSubmatch(r.Header.Get("Authorization"))
	if claim == nil {
		return false
	}
	r.Header.Set("Host", r.Host)
	canonical := r.Method + "\n" + r.URL.EscapedPath() + "\n\n"
	for name := range strings.SplitSeq(claim[2], ";") {
		canonical += name + ":" + r.Header.Get(name) + "\n"
	}
	canonical += fmt.Sprintf("\n%s\n%x", claim[2], sha256.Sum256(body))
	message := fmt.Sprintf("AWS4-HMAC-SHA256\n%s\n%s\n%x", r.Header.Get("X-Amz-Date"), claim[1], sha256.Sum256([]byte(canonical)))
	signature := []byte("AWS4" + bucketSecret)
	for _, part := range append(strings.Split(claim[1], "/"), message) {
		mac := hmac.New(sha256.New, signature)
		mac.Write([]byte(part))
		signature = mac.Sum(nil)
	}
	return fmt.Sprintf("%x", signature) == claim[3]
}

func (b ipfsBucket) env(secret string) []string {
	return []string{
		"FILEBASE_ENDPOINT=" + b.url + "/", "FILEBASE_REGION=" + bucketRegion, "FILEBASE_BUCKET=" + bucketName,
		"FILEBASE_ACCESS_KEY=access", "FILEBASE_SECRET_KEY=" + secret,
	}
}

func (b ipfsBucket) objects(t *testing.T) map[string]string {
	t.Helper()
	listed, err := b.ListBucket(bucketName, nil, gofakes3.ListBucketPage{})
	require.NoError(t, err)
	objects := map[string]string{}
	for _, entry := range listed.Contents {
		object, err := b.GetObject(bucketName, entry.Key, nil)
		require.NoError(t, err)
		content, err := io.ReadAll(object.Contents)
		require.NoError(t, err)
		objects[entry.Key] = string(content)
	}
	return objects
}

func withDocument(document string, stake int) harness.Args {
	return harness.Args{"proposalType": "GeneralSuggestion", "stakeApex": stake, "proposalDocument": document}
}

func TestModuleUploadsExactlyWhatItHashes(t *testing.T) {
	t.Parallel()
	bucket := startBucket(t)
	builder := harness.StartBuilder(t, bucket.env(bucketSecret)...)
	s := newStaker(t, builder, "writer")

	builder.Refused(moduleBuild+"proposal_lock", s.args(withDocument(`{"stake":"too low"}`, 24)))
	builder.Refused(moduleBuild+"proposal_lock", s.args(withDocument(`{"stake":"too high"}`, 400)))
	tooLong := builder.Refused(moduleBuild+"proposal_lock", s.args(withDocument(`"`+strings.Repeat("a", 256<<10)+`"`, 25)))
	assert.Contains(t, tooLong.Text, "the most is 262144")
	assert.Empty(t, bucket.objects(t))

	const first, change, second = `{"title":"Fünf","n":[1.5,9007199254740993]}`, `{"add":"detail"}`, `{"title":"Sechs"}`
	lock := s.build("proposal_lock", withDocument("\ufeff{\r\n  \"title\": \"F\\u00fcnf\",\r\n  \"n\": [1.50, 9007199254740993]\r\n}", 25))
	assert.Contains(t, lock.Text, "**IPFS CID:** "+cidOf(first))
	proposal := s.run("proposal_spend", harness.Args{"lockTxHash": s.send("proposal_lock", lock)})
	onChain := func(entity, content string) {
		item := builder.OK(moduleBrowse, harness.Args{"entity": entity}).Get("items.0")
		assert.Equal(t, documentHash(content), item.Get("documentHash").String())
		assert.Equal(t, "ipfs://"+cidOf(content), item.Get("storageUri").String())
	}
	onChain("proposals", first)
	s.run("critique", harness.Args{"proposalTxHash": proposal, "critiqueType": "Amendment", "stakeApex": 5, "critiqueDocument": harness.Args{"add": "detail"}})
	onChain("critiques", change)
	s.run("amend", harness.Args{"proposalTxHash": proposal, "proposalDocument": second})
	onChain("proposals", second)

	name := func(kind, content string) string { return kind + "-" + documentHash(content)[:16] + ".json" }
	assert.Equal(t, map[string]string{name("proposal", first): first, name("critique", change): change, name("proposal", second): second}, bucket.objects(t))
}

func TestModuleBuildsNothingIfTheUploadFails(t *testing.T) {
	t.Parallel()
	bucket := startBucket(t)
	builder := harness.StartBuilder(t, bucket.env("mistyped-secret")...)
	refused := builder.Refused(moduleBuild+"proposal_lock", newStaker(t, builder, "writer").args(withDocument(`{}`, 25)))
	assert.Equal(t, "upload_failed", refused.Code())
	assert.Contains(t, refused.Text, "answered 403")
	assert.NotContains(t, refused.Text, bucket.url)
	assert.NotContains(t, refused.Text+builder.Process.Log(), "mistyped-secret")
}
