package devnet

import (
	"io"
	"net/http"
	"sync"
	"time"

	"github.com/vectormcp/vector-mcp/pkg/fault"
)

// Service is one of the three that a devnet plays.
type Service string

// The services.
const (
	Ogmios    Service = "ogmios"
	Koios     Service = "koios"
	SubmitAPI Service = "submit"
)

// Fault is a way in which a service misbehaves.
type Fault string

const (
	// NoFault clears a fault.
	NoFault Fault = "none"
	// RateLimit answers 429 with a page of HTML and no Retry-After, as Vector's Koios does.
	RateLimit Fault = "429"
	// Stall does nothing until the client hangs up.
	Stall Fault = "stall"
	// LoseReply does the work, then closes the connection without a word.
	LoseReply Fault = "lose-reply"
)

// Disruption gives a service a fault, in place of any that it has.
type Disruption struct {
	Service  Service `json:"service" enum:"ogmios,koios,submit"`
	Fault    Fault   `json:"fault" enum:"429,stall,lose-reply,none"`
	Requests int     `json:"requests,omitzero" min:"0" doc:"How many meet it; by default all, until the fault none"`
}

type faults struct {
	mu        sync.Mutex
	byService map[Service]Disruption
}

// Disrupt takes effect with the service's next request.
func (d *Devnet) Disrupt(disruption Disruption) error {
	if disruption.Requests < 0 {
		return fault.Invalid("requests", "must not be negative.")
	}
	d.faults.mu.Lock()
	defer d.faults.mu.Unlock()
	if d.faults.byService == nil {
		d.faults.byService = map[Service]Disruption{}
	}
	d.faults.byService[disruption.Service] = disruption
	return nil
}

// next gives the fault that one more request meets.
func (f *faults) next(service Service) Fault {
	f.mu.Lock()
	defer f.mu.Unlock()
	active := f.byService[service]
	if active.Requests == 1 {
		delete(f.byService, service)
	} else if active.Requests > 1 {
		active.Requests--
		f.byService[service] = active
	}
	return active.Fault
}

// serveAs answers after the devnet's latency, and with the service's fault.
func (d *Devnet) serveAs(service Service, w http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
	if d.config.Latency > 0 {
		select {
		case <-time.After(d.config.Latency):
		case <-r.Context().Done():
			return
		}
	}
	switch d.faults.next(service) {
	case RateLimit:
		d.requests.count(string(RateLimit))
		w.Header().Set("Content-Type", "text/html")
		w.WriteHeader(http.StatusTooManyRequests)
		_, _ = io.WriteString(w, "<html><body><h1>429 Too Many Requests</h1></body></html>\n")
	case Stall:
		d.requests.count(string(Stall))
		_, _ = io.Copy(io.Discard, r.Body) // only then does the server notice a hang-up
		<-r.Context().Done()
		panic(http.ErrAbortHandler)
	case LoseReply:
		serve(lostReply{}, r)
		panic(http.ErrAbortHandler)
	default:
		serve(w, r)
	}
}

// lostReply takes a response and sends none of it.
type lostReply struct{}

func (lostReply) Header() http.Header            { return http.Header{} }
func (lostReply) WriteHeader(int)                {}
func (lostReply) Write(body []byte) (int, error) { return len(body), nil }
