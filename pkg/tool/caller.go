package tool

import "context"

// Caller is who made a call, as far as the server can tell.
type Caller struct {
	// ID is the same for all calls of one client.
	ID string
}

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
