package supplier

import (
	"cmp"
	"encoding/base64"
	"encoding/json/v2"
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/receipt"
	"github.com/vectormcp/vector-mcp/pkg/untrusted"
)

// Kind is the variant of the protocol that a capability speaks.
type Kind string

// The kinds. A Session is a conversation of many requests, which no Job can hold.
const (
	Template Kind = "template"
	Chat     Kind = "chat"
	OCR      Kind = "ocr"
	Speech   Kind = "speech"
	Session  Kind = "session"
)

// KindOf goes by the start of a capability's id.
func KindOf(capability string) Kind {
	switch {
	case strings.HasPrefix(capability, "llm.text.generate."):
		return Chat
	case strings.HasPrefix(capability, "ocr.page.extract."):
		return OCR
	case strings.HasPrefix(capability, "audio.synthesize."):
		return Speech
	case strings.HasPrefix(capability, "llm.chat."):
		return Session
	default:
		return Template
	}
}

// Route is where a job is posted. It is polled at Route + "/" + its id.
func (k Kind) Route() string {
	switch k {
	case Chat:
		return "/v1/responses"
	case OCR:
		return "/v1/ocr/extract"
	case Speech:
		return "/v1/audio/synthesize"
	default:
		return "/v1/job"
	}
}

const (
	// MaxBody is the size of the largest request that a supplier reads, OCR apart.
	MaxBody = 1 << 20
	// MaxImage is the size of the largest image, which is 12,000,000 characters in base64.
	MaxImage = 9_000_000
)

// Job is a request in the form that is sent and hashed. It can be stored as JSON.
type Job struct {
	Kind Kind `json:"kind"`
	// Content is a Template job's payload, or the whole body of any other.
	Content string `json:"content"`
}

// PromptHash is what the job's escrow commits to.
func (j Job) PromptHash() cardano.Hash32 { return receipt.Sum([]byte(j.Content)) }

func (j Job) body(escrow cardano.OutRef) ([]byte, error) {
	if j.Kind != Template {
		return []byte(j.Content), nil
	}
	return json.Marshal(Request{Escrow: escrow.String(), Payload: j.Content})
}

// Input is what a buyer asks. A supplier that refuses it leaves the coin locked until
// the deadline, so NewJob checks it before any escrow is posted.
type Input struct {
	// Text is a Template job's request, a Chat's one message or the words to speak.
	Text string
	// Image is the page for OCR: PNG, JPEG or WebP.
	Image []byte
	// Request is a JSON object with fields of the route's body, for the kinds other
	// than Template. It holds the options, and may hold the text or image as well.
	Request []byte
}

// NewJob prepares a job for an advert with this capability and max_output_tokens.
func NewJob(capability string, maxOutputTokens uint64, in Input) (job Job, err error) {
	var content []byte
	switch job.Kind = KindOf(capability); {
	case job.Kind == Session:
		err = fault.New(fault.InvalidArgument, "llm.chat.* suppliers sell a session of many messages, which cannot be hired as one job. Choose an llm.text.generate.* supplier.")
	case job.Kind != OCR && in.Image != nil:
		err = fault.New(fault.InvalidArgument, "only ocr.page.extract.* suppliers take an image.")
	case job.Kind == Chat:
		content, err = chatBody(in, maxOutputTokens)
	case job.Kind == OCR:
		content, err = ocrBody(in)
	case job.Kind == Speech:
		content, err = speechBody(in)
	default:
		content, err = templatePayload(in)
	}
	if err != nil {
		return Job{}, err
	}
	if job.Content = string(content); job.Kind == OCR {
		return job, nil
	}
	body, err := job.body(cardano.OutRef{Index: 1<<16 - 1})
	if len(body) > MaxBody {
		return Job{}, fault.New(fault.TooLarge, "the job is %d bytes as it is sent, and a supplier reads at most %d.", len(body), MaxBody)
	}
	return job, err
}

var errNoText = fault.Invalid("payload", "is required, and must not be empty.")

func templatePayload(in Input) ([]byte, error) {
	switch {
	case len(in.Request) > 0:
		return nil, fault.Invalid("request", "is for chat, OCR and speech suppliers. Give this one its text, or its JSON as text, in payload.")
	case in.Text == "":
		return nil, errNoText
	}
	return receipt.Marshal([]Message{{Role: "user", Content: in.Text}})
}

// Unwrap gives the request in a Template job's payload. Buyers wrap it as one user
// message; any other payload is its own request.
func Unwrap(payload string) string {
	var messages []Message
	if json.Unmarshal([]byte(payload), &messages, json.RejectUnknownMembers(true)) == nil && len(messages) == 1 && messages[0].Role == "user" {
		return messages[0].Content
	}
	return payload
}

func ocrBody(in Input) ([]byte, error) {
	var body struct {
		Image        string `json:"image_b64"`
		MIME         string `json:"mime"`
		OutputFormat string `json:"output_format"`
	}
	if err := readRequest(in.Request, &body, "image_b64, mime and output_format"); err != nil {
		return nil, err
	}
	image := in.Image
	switch {
	case in.Text != "":
		return nil, fault.Invalid("payload", "an OCR supplier takes an image, and no text.")
	case (image == nil) == (body.Image == ""):
		return nil, fault.Invalid("request", "an OCR supplier needs one image: a file, or image_b64.")
	case image == nil:
		var err error
		if image, err = base64.StdEncoding.DecodeString(body.Image); err != nil {
			return nil, fault.Invalid("request.image_b64", "must be standard base64, without a data: prefix.")
		}
	}
	if len(image) > MaxImage {
		return nil, fault.New(fault.TooLarge, "the image is %d bytes, and an OCR supplier takes at most %d.", len(image), MaxImage)
	}
	found := http.DetectContentType(image)
	if !slices.Contains([]string{"image/png", "image/jpeg", "image/webp"}, found) {
		return nil, fault.New(fault.InvalidArgument, "the image must be a PNG, JPEG or WebP file, and its content is %s.", found)
	}
	if body.MIME != "" && body.MIME != found {
		return nil, fault.Invalid("request.mime", "does not match the image, which is %s.", found)
	}
	body.Image, body.MIME = base64.StdEncoding.EncodeToString(image), found
	if err := choose("output_format", &body.OutputFormat, "markdown", "html", "json"); err != nil {
		return nil, err
	}
	return receipt.Marshal(body)
}

func speechBody(in Input) ([]byte, error) {
	var body struct {
		Text   string  `json:"text"`
		Voice  string  `json:"voice"`
		Format string  `json:"format"`
		Speed  float64 `json:"speed"`
	}
	if err := readRequest(in.Request, &body, "text, voice, format and speed"); err != nil {
		return nil, err
	}
	if in.Text != "" && body.Text != "" {
		return nil, fault.Invalid("request.text", "is given as the payload too. Give one of them.")
	}
	if body.Text = cmp.Or(in.Text, body.Text); body.Text == "" {
		return nil, errNoText
	}
	if body.Speed = cmp.Or(body.Speed, 1); body.Speed < 0.5 || body.Speed > 1.5 {
		return nil, fault.Invalid("request.speed", "must be from 0.5 to 1.5.")
	}
	if err := cmp.Or(
		choose("voice", &body.Voice, "alloy", "echo", "fable", "onyx", "nova", "shimmer", "lessac"),
		choose("format", &body.Format, "mp3", "wav", "opus", "aac", "flac"),
	); err != nil {
		return nil, err
	}
	return receipt.Marshal(body)
}

// choose makes the first option the default.
func choose(field string, value *string, options ...string) error {
	if *value = cmp.Or(strings.ToLower(*value), options[0]); !slices.Contains(options, *value) {
		return fault.Invalid("request."+field, "must be one of %s.", strings.Join(options, ", "))
	}
	return nil
}

func readRequest[T any](request []byte, into *T, names string) error {
	if len(request) == 0 {
		return nil
	}
	err := json.Unmarshal(request, into, json.RejectUnknownMembers(true))
	if wrong, ok := errors.AsType[*json.SemanticError](err); ok && wrong.JSONPointer != "" {
		return fault.Invalid("request", "%s is unknown or of the wrong type; the names are %s.", untrusted.Quote(wrong.JSONPointer.LastToken(), 64), names)
	} else if err != nil {
		return fault.Invalid("request", "must be a JSON object with any of %s.", names)
	}
	return nil
}
