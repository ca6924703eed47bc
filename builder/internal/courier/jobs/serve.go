package jobs

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/vectormcp/vector-mcp/builder/internal/courier"
	"github.com/vectormcp/vector-mcp/builder/internal/journal"
	"github.com/vectormcp/vector-mcp/builder/internal/tools/supplier"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
	"github.com/vectormcp/vector-mcp/pkg/receipt"
)

const (
	// submitTime is what the work must leave of an escrow's time, for Submit to confirm.
	submitTime = 30 * time.Second
	// keptResult outlasts the longest job, and its buyer's return.
	keptResult = 48 * time.Hour

	// CodeWorkFailed is the reason of a job whose work gave no result.
	CodeWorkFailed fault.Code = "job_failed"
)

// stage is how far a served job has come.
type stage string

// A declined job was never claimed, and may be sent again.
const (
	claiming   stage = "claiming"
	working    stage = "working"
	submitting stage = "submitting"
	delivered  stage = "delivered"
	declined   stage = "declined"
	failed     stage = "failed"
)

// served is the journal's record of a job that a buyer sent.
type served struct {
	ID    string    `json:"id"`
	Began time.Time `json:"began"`
	Stage stage     `json:"stage"`
	// Offer names the agent and the capability, since one wallet can serve several.
	Offer  string         `json:"offer"`
	Advert cardano.OutRef `json:"advert"`
	// Payload is kept until the work is done.
	Payload string `json:"payload,omitzero"`
	// Receipt lacks what only the work can give, until then.
	Receipt   receipt.Receipt `json:"receipt"`
	Signature string          `json:"signature,omitzero"`
	Escrow    escrow          `json:"escrow,omitzero"`
	// Output is where this side's latest transaction has put the escrow.
	Output  cardano.OutRef `json:"output,omitzero"`
	Failure failure        `json:"failure,omitzero"`
}

// IsOpen implements journal.Job.
func (j served) IsOpen() bool {
	return j.isRunning() || j.Stage == delivered && j.Escrow.isLive()
}

func (j served) isRunning() bool { return j.takesPlace() || j.Stage == submitting }

// label is not the id, which is all that it takes to fetch the result.
func (j served) label() string { return j.Receipt.Escrow.String() }

func (j served) takesPlace() bool { return j.Stage == claiming || j.Stage == working }

// output is what a job's work gave.
type output struct {
	Content     string        `json:"content"`
	WallclockMS receipt.Count `json:"wallclockMs"`
	Made        time.Time     `json:"made"`
}

func (o output) hash() cardano.Hash32 { return receipt.Sum([]byte(o.Content)) }

// Work does one job. It must end when ctx does. The words of a *fault.Error go to the buyer.
type Work func(ctx context.Context, escrow cardano.OutRef, payload string) (string, error)

// Supplier serves one Offer over the template's protocol.
type Supplier struct {
	client
	log     *slog.Logger
	jobs    *driver[served]
	outputs journal.Table[output]

	// These are set by Start. Until then it only finishes jobs whose work is done.
	offer      Offer
	work       Work
	capability supplier.Capability
	idSecret   string
	// checks has a place for each request whose escrow is being checked.
	checks chan struct{}

	mu sync.Mutex
	// busy has the escrow of each job that is being claimed or worked on, by the job's id.
	busy map[string]cardano.OutRef
}

// NewSupplier does no I/O.
func NewSupplier(c *courier.Courier, log *slog.Logger) *Supplier {
	s := &Supplier{
		client: client{c}, log: log, outputs: journal.NewTable[output](c.Journal, "served-outputs"),
		checks: make(chan struct{}, maxChecks), busy: map[string]cardano.OutRef{},
	}
	s.jobs = newDriver(c.Journal, "served", log, task[served]{s.isDue, s.advance, chainPause})
	return s
}

// Start advertises the offer unless that is done, and takes up the jobs that an earlier
// process left open. Then Handler can serve.
func (s *Supplier) Start(ctx context.Context, offer Offer, work Work) error {
	s.offer, s.work = offer, work
	if err := s.advertise(ctx); err != nil {
		return err
	}
	_, err := s.jobs.resume(ctx, s.client)
	return err
}

// Advert is where the offer is on the chain.
func (s *Supplier) Advert() cardano.OutRef { return s.capability.Advert }

// Close stops all work. The next Start goes on with it.
func (s *Supplier) Close() { s.jobs.close() }

// isDue includes a job that has a place here, which another process may have finished.
func (s *Supplier) isDue(j served) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	_, hasPlace := s.busy[j.ID]
	return hasPlace || j.IsOpen() && (!j.takesPlace() || s.work != nil && j.Offer == s.offer.name())
}

func (s *Supplier) advance(ctx context.Context, key string, j served) error {
	if j.takesPlace() {
		s.occupy(j, false)
	} else if s.vacate(j); !j.IsOpen() {
		return nil
	}
	switch j.Stage {
	case claiming:
		return s.claim(ctx, key, j)
	case working:
		return s.doWork(ctx, key, j)
	case submitting:
		return s.submit(ctx, key, j)
	default:
		return s.collect(ctx, key, j)
	}
}

// occupy gives a job a place. A new job gets one only within the limit.
func (s *Supplier) occupy(j served, isNew bool) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, has := s.busy[j.ID]; !has && isNew && len(s.busy) >= s.offer.Concurrency {
		return false
	}
	s.busy[j.ID] = j.Receipt.Escrow
	return true
}

func (s *Supplier) vacate(j served) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.busy, j.ID)
}

// move takes a job to its next stage, unless another process has.
func (s *Supplier) move(ctx context.Context, key string, from served, to stage, edit func(*served)) error {
	j, _, err := s.jobs.Change(ctx, key, func(j *served) {
		if j.Stage != from.Stage {
			return
		}
		if j.Stage = to; !j.takesPlace() {
			j.Payload = ""
		}
		edit(j)
	})
	if err != nil {
		return err
	}
	if !j.takesPlace() {
		s.vacate(j)
	}
	s.jobs.wake(key)
	if j.Failure != (failure{}) {
		s.log.Warn("a job is "+string(to), "escrow", j.Receipt.Escrow, "error", j.Failure.Message)
	} else {
		s.log.Info("a job is "+string(to), "escrow", j.Receipt.Escrow)
	}
	return nil
}
