package jobs

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"strings"

	"github.com/vectormcp/vector-mcp/builder/internal/courier"
	"github.com/vectormcp/vector-mcp/builder/internal/courier/link"
	"github.com/vectormcp/vector-mcp/builder/internal/journal"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/outbound"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/supplier"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/untrusted"
)

// maxShownResult is the size of the largest result that an answer holds, in bytes.
const maxShownResult = 20_000

// result is a supplier's answer as the journal keeps it. Content is what may be shown, and
// File holds the exact bytes if those differ from it.
type result struct {
	supplier.Result
	File string `json:"file,omitzero"`
	Size int    `json:"size"`
}

// askSupplier sends the job until it has an id, and then polls for its result.
func (b *Buyer) askSupplier(ctx context.Context, key string, h hire) error {
	// Only the signer's word makes this a devnet, on which loopback may be called.
	network := courier.NetworkOf(ctx, b.Signer)
	if network == "" {
		return fault.New(link.Unavailable, "the signer does not say which network its wallet is for.")
	}
	var err error
	if h.JobID == "" {
		err = b.send(ctx, key, h, network)
	} else {
		err = b.poll(ctx, key, h, supplier.Client{HTTP: outbound.For(network), Endpoint: h.Endpoint})
	}
	if err == nil || ctx.Err() != nil || !h.isOverdue() && !isFinal(err, h) {
		return err
	}
	return b.update(ctx, key, func(now *hire) {
		if now.JobID == h.JobID && now.Result == nil {
			now.Failure, now.Job.Content = failureOf(err), ""
		}
	})
}

func (b *Buyer) poll(ctx context.Context, key string, h hire, c supplier.Client) error {
	got, err := c.Poll(ctx, h.Job.Kind, h.Escrow.Ref, h.JobID)
	if got == nil {
		if err == nil && h.isOverdue() {
			err = fault.New(supplier.BadAnswer, "the supplier was paid, but still says that the job is running.")
		}
		return err
	}
	kept, err := b.keep(h.Escrow.Ref, *got)
	if err != nil {
		return err
	}
	return b.hires.update(ctx, key, func(h *hire) { h.Result, h.Failure = cmp.Or(h.Result, &kept), failure{} })
}

// isFinal reports whether asking the supplier again is of no use. The chain alone says
// what becomes of the escrow.
func isFinal(err error, h hire) bool {
	refusal, refused := errors.AsType[*supplier.Refusal](err)
	switch {
	case !refused:
		// A URL that has given a job's id may be refused only for a while, as during maintenance.
		return fault.CodeOf(err) == fault.TooLarge || fault.CodeOf(err) == outbound.Refused && h.JobID == ""
	case refusal.JobFailed:
		return true
	case refusal.Reason == supplier.EscrowNotFound || refusal.Reason == supplier.EscrowNotClaimable:
		// Its node may lag, or an earlier sender may be about to get the id, which comes before any Submit.
		return h.Escrow.State != Open && h.Escrow.State != Claimed
	default:
		// A refusal without a reason is a proxy's, whose supplier may be restarting.
		return refusal.Reason != "" && refusal.Reason != supplier.Busy &&
			refusal.HTTPStatus < http.StatusInternalServerError && refusal.HTTPStatus != http.StatusTooManyRequests
	}
}

// keep puts a result in a file if it is audio, long, or has characters that are not shown.
func (b *Buyer) keep(escrow cardano.OutRef, got supplier.Result) (kept result, err error) {
	kept = result{Result: got, Size: len(got.Content)}
	if kept.Content = nil; !got.IsAudio() && kept.Size <= maxShownResult {
		if kept.Content = visible(got.Content); bytes.Equal(kept.Content, got.Content) {
			return kept, nil
		}
	}
	if kept.File, err = filepath.Abs(b.Journal.Beside(filepath.Join("results", escrow.TxHash.String()[:16]+extensionOf(got.MediaType)))); err == nil {
		err = writeWhole(kept.File, got.Content)
	}
	if err != nil {
		return kept, fault.New(journal.Unavailable, "the result cannot be saved: %v.", err)
	}
	return kept, nil
}

// visible is untrusted.Clean for text whose lines and tabs matter.
func visible(content []byte) []byte {
	lines := strings.Split(strings.ReplaceAll(string(content), "\r\n", "\n"), "\n")
	for i, line := range lines {
		cells := strings.Split(line, "\t")
		for j, cell := range cells {
			cells[j] = untrusted.Clean(cell, len(cell))
		}
		lines[i] = strings.Join(cells, "\t")
	}
	return []byte(strings.Join(lines, "\n"))
}

// extensionOf makes a stranger's HTML a text file, which opening does not run.
func extensionOf(mediaType string) string {
	if format, isAudio := strings.CutPrefix(mediaType, "audio/"); isAudio {
		return "." + strings.Replace(format, "mpeg", "mp3", 1)
	}
	return ".txt"
}

// writeWhole never leaves half a file, even if two processes write the same one.
func writeWhole(path string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	draft, err := os.CreateTemp(filepath.Dir(path), "new-*")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	_, err = draft.Write(content)
	if err := errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), path)
}

// verdict is a receipt's: valid, invalid, or unverified if the chain never showed enough.
type verdict struct {
	Receipt string `json:"receipt"`
	Problem string `json:"problem,omitzero"`
}

const (
	validReceipt      = "valid"
	invalidReceipt    = "invalid"
	unverifiedReceipt = "unverified"
)

func (b *Buyer) verify(ctx context.Context, key string, h hire) error {
	found, err := b.judge(ctx, h)
	if found == (verdict{}) && h.isOverdue() {
		found = verdict{unverifiedReceipt, "the chain's index did not show the supplier's submission."}
	}
	if found == (verdict{}) {
		return err
	}
	return b.update(ctx, key, func(h *hire) { h.Verdict = cmp.Or(h.Verdict, found) })
}

// judge gives no verdict while the chain does not show enough.
func (b *Buyer) judge(ctx context.Context, h hire) (verdict, error) {
	r := h.Result
	if !strings.HasPrefix(r.Receipt, "{") || r.Signature == nil {
		return verdict{invalidReceipt, "the supplier gave no signed receipt."}, nil
	}
	found, err := courier.Ask[struct {
		Verdict string `json:"verdict"`
		Checks  []struct {
			Name    string `json:"check"`
			Outcome string `json:"outcome"`
		} `json:"checks"`
	}](ctx, b.Builder, readTool+"verify_receipt", struct {
		locator
		Receipt      string         `json:"receipt"`
		Signature    cardano.Hex    `json:"receipt_signature"`
		ResponseHash cardano.Hash32 `json:"response_hash"`
		PublicKey    string         `json:"supplier_pub_key_hex,omitzero"`
		Submitted    cardano.OutRef `json:"submitted_ref,omitzero"`
	}{h.Escrow.locator, r.Receipt, r.Signature, r.ResponseHash, h.PublicKey, r.Submitted})
	if found.Verdict == validReceipt {
		return verdict{Receipt: validReceipt}, nil
	}
	for _, check := range found.Checks {
		if check.Outcome == "failed" {
			return verdict{invalidReceipt, "the receipt fails the check " + untrusted.Clean(check.Name, 20) + "."}, nil
		}
	}
	return verdict{}, err
}
