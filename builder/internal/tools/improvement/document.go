package improvement

import (
	"context"
	"regexp"
	"strings"
	"sync"

	"github.com/vectormcp/vector-mcp/builder/internal/tools/documents"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/kit"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/tool"
	"github.com/vectormcp/vector-mcp/pkg/untrusted"
)

// maxText bounds a URI or a description in a datum, in bytes. With it, the least
// stake still covers the ledger's minimum for the output.
const maxText = 512

// document is the text behind a proposal or a critique.
type document struct {
	Hash cardano.Hash32 `json:"documentHash"`
	URI  string         `json:"storageUri"`
	CID  string         `json:"ipfsCid,omitzero"`

	kind kind
	// content is nil for a document that the caller has stored.
	content documents.Document
}

// newDocument takes a document to upload, or else a hash and a URI. Until the upload,
// the URI is a blank as long as any that can come of it.
func (t *tools) newDocument(ctx context.Context, k kind, text tool.JSON, hash *cardano.Hash32, uri string) (document, error) {
	documentField, hashField := string(k)+"Document", string(k)+"Hash"
	switch {
	case text != "":
	case hash == nil || uri == "":
		return document{}, fault.Invalid(documentField, "give it, or both %s and storageUri.", hashField)
	default:
		return document{Hash: *hash, URI: uri, kind: k}, checkText("storageUri", uri, untrusted.IsPlain(uri))
	}
	content, err := documents.Parse(string(text))
	if err != nil {
		return document{}, fault.Invalid(documentField, "%v.", err)
	}
	if t.settings.Bucket == nil || !tool.CallerOf(ctx).Trusted {
		why := "has no FILEBASE_ credentials, so it cannot upload"
		if t.settings.Bucket != nil {
			why = "uploads only for callers on its own machine or with an access token"
		}
		return document{}, fault.New(CodeNoStorage, "this builder %s. Put the document on the chain with vector_build_document_publish (toolset documents), or store it yourself. Then leave out %s and pass storageUri with %s, the BLAKE2b-256 of the stored bytes. As JSON without white space, this document hashes to %s.",
			why, documentField, hashField, content.Hash())
	}
	return document{Hash: content.Hash(), URI: "ipfs://" + strings.Repeat("0", documents.MaxCID), kind: k, content: content}, nil
}

func checkText(field, text string, plain bool) error {
	switch {
	case len(text) > maxText:
		return fault.Invalid(field, "is %d bytes in UTF-8; the most is %d.", len(text), maxText)
	case !plain:
		return fault.Invalid(field, "must be one line, without control or invisible characters.")
	}
	return nil
}

// publish cannot be undone, so it comes after every check.
func (t *tools) publish(ctx context.Context, p *document) (err error) {
	if p.content != nil {
		p.CID, err = (*documents.Bucket)(t.settings.Bucket).Upload(ctx, string(p.kind), p.content)
		p.URI = "ipfs://" + p.CID
	}
	return err
}

func (p document) rows() []kit.Row {
	hashLabel := "Hash"
	if p.kind == kindCritique && p.CID != "" {
		hashLabel = "Hash (auto-computed)"
	}
	return []kit.Row{{Label: "Storage", Value: showURI(p.URI)}, {Label: hashLabel, Value: p.Hash.String()}, {Label: "IPFS CID", Value: p.CID}}
}

var cidURI = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^ipfs://[0-9A-Za-z]{1,100}$`) })

// showURI leaves a bare CID unquoted, since it can say nothing.
func showURI(uri string) string {
	if cidURI().MatchString(uri) {
		return uri
	}
	return untrusted.Quote(uri, maxText)
}
