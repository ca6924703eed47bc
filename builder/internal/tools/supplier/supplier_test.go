package supplier

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/builder/internal/tools/outbound"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/network"
	"github.com/vectormcp/vector-mcp/pkg/receipt"
)

const (
	chatID   = "llm.text.generate.v1"
	ocrID    = "ocr.page.extract.v1"
	speechID = "audio.synthesize.v1"
	png      = "\x89PNG\r\n\x1a\n"
)

var escrow = cardano.Must[cardano.OutRef](strings.Repeat("2", 64) + "#0")

func serve(t *testing.T, handler http.HandlerFunc) Client {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return Client{HTTP: outbound.For(network.DevnetName), Endpoint: server.URL + "//"}
}

func TestEachKindAgreesWithTheVectors(t *testing.T) {
	var vectors struct {
		TemplateJob struct {
			Request, WirePayload, PostBody, Result string
			PromptHash, ResponseHash               cardano.Hash32
		}
		FleetHashes [6]struct {
			Body     jsontext.Value
			Preimage string
			SHA256   cardano.Hash32
		}
	}
	content, err := os.ReadFile("testdata/vectors.json")
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(content, &vectors, json.MatchCaseInsensitiveNames(true)))
	template, fleet := vectors.TemplateJob, vectors.FleetHashes
	done, err := json.Marshal(Done{Choices: Choices(template.Result), Escrow: escrow})
	require.NoError(t, err)
	assert.Equal(t, "{\"text\":\"1 < 2 & caf\u00e9\"}", Unwrap(template.WirePayload))
	assert.Equal(t, "[1]", Unwrap("[1]"))

	for _, c := range []struct {
		capability, route    string
		in                   Input
		sent, answer, result string
		prompt, response     cardano.Hash32
	}{
		{"demo.v1", "/v1/job", Input{Text: template.Request}, template.PostBody, string(done), template.Result, template.PromptHash, template.ResponseHash},
		{chatID, "/v1/responses", Input{Request: fleet[0].Body}, fleet[0].Preimage, string(fleet[1].Body), "Hello.", fleet[0].SHA256, fleet[1].SHA256},
		{chatID, "/v1/responses", Input{Text: "Say hello.", Request: []byte(`{"instructions":"Be brief.","top_p":null}`)}, fleet[0].Preimage, string(fleet[1].Body), "Hello.", fleet[0].SHA256, fleet[1].SHA256},
		{ocrID, "/v1/ocr/extract", Input{Image: []byte(png)}, fleet[2].Preimage, fleet[3].Preimage, "# Title\n", fleet[2].SHA256, fleet[3].SHA256},
		{ocrID, "/v1/ocr/extract", Input{Request: []byte(`{"image_b64":"iVBORw0K\r\nGgo="}`)}, fleet[2].Preimage, fleet[3].Preimage, "# Title\n", fleet[2].SHA256, fleet[3].SHA256},
		{speechID, "/v1/audio/synthesize", Input{Text: "Hello."}, fleet[4].Preimage, string(fleet[5].Body), "ID3\x04\x00", fleet[4].SHA256, fleet[5].SHA256},
	} {
		client := serve(t, func(w http.ResponseWriter, r *http.Request) {
			if r.Method == http.MethodGet {
				assert.Equal(t, c.route+"/job-1", r.URL.Path)
				fmt.Fprint(w, c.answer)
				return
			}
			body, _ := io.ReadAll(r.Body)
			assert.Equal(t, []string{c.route, escrow.String(), c.sent}, []string{r.URL.Path, r.Header.Get("X-Escrow-Ref"), string(body)})
			w.WriteHeader(http.StatusAccepted)
			assert.NoError(t, json.MarshalWrite(w, Progress{JobID: "job-1", Status: JobAccepted, Escrow: escrow}))
		})
		job, err := NewJob(c.capability, 256, c.in)
		require.NoError(t, err)
		assert.Equal(t, c.prompt, job.PromptHash())
		id, err := client.Send(t.Context(), escrow, job)
		require.NoError(t, err)
		result, err := client.Poll(t.Context(), job.Kind, escrow, id)
		require.NoError(t, err)
		assert.Equal(t, c.result, string(result.Content))
		assert.Equal(t, c.response, result.ResponseHash)
		assert.Equal(t, job.Kind == Speech, result.IsAudio())
	}
}

func TestChatKeepsWhatItDoesNotKnow(t *testing.T) {
	job, err := NewJob(chatID, 9, Input{Request: []byte(`{"tools":[],"temperature":0,"max_output_tokens":5,"input":[
		{"role":"assistant","content":"a","phase":null},{"type":"function_call_output","call_id":"c","output":"1"}]}`)})
	require.NoError(t, err)
	assert.Equal(t, `{"input":[{"content":[{"text":"a","type":"output_text"}],"phase":null,"role":"assistant","type":"message"},`+
		`{"call_id":"c","output":"1","type":"function_call_output"}],"max_output_tokens":5,"temperature":0,"tools":[]}`, job.Content)

	const call = `[{"type":"function_call","name":"f"}]`
	result, err := Chat.ReadResult([]byte(`{"status":"incomplete","output":` + call + `,"receipt_signature":7,"submitted_ref":"x"}`))
	require.NoError(t, err)
	assert.Equal(t, Result{Content: []byte(call), MediaType: jsonType, Truncated: true,
		ResponseHash: receipt.Sum([]byte(`{"incomplete_details":null,"output":[{"name":"f","type":"function_call"}],"status":"incomplete"}`))}, result)
}

func TestAJobThatWouldBeRefusedIsNotMade(t *testing.T) {
	for _, c := range []struct{ capability, text, image, request, want string }{
		{"demo.v1", "", "", "", "payload: is required"},
		{"demo.v1", "a", "", "{}", "request: is for chat"},
		{"demo.v1", "a", png, "", "only ocr"},
		{"demo.v1", strings.Repeat(`"`, MaxBody/4), "", "", "at most 1048576"},
		{"llm.chat.v1", "a", "", "", "session"},
		{chatID, "", "", `{"messages":[]}`, `"messages" is unknown`},
		{chatID, "a", "", `{"input":"b"}`, "Give one"},
		{chatID, "a", "", `{"stream":true}`, "streamed"},
		{chatID, "a", "", `{"temperature":3}`, "temperature"},
		{chatID, "", "", `{"input":[{"role":"user","content":[{"type":"input_image"}]}]}`, "item 0"},
		{ocrID, "", "%PDF-1.7", "", "application/pdf"},
		{ocrID, "", png, `{"mime":"image/jpeg"}`, "image/png"},
		{ocrID, "", "", `{"image_b64":"data:image/png;base64,AA=="}`, "standard base64"},
		{ocrID, "", "", "", "needs one image"},
		{speechID, "a", "", `{"voice":"bob"}`, "request.voice"},
		{speechID, "a", "", `{"speed":2}`, "request.speed"},
		{speechID, "a", "", `[`, "JSON object"},
	} {
		in := Input{Text: c.text, Request: []byte(c.request)}
		if c.image != "" {
			in.Image = []byte(c.image)
		}
		_, err := NewJob(c.capability, 256, in)
		assert.ErrorContains(t, err, c.want)
	}
}

func TestASuppliersAnswersAreNotTrusted(t *testing.T) {
	answering := func(status int, body string) Client {
		return serve(t, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status); fmt.Fprint(w, body) })
	}
	job := Job{Kind: Template, Content: "a"}
	for _, body := range []string{`{"job_id":"a/../b"}`, `{}`, `<html>`, `{"job_id":"a","escrow_ref":"` + cardano.OutRef{}.String() + `"}`} {
		_, err := answering(http.StatusAccepted, body).Send(t.Context(), escrow, job)
		assert.Equal(t, BadAnswer, fault.CodeOf(err), body)
	}

	result, err := answering(http.StatusAccepted, `{"status":"running"}`).Poll(t.Context(), Template, escrow, "a")
	assert.NoError(t, err)
	assert.Nil(t, result)
	_, err = answering(http.StatusOK, `{"choices":[]}`).Poll(t.Context(), Template, escrow, "a")
	assert.Equal(t, BadAnswer, fault.CodeOf(err))
	_, err = answering(http.StatusOK, ``).Poll(t.Context(), Template, escrow, "../status")
	assert.Equal(t, fault.InvalidArgument, fault.CodeOf(err))

	failed := `{"status":"failed","error":{},"reason":"submit_timeout","message":"a\nb` + strings.Repeat("c", 9000) + `"}`
	_, err = answering(http.StatusBadGateway, failed).Poll(t.Context(), Template, escrow, "a")
	refusal, ok := errors.AsType[*Refusal](err)
	require.True(t, ok)
	assert.Equal(t, Refusal{502, "submit_timeout", "a b" + strings.Repeat("c", 497) + "…", true}, *refusal)

	assert.Equal(t, Working, answering(http.StatusOK, `{"status":"working"}`).Liveness(t.Context()))
	assert.Equal(t, Offline, answering(http.StatusOK, `{"status":"hire me"}`).Liveness(t.Context()))
	assert.Equal(t, Offline, answering(http.StatusBadGateway, `{"status":"free"}`).Liveness(t.Context()))
}

func FuzzMessages(f *testing.F) {
	f.Add([]byte(`{"input":[{"role":"user","content":"a"}]}`))
	f.Add([]byte(`{"output":[{"type":"message","content":[{"text":"\ud83d"}]}],"content":"a","audio_b64":"AA==","receipt":{}}`))
	f.Fuzz(func(t *testing.T, text []byte) {
		for _, capability := range []string{"demo.v1", chatID, ocrID, speechID} {
			if result, err := KindOf(capability).ReadResult(text); err == nil {
				_, err = json.Marshal(result)
				require.NoError(t, err)
			}
			// The supplier normalises what it receives, which must change nothing.
			if job, err := NewJob(capability, 256, Input{Request: text}); err == nil {
				again, err := NewJob(capability, 256, Input{Request: []byte(job.Content)})
				require.NoError(t, err)
				require.Equal(t, job, again)
			}
		}
	})
}
