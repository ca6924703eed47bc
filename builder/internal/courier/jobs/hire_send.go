package jobs

import (
	"bytes"
	"context"
	"encoding/json/v2"
	"errors"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/vectormcp/vector-mcp/builder/internal/tools/outbound"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/supplier"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
)

// Most suppliers give a job's id only once, in the answer to its request, and only after
// their Claim has confirmed. They are paid whether or not anyone hears it. So the request is
// made by a sender: a process that outlives a builder that is killed, and writes the id to a file.

// SendCommand is the command of this program that must call SendJob.
const SendCommand = "send-job"

type sendRequest struct {
	Network  string         `json:"network"`
	Endpoint string         `json:"endpoint"`
	Escrow   cardano.OutRef `json:"escrow"`
	Job      supplier.Job   `json:"job"`
	IDFile   string         `json:"idFile"`
}

// sendReply is zero once the id is in its file.
type sendReply struct {
	Failure failure           `json:"failure,omitzero"`
	Refusal *supplier.Refusal `json:"refusal,omitzero"`
}

// SendJob reads a request, sends its job and writes a reply. It ends within supplier.SendTimeout.
func SendJob(in io.Reader, out io.Writer) error {
	var request sendRequest
	if err := json.UnmarshalRead(in, &request); err != nil {
		return err
	}
	c := supplier.Client{HTTP: outbound.For(request.Network), Endpoint: request.Endpoint}
	id, err := c.Send(context.Background(), request.Escrow, request.Job)
	if err == nil {
		err = writeWhole(request.IDFile, []byte(id))
	}
	var reply sendReply
	if err != nil {
		reply.Failure = failureOf(err)
		reply.Refusal, _ = errors.AsType[*supplier.Refusal](err)
	}
	return json.MarshalWrite(out, reply)
}

// runSender is a variable for the tests whose suppliers have no socket.
var runSender = func(in io.Reader, out io.Writer) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	cmd := exec.Command(self, SendCommand)
	cmd.Stdin, cmd.Stdout, cmd.SysProcAttr = in, out, detached()
	cmd.Env = slices.DeleteFunc(os.Environ(), isPrivate)
	return cmd.Run()
}

// run cannot be cancelled. A builder that is asked to stop waits for its sender, since the
// end of a container's first process would kill that too.
func (r sendRequest) run() error {
	request, err := json.Marshal(r)
	if err != nil {
		return err
	}
	var written bytes.Buffer
	err = runSender(bytes.NewReader(request), &written)
	var reply sendReply
	if err == nil {
		err = json.Unmarshal(written.Bytes(), &reply)
	}
	switch {
	case err != nil:
		return fault.New(fault.Internal, "the process that sends the job failed: %v.", err)
	case reply.Refusal != nil:
		return reply.Failure.asError().Because(reply.Refusal)
	case reply.Failure != failure{}:
		return reply.Failure.asError()
	}
	return nil
}

// send gets the job's id into the journal, from an earlier sender or a new one.
func (b *Buyer) send(ctx context.Context, key string, h hire, network string) error {
	idFile := b.Journal.Beside(filepath.Join("job-ids", h.Escrow.Ref.TxHash.String()))
	if _, err := os.Stat(idFile); errors.Is(err, fs.ErrNotExist) {
		if err := (sendRequest{network, h.Endpoint, h.Escrow.Ref, h.Job, idFile}).run(); err != nil {
			return err
		}
	}
	id, err := os.ReadFile(idFile)
	if err != nil {
		return err
	}
	if err := b.hires.update(ctx, key, func(h *hire) { h.JobID, h.Job.Content, h.Failure = string(id), "", failure{} }); err != nil {
		return err
	}
	return os.RemoveAll(idFile)
}
