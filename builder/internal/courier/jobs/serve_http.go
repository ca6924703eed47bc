package jobs

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"time"

	"golang.org/x/time/rate"

	"github.com/vectormcp/vector-mcp/builder/internal/courier"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/supplier"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/receipt"
	"github.com/vectormcp/vector-mcp/pkg/tool"
)

const (
	// Anyone can post a job, and each costs requests to the chain. These bound how many are
	// checked at once, and in a second.
	maxChecks       = 64
	checksPerSecond = 20
	// claimWait ends before a buyer stops waiting for the job's id.
	claimWait = supplier.SendTimeout - 10*time.Second
	// pollWait lets a poll give the result the moment that it is ready. Buyers allow one 20 s.
	pollWait = 8 * time.Second
)

// Handler serves the template's protocol.
func (s *Supplier) Handler() http.Handler {
	mux, limiter := http.NewServeMux(), rate.NewLimiter(checksPerSecond, maxChecks)
	mux.HandleFunc("GET "+supplier.CapabilityRoute, func(w http.ResponseWriter, _ *http.Request) { reply(w, http.StatusOK, s.capability) })
	mux.HandleFunc("GET "+supplier.StatusRoute, func(w http.ResponseWriter, _ *http.Request) { reply(w, http.StatusOK, s.status()) })
	mux.HandleFunc("POST "+supplier.Template.Route(), func(w http.ResponseWriter, r *http.Request) { s.takeJob(w, r, limiter) })
	mux.HandleFunc("GET "+supplier.Template.Route()+"/{id}", s.showJob)
	return mux
}

func reply[T any](w http.ResponseWriter, status int, body T) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(status)
	_ = json.MarshalWrite(w, body) // the buyer has hung up, and will ask again
}

// problemOf tells a stranger only the protocol's own reasons. Any other failure could
// name the wallet's balance, its policy or a path.
func problemOf(f failure, escrow cardano.OutRef) (int, supplier.Problem) {
	status := supplier.StatusOf(f.Code)
	if status == http.StatusServiceUnavailable && !slices.Contains([]fault.Code{CodeWorkFailed, supplier.AdvertUnavailable, supplier.AdvertNotActive, supplier.AgentNotEligible}, f.Code) {
		f = failure{supplier.ChainSubmitFailed, "the supplier cannot use the chain now."}
	}
	return status, supplier.Problem{Reason: f.Code, Message: f.Message, Escrow: escrow}
}

func (s *Supplier) refuse(w http.ResponseWriter, err error, escrow cardano.OutRef) {
	status, problem := problemOf(failureOf(err), escrow)
	if problem.Reason == supplier.ChainSubmitFailed {
		s.log.Warn("a request failed", "error", err)
	}
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		status = http.StatusRequestEntityTooLarge
	}
	reply(w, status, problem)
}

func (s *Supplier) status() supplier.Status {
	s.mu.Lock()
	defer s.mu.Unlock()
	status := supplier.Status{Status: supplier.Free, LastSeen: tool.Time(time.Now()).String(), ActiveSessions: len(s.busy), MaxSessions: s.offer.Concurrency}
	if status.ActiveSessions >= status.MaxSessions {
		for _, escrow := range s.busy {
			status.Status, status.CurrentEscrow = supplier.Working, escrow
		}
	}
	return status
}

// idOf gives a UUID that only this supplier can work out. It is the same each time, so a
// buyer who lost the answer gets it again by sending the job again.
func (s *Supplier) idOf(escrow cardano.OutRef) string {
	mac := hmac.New(sha256.New, []byte(s.idSecret))
	mac.Write([]byte(escrow.String()))
	id := mac.Sum(nil)
	id[6], id[8] = id[6]&0x0f|0x40, id[8]&0x3f|0x80
	return fmt.Sprintf("%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:16])
}

func (s *Supplier) keyOfJob(id string) string { return s.capability.Supplier.String() + "/" + id }

var errBusy = fault.New(supplier.Busy, "the supplier has as many jobs as it can take. Send this one again shortly.")

func (s *Supplier) takeJob(w http.ResponseWriter, r *http.Request, limiter *rate.Limiter) {
	j, err := s.readJob(http.MaxBytesReader(w, r.Body, supplier.MaxBody))
	key, escrow := s.keyOfJob(j.ID), j.Receipt.Escrow
	if err == nil {
		err = s.admit(r.Context(), key, j, limiter)
	}
	if err == nil {
		j, err = s.jobs.await(r.Context(), key, time.Now().Add(claimWait), func(j served) bool { return j.Stage != claiming })
	}
	switch {
	case err != nil:
		s.refuse(w, err, escrow)
	case j.Stage == claiming:
		s.refuse(w, fault.New(supplier.ClaimTimeout, "the claim has not confirmed yet. Send the job again."), escrow)
	case j.Stage == declined:
		s.refuse(w, j.Failure.asError(), escrow)
	default:
		reply(w, http.StatusAccepted, supplier.Progress{JobID: j.ID, Status: supplier.JobAccepted, Escrow: escrow})
	}
}

func (s *Supplier) readJob(body io.Reader) (j served, err error) {
	var (
		request supplier.Request
		escrow  cardano.OutRef
	)
	switch err := json.UnmarshalRead(body, &request); {
	case err != nil:
		return j, fault.New(supplier.PayloadRequired, "the body must be a JSON object of at most %d bytes, with the strings escrow_ref and payload.", supplier.MaxBody).Because(err)
	case request.Escrow == "":
		return j, fault.New(supplier.EscrowRefRequired, "escrow_ref is required.")
	case escrow.UnmarshalText([]byte(request.Escrow)) != nil:
		return j, fault.New(supplier.EscrowRefMalformed, "escrow_ref must be a transaction's hash, # and an index.")
	case request.Payload == "":
		return j, fault.New(supplier.PayloadRequired, "payload is required.")
	}
	c := s.capability
	return served{
		ID: s.idOf(escrow), Began: time.Now(), Stage: claiming, Offer: s.offer.name(), Advert: c.Advert, Payload: request.Payload,
		Receipt: receipt.Receipt{PromptHash: receipt.Sum([]byte(request.Payload)), Model: c.Model, Supplier: c.Supplier, Escrow: escrow, AgentDID: c.AgentDID},
	}, nil
}

// admit records a job once its escrow has passed every check. Until then a request takes
// no place and no disk, and delays no other job.
func (s *Supplier) admit(ctx context.Context, key string, j served, limiter *rate.Limiter) error {
	known, err := s.jobs.Get(ctx, key)
	switch {
	case err != nil:
		return err
	case known.isTaken() && known.Receipt.PromptHash != j.Receipt.PromptHash:
		return fault.New(supplier.PromptMismatch, "the payload does not match the escrow's prompt_hash.")
	case known.isTaken():
		return nil
	case s.status().Status != supplier.Free || !limiter.Allow():
		return errBusy
	}
	if err := s.checkEscrow(ctx, j); err != nil {
		return err
	}
	if !s.occupy(j, true) {
		return errBusy
	}
	stored, _, err := s.jobs.Change(ctx, key, func(stored *served) {
		if !stored.isTaken() {
			*stored = j
		}
	})
	if err != nil || !stored.takesPlace() {
		s.vacate(j)
	}
	s.jobs.wake(key)
	return err
}

func (j served) isTaken() bool { return j.Stage != "" && j.Stage != declined }

// checkEscrow builds a Claim, and drops it: that tool makes all the checks.
func (s *Supplier) checkEscrow(ctx context.Context, j served) (err error) {
	select {
	case s.checks <- struct{}{}:
		defer func() { <-s.checks }()
	default:
		return errBusy
	}
	arguments := s.claimArguments(j)
	if arguments.Payer, err = s.Wallet(ctx); err != nil {
		return err
	}
	claim, err := courier.Ask[struct {
		CBOR cardano.Hex `json:"txCbor"`
	}](ctx, s.Builder, buildTool+"claim", arguments)
	if err != nil {
		return err
	}
	// A buyer retries, and a few claims that were held would stop the signer for the other jobs too.
	review, err := courier.Ask[struct {
		Findings []struct {
			Message string `json:"message"`
		} `json:"findings"`
	}](ctx, s.Signer, "vector_signer_decode_transaction", claim)
	if len(review.Findings) > 0 {
		return fault.New(courier.CodeHeld, "the signer would not sign a claim unattended: %s", review.Findings[0].Message)
	}
	return err
}

// showJob gives a result only once Submit has confirmed, since until then its buyer could reclaim.
func (s *Supplier) showJob(w http.ResponseWriter, r *http.Request) {
	id := r.PathValue("id")
	if !supplier.IsJobID(id) {
		s.refuse(w, fault.New(supplier.InvalidJobID, "that is not a job's id."), cardano.OutRef{})
		return
	}
	j, err := s.jobs.await(r.Context(), s.keyOfJob(id), time.Now().Add(pollWait), func(j served) bool { return !j.isRunning() })
	var (
		out   output
		found bool
	)
	if err == nil && j.Stage == delivered {
		out, found, err = s.outputOf(r.Context(), j)
	}
	switch escrow := j.Receipt.Escrow; {
	case err != nil:
		s.refuse(w, err, escrow)
	case found:
		done := supplier.Done{Choices: supplier.Choices(out.Content), Receipt: j.Receipt, Escrow: escrow, Submitted: j.Output}
		_ = done.Signature.UnmarshalText([]byte(j.Signature)) // Submit has checked it
		reply(w, http.StatusOK, done)
	case j.Stage == failed:
		_, problem := problemOf(j.Failure, escrow)
		problem.Status = supplier.JobFailed
		reply(w, http.StatusBadGateway, problem)
	case j.isRunning():
		reply(w, http.StatusAccepted, supplier.Progress{Status: supplier.JobRunning, Escrow: escrow})
	default:
		s.refuse(w, fault.New(supplier.JobNotFound, "there is no such job, or its result is no longer kept."), escrow)
	}
}
