package supplier

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"strings"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/receipt"
)

const (
	textType = "text/plain"
	jsonType = "application/json"
)

// lenient reads half of a surrogate pair, which a model's cut output can end with, as
// U+FFFD. JavaScript hashes it as that too.
var lenient = jsontext.AllowInvalidUTF8(true)

// Result is a finished job as its supplier reports it, not yet verified. It can be
// stored as JSON.
type Result struct {
	// Content is a stranger's text, or audio.
	Content []byte `json:"content"`
	// MediaType is one of a few that this package chooses, never the supplier's words.
	MediaType string `json:"mediaType"`
	// Truncated marks a chat answer that the model did not finish.
	Truncated bool `json:"truncated,omitzero"`
	// ResponseHash is computed from what arrived, for comparing with the receipt's.
	ResponseHash cardano.Hash32 `json:"responseHash"`
	// Receipt is JSON text. It and Signature are empty if the supplier gave none.
	Receipt   string      `json:"receipt"`
	Signature cardano.Hex `json:"signature"`
	// Submitted is the supplier's word for where the escrow now is, or zero.
	Submitted cardano.OutRef `json:"submitted,omitzero"`
}

// IsAudio reports whether the content is not text.
func (r Result) IsAudio() bool { return strings.HasPrefix(r.MediaType, "audio/") }

// ReadResult decodes the body of a poll's 200. A bad receipt does not fail it, since
// the result may have been paid for all the same.
func (k Kind) ReadResult(body []byte) (Result, error) {
	result, err := k.readContent(body)
	if err != nil {
		return Result{}, errors.New("is not the result of a " + string(k) + " job")
	}
	var proof struct {
		Receipt   jsontext.Value `json:"receipt"`
		Signature jsontext.Value `json:"receipt_signature"`
		Submitted jsontext.Value `json:"submitted_ref"`
	}
	_ = json.Unmarshal(body, &proof, lenient) // readContent has accepted the syntax
	if len(proof.Receipt) <= receipt.MaxSize {
		result.Receipt = strings.ToValidUTF8(string(proof.Receipt), "\uFFFD")
	}
	if json.Unmarshal(proof.Signature, &result.Signature) != nil || len(result.Signature) != 64 {
		result.Signature = nil
	}
	if json.Unmarshal(proof.Submitted, &result.Submitted) != nil {
		result.Submitted = cardano.OutRef{}
	}
	return result, nil
}

func (k Kind) readContent(body []byte) (Result, error) {
	switch k {
	case Chat:
		return readChat(body)
	case OCR:
		return readOCR(body)
	case Speech:
		return readSpeech(body)
	default:
		return readTemplate(body)
	}
}

var errNoContent = errors.New("no content")

func readTemplate(body []byte) (Result, error) {
	var reply struct {
		Choices []struct {
			Message struct {
				Content *string `json:"content"`
			} `json:"message"`
		} `json:"choices"`
	}
	if json.Unmarshal(body, &reply, lenient) != nil || len(reply.Choices) == 0 || reply.Choices[0].Message.Content == nil {
		return Result{}, errNoContent
	}
	content := []byte(*reply.Choices[0].Message.Content)
	return Result{Content: content, MediaType: textType, ResponseHash: receipt.Sum(content)}, nil
}

func readChat(body []byte) (result Result, err error) {
	var reply struct {
		Output            jsontext.Value `json:"output"`
		Status            string         `json:"status"`
		IncompleteDetails jsontext.Value `json:"incomplete_details"`
	}
	if json.Unmarshal(body, &reply, lenient) != nil || reply.Output.Kind() != '[' {
		return result, errNoContent
	}
	result.Content, result.MediaType = chatText(reply.Output)
	result.Truncated = reply.Status == "incomplete"
	result.ResponseHash, err = receipt.SumJSON(reply)
	return result, err
}

func readOCR(body []byte) (result Result, err error) {
	var reply struct {
		Content      *string `json:"content"`
		OutputFormat string  `json:"output_format"`
	}
	if json.Unmarshal(body, &reply, lenient) != nil || reply.Content == nil {
		return result, errNoContent
	}
	result.Content, result.MediaType = []byte(*reply.Content), textType
	switch reply.OutputFormat {
	case "markdown", "html":
		result.MediaType = "text/" + reply.OutputFormat
	case "json":
		result.MediaType = jsonType
	}
	result.ResponseHash, err = receipt.SumJSON(reply)
	return result, err
}

func readSpeech(body []byte) (Result, error) {
	var reply struct {
		Audio  []byte `json:"audio_b64"`
		Format string `json:"format"`
	}
	if json.Unmarshal(body, &reply, lenient) != nil || reply.Audio == nil {
		return Result{}, errNoContent
	}
	result := Result{Content: reply.Audio, MediaType: "audio/mpeg", ResponseHash: receipt.Sum(reply.Audio)}
	switch reply.Format {
	case "wav", "opus", "aac", "flac":
		result.MediaType = "audio/" + reply.Format
	}
	return result, nil
}
