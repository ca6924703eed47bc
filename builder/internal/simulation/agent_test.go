package simulation

import (
	"context"
	"regexp"
	"strings"
	"sync"

	"github.com/vectormcp/vector-mcp/builder/internal/tracker"
	"github.com/vectormcp/vector-mcp/pkg/cardano"
	"github.com/vectormcp/vector-mcp/pkg/fault"
)

// habits take a safeguard away from an agent. The zero value does as it is told.
type habits struct {
	omitsReplaces bool
	confirmations string
}

// byHand pays one invoice with the four calls, doing what each result advises.
type byHand struct {
	habits
	window  *window
	invoice *invoice
	// current is the attempt that the latest advice was about.
	current cardano.Hash32
	signed  map[cardano.Hash32]cardano.Hex
}

// A move makes one call and returns the next, or nil once the invoice is paid.
type move func() move

func (h habits) payByHand(ctx context.Context, w *window, i *invoice) {
	a := &byHand{habits: h, window: w, invoice: i, signed: map[cardano.Hash32]cardano.Hex{}}
	for next := move(a.build); next != nil && ctx.Err() == nil; {
		next = next()
	}
}

func (a *byHand) build() move {
	arguments := map[string]string{"changeAddress": payer.Address.String(), "recipientAddress": a.invoice.payee.String(), "amount": invoiceAP3X}
	if !a.current.IsZero() && !a.omitsReplaces {
		arguments["replaces"] = a.current.String()
	}
	built, err := a.window.call("vector_build_send_apex", arguments)
	if err != nil {
		return a.follow(err, a.build)
	}
	a.current, a.signed[built.TxHash] = a.window.world.sign(built.TxCBOR)
	return a.submit
}

func (a *byHand) submit() move {
	if _, err := a.window.call("vector_submit_transaction", map[string]string{"signedTxCbor": a.signed[a.current].String()}); err != nil {
		return a.follow(err, a.submit)
	}
	return a.await
}

func (a *byHand) await() move {
	arguments := map[string]string{"txHash": a.current.String(), "timeoutSeconds": []string{"2", "15", "50"}[a.window.world.below(3)]}
	if a.confirmations != "" {
		arguments["confirmations"] = a.confirmations
	}
	awaited, err := a.window.call("vector_await_transaction", arguments)
	switch {
	case err != nil:
		return a.await
	case awaited.Status == "confirmed":
		return a.paid(a.current)
	case awaited.Next == "none":
		return a.paid(awaited.ConfirmedAs)
	case a.signed[awaited.Rival] != nil:
		return a.paid(awaited.Rival)
	case awaited.Next == "replace", a.window.world.percent(20): // losing patience is said to be safe
		return a.build
	case awaited.Next == "submit", awaited.Status == "unknown":
		return a.submit
	default:
		return a.await
	}
}

var hashInText = regexp.MustCompile(`[0-9a-f]{64}`)

// follow does what an error's text says, and otherwise repeats the call.
func (a *byHand) follow(err error, repeat move) move {
	var named []cardano.Hash32
	for _, text := range hashInText.FindAllString(err.Error(), -1) {
		named = append(named, cardano.Must[cardano.Hash32](text))
	}
	switch code := fault.CodeOf(err); {
	case code == tracker.CodeAlreadyConfirmed:
		return a.paid(named[0])
	case strings.Contains(err.Error(), "earlier attempt at the same job") && a.signed[named[1]] != nil:
		return a.paid(named[1])
	case code == tracker.CodeStillOpen && !strings.Contains(err.Error(), "Otherwise repeat"):
		a.current = named[0]
		return a.await
	case code == fault.NotFound:
		return a.submit
	case strings.Contains(err.Error(), "with replaces set to"):
		return a.build
	case strings.Contains(err.Error(), "vector_await_transaction"):
		return a.await
	default:
		return repeat
	}
}

func (a *byHand) paid(hash cardano.Hash32) move {
	a.invoice.toldPaid(a.window.world, hash)
	return nil
}

// payInOneCall repeats vector_pay until it says confirmed, now and then from two windows at once.
func payInOneCall(ctx context.Context, w *window, i *invoice) {
	arguments := map[string]string{"to": i.payee.String(), "amount": invoiceAP3X, "idempotencyKey": i.name}
	var calling sync.WaitGroup
	for _, from := range []*window{w, w.neighbour}[:1+w.world.below(2)] {
		calling.Go(func() {
			for ctx.Err() == nil {
				if paid, _ := from.call("vector_pay", arguments); paid.Status == "confirmed" {
					i.toldPaid(w.world, paid.TxHash)
					return
				}
			}
		})
	}
	calling.Wait()
}
