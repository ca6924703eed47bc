package outbound

import "net/http"

// Intercept hands all of a client's HTTPS requests to a transport, for good. It is for
// tests on a fake clock, which can open no connection.
func (c *Client) Intercept(transport http.RoundTripper) {
	c.transport.RegisterProtocol("https", transport)
}
