package documents

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/rhnvrm/simples3"

	"github.com/vectormcp/vector-mcp/builder/internal/config"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/tool"
)

const (
	// CodeUploadFailed reports a document that could not be stored.
	CodeUploadFailed fault.Code = "upload_failed"
	// CodeUploadForbidden refuses a caller who may not use the operator's bucket.
	CodeUploadForbidden fault.Code = "upload_forbidden"
)

const (
	// MaxCID is well above the 46 or 59 characters of the usual forms.
	MaxCID = 100

	cidHeader     = "X-Amz-Meta-Cid"
	uploadTimeout = 30 * time.Second
)

// Bucket is where documents are uploaded.
type Bucket config.Bucket

// Upload stores a document under a name made of kind and its hash, and returns its CID.
func (b *Bucket) Upload(ctx context.Context, kind string, document Document) (string, error) {
	if !tool.CallerOf(ctx).Trusted {
		return "", fault.New(CodeUploadForbidden, "this builder uploads documents only for callers on its own machine or with a token, so nothing was built. "+
			"Store the document yourself, and pass its hash with storageUri. As JSON without white space, it hashes to %s.", document.Hash())
	}
	ctx, cancel := context.WithTimeout(ctx, uploadTimeout)
	defer cancel()
	last := &exchange{ctx: ctx}
	client := simples3.New(b.Region, b.AccessKey, b.SecretKey).SetEndpoint(b.Endpoint).SetClient(&http.Client{
		Transport:     last,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	})
	key := kind + "-" + document.Hash().String()[:16] + ".json"
	_, err := client.FilePut(simples3.UploadInput{Bucket: b.Name, ObjectKey: key, ContentType: "application/json", Body: bytes.NewReader(document)})
	if err == nil && last.cid == "" {
		_, err = client.FileDetails(simples3.DetailsInput{Bucket: b.Name, ObjectKey: key})
	}
	switch {
	case err != nil && last.status == 0:
		return "", failed("could not be reached", "Try again").Because(err)
	case err != nil:
		return "", failed(fmt.Sprintf("answered %d", last.status), "If it lasts, the operator should check the FILEBASE_ settings. Try again").Because(err)
	case !isCID(last.cid):
		return "", failed("gave no CID", "The operator must use an IPFS bucket. Ask for that")
	}
	return last.cid, nil
}

func failed(what, advice string) *fault.Error {
	return fault.New(CodeUploadFailed, "the document store %s, so nothing was built. %s, or store the document yourself and pass its hash with storageUri.", what, advice)
}

func isCID(text string) bool {
	notAlphanumeric := func(r rune) bool { return (r < '0' || r > '9') && (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') }
	return text != "" && len(text) <= MaxCID && !strings.ContainsFunc(text, notAlphanumeric)
}

// exchange gives the S3 library's requests a context, and keeps what it hides of the last reply.
type exchange struct {
	ctx    context.Context
	status int
	cid    string
}

func (e *exchange) RoundTrip(request *http.Request) (*http.Response, error) {
	e.status = 0
	response, err := http.DefaultTransport.RoundTrip(request.WithContext(e.ctx))
	if err == nil {
		const maxReply = 64 << 10
		e.status, e.cid = response.StatusCode, response.Header.Get(cidHeader)
		response.Body = http.MaxBytesReader(nil, response.Body, maxReply)
	}
	return response, err
}
