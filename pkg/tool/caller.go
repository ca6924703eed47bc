package tool

import "context"

// Caller is who made a call, as far as the server can tell.
type Caller struct {
	// ID is the same for all calls of one client.
	ID string
	// OwnProcess marks the user who started this program, on stdio or the command
	// line. No other caller may name files on this machine.
	OwnProcess bool
	// Trusted marks a caller who may use the operator's credentials: that user, one
	// who holds a token, or one on this machine whose request passed no proxy.
	Trusted bool
}

// ProcessOwner is the caller on stdio and on the command line.
func ProcessOwner() Caller { return Caller{ID: "stdio", OwnProcess: true, Trusted: true} }

type callerKey struct{}

// WithCaller says who makes the calls under ctx.
func WithCaller(ctx context.Context, caller Caller) context.Context {
	return context.WithValue(ctx, callerKey{}, caller)
}

// CallerOf returns what WithCaller was given, or the zero Caller.
func CallerOf(ctx context.Context) Caller {
	caller, _ := ctx.Value(callerKey{}).(Caller)
	return caller
}
