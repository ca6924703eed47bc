// Package fault carries the failures that a caller is meant to read. Any other
// error is the operator's business and is never shown in a tool result.
package fault

import (
	"errors"
	"fmt"
)

// Code is the stable name of a kind of failure.
type Code string

// Codes that are not particular to one package.
const (
	InvalidArgument Code = "invalid_argument"
	NotFound        Code = "not_found"
	TooLarge        Code = "too_large"
	Cancelled       Code = "cancelled"
	Internal        Code = "internal"
)

// Error names the field or rule, gives the figures and says what to do next.
type Error struct {
	Code    Code
	Message string
	// Standalone marks a message that has its own opening words, such as
	// "REFUSED.", so that the tool's are not put before it.
	Standalone bool
	// Cause is for the operator's log alone: it may name internal hosts.
	Cause error
}

// New formats a failure.
func New(code Code, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// Invalid refuses the named argument.
func Invalid(field, format string, args ...any) *Error {
	return New(InvalidArgument, "%s: %s", field, fmt.Sprintf(format, args...))
}

// Because returns a copy that keeps cause for the log.
func (e *Error) Because(cause error) *Error {
	copied := *e
	copied.Cause = cause
	return &copied
}

func (e *Error) Error() string { return e.Message }

func (e *Error) Unwrap() error { return e.Cause }

// CodeOf returns the code of the fault in err's chain, Internal if there is
// none, and "" for nil.
func CodeOf(err error) Code {
	if err == nil {
		return ""
	}
	if failure, ok := errors.AsType[*Error](err); ok {
		return failure.Code
	}
	return Internal
}
