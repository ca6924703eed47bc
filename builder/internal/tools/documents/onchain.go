package documents

import (
	"encoding/base64"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/vectormcp/vector-mcp/builder/internal/txbuild"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/untrusted"
)

const (
	// maxOnChain leaves room in a transaction for its inputs and its signature.
	maxOnChain = 15_000

	uriScheme       = "vector-tx:"
	envelopeVersion = 1
	// maxChunk is the ledger's limit for a text in metadata, in bytes.
	maxChunk = 64
	// bytesMark is how indexes start the hex of a byte string, so no text may start with it.
	bytesMark = "0x"
)

// envelope is a document as the metadata of a transaction.
type envelope struct {
	Version   int      `json:"v"`
	Type      string   `json:"t"`
	MediaType string   `json:"m"`
	Chunks    []string `json:"d"`
}

type labelled struct {
	Document *envelope `json:"22084"`
}

// uriOf names the document that a transaction carries.
func uriOf(tx cardano.Hash32) string { return uriScheme + base64.RawURLEncoding.EncodeToString(tx[:]) }

// transactionOf accepts only the spelling that uriOf gives, so that a document has one URI.
func transactionOf(uri string) (tx cardano.Hash32, ok bool) {
	decoded, _ := base64.RawURLEncoding.DecodeString(strings.TrimPrefix(uri, uriScheme)) // the comparison catches an error
	copy(tx[:], decoded)
	return tx, uriOf(tx) == uri
}

func checkLabel(text string) error {
	if text == "" || len(text) > maxChunk || strings.HasPrefix(text, bytesMark) || !untrusted.IsPlain(text) {
		return fmt.Errorf("must be 1 to %d bytes of plain text that does not start with %s", maxChunk, bytesMark)
	}
	return nil
}

func checkContent(content string) error {
	switch {
	case content == "":
		return errors.New("is empty")
	case len(content) > maxOnChain:
		return fmt.Errorf("is %d bytes, and a transaction holds at most %d", len(content), maxOnChain)
	case !utf8.ValidString(content):
		return errors.New("must be UTF-8 text")
	case strings.Contains(content, "\x00") || strings.Contains(content, `\u0000`):
		return errors.New(`holds U+0000 or the characters \u0000, for which indexes drop the whole document`)
	}
	return nil
}

// chunk cuts text between characters, into pieces as long as fit.
func chunk(text string) (chunks []string) {
	if strings.HasPrefix(text, bytesMark) {
		chunks, text = []string{text[:1]}, text[1:]
	}
	for text != "" {
		end := min(len(text), maxChunk)
		for end < len(text) && (!utf8.RuneStart(text[end]) || strings.HasPrefix(text[end:], bytesMark)) {
			end--
		}
		chunks, text = append(chunks, text[:end]), text[end:]
	}
	return chunks
}

func (e envelope) metadata() ([]byte, error) {
	text, err := json.Marshal(labelled{&e})
	if err != nil {
		return nil, err
	}
	return txbuild.MetadataFromJSON(text)
}

// envelopeIn reads a transaction's metadata as an index gives it.
func envelopeIn(metadata jsontext.Value) (envelope, error) {
	var found labelled
	if metadata != nil && json.Unmarshal(metadata, &found) != nil {
		return envelope{}, errors.New("has something under label 22084 that is not a document")
	}
	e := found.Document
	mayBeBytes := func(text string) bool { return len(text) > maxChunk || strings.HasPrefix(text, bytesMark) }
	switch {
	case e == nil:
		return envelope{}, errors.New("carries no document")
	case e.Version != envelopeVersion:
		return envelope{}, fmt.Errorf("carries a document of version %d, and only version %d can be read", e.Version, envelopeVersion)
	case e.Type == "" || e.MediaType == "" || e.content() == "":
		return envelope{}, errors.New("carries a document without its type, its media type or any content")
	case mayBeBytes(e.Type) || mayBeBytes(e.MediaType) || slices.ContainsFunc(e.Chunks, mayBeBytes):
		return envelope{}, errors.New("carries a document with a part that is too long or is not text")
	}
	return *e, nil
}

func (e envelope) content() string { return strings.Join(e.Chunks, "") }
