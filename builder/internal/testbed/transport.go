package testbed

import (
	"cmp"
	"io"
	"net/http"
	"net/http/httptest"
)

// InProcess carries requests to a handler without a socket, so that a chain client
// works under testing/synctest. A handler tells several URLs apart by the request's Host.
type InProcess struct{ http.Handler }

// RoundTrip fails as a closed connection does if the handler aborts.
func (p InProcess) RoundTrip(request *http.Request) (response *http.Response, err error) {
	defer func() {
		if thrown := recover(); thrown != nil && thrown != any(http.ErrAbortHandler) {
			panic(thrown)
		} else if thrown != nil || request.Context().Err() != nil {
			response, err = nil, cmp.Or(request.Context().Err(), io.ErrUnexpectedEOF)
		}
	}()
	recorder := httptest.NewRecorder()
	if request.Context().Err() == nil {
		p.ServeHTTP(recorder, request)
	}
	return recorder.Result(), nil
}
