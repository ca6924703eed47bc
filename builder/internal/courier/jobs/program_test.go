//go:build unix

package jobs

import (
	"context"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/receipt"
)

func TestAProgram(t *testing.T) {
	t.Setenv("VECTOR_SIGNER_MNEMONIC_FILE", "/secret")
	t.Setenv("FILEBASE_SECRET_KEY", "secret")
	const wrapped = `[{"content":"$(echo no); 'a'","role":"user"}]`
	escrow := cardano.OutRef{Index: 7}
	for _, c := range []struct {
		Program
		result, problem string
	}{
		{Program{Command: "cat"}, "$(echo no); 'a'", ""},
		{Program{Command: "cat", Raw: true}, wrapped, ""},
		{Program{Command: "env | grep -e ^VECTOR_ -e ^FILEBASE_"}, "VECTOR_ESCROW_REF=" + escrow.String() + "\n", ""},
		{Program{Command: "echo half; exit 3"}, "", "exit status 3"},
		{Program{Command: "echo"}, "", "no result"},
		{Program{Command: `printf '\377'`}, "", "not UTF-8"},
		{Program{Command: "yes"}, "", "limit of 1000 bytes"},
	} {
		c.MaxOutput = 1000
		result, err := c.Run(t.Context(), escrow, wrapped)
		if assert.Equal(t, c.result, result, c.Command); c.problem == "" {
			assert.NoError(t, err)
		} else {
			assert.ErrorContains(t, err, c.problem)
		}
	}
}

func TestAllOfAPipelineEndsWithItsJob(t *testing.T) {
	reader, writer, err := os.Pipe()
	require.NoError(t, err)
	defer reader.Close()
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		_, _ = reader.Read(make([]byte, 1))
		cancel()
	}()
	_, err = Program{Command: "(echo >&2; sleep 600) | cat", MaxOutput: 1, Stderr: writer}.Run(ctx, cardano.OutRef{}, "")
	require.ErrorContains(t, err, "killed")
	require.NoError(t, writer.Close())
	_, err = io.ReadAll(reader) // ends only once no process holds the pipe
	assert.NoError(t, err)
}

func FuzzReadJob(f *testing.F) {
	f.Add(`{"escrow_ref":"` + cardano.OutRef{}.String() + `","payload":"hello"}`)
	f.Fuzz(func(t *testing.T, body string) {
		j, err := new(Supplier).readJob(strings.NewReader(body))
		if err == nil {
			assert.NotEmpty(t, j.Payload)
			assert.Equal(t, receipt.Sum([]byte(j.Payload)), j.Receipt.PromptHash)
		} else {
			status, _ := problemOf(failureOf(err), cardano.OutRef{})
			assert.Equal(t, 400, status)
		}
	})
}
