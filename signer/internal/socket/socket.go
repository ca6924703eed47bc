// Package socket carries the signer's MCP tools over a Unix socket, so that the
// signer can run as an OS user of its own. Listen and Serve are the signer's end
// and Bridge is the client's. The server sends one line of greeting; after it
// the stream is what MCP sends over stdio, and nothing else.
package socket

import "time"

// DefaultPath is where the systemd unit listens.
const DefaultPath = "/run/vector-signer/signer.sock"

// The greetings. The number is the version of this protocol.
const (
	greetingReady  = "vector-signer 1 ready\n"
	greetingBusy   = "vector-signer 1 busy\n"
	greetingDenied = "vector-signer 1 denied\n"
)

const (
	// MaxConnections also bounds the calls in flight: each connection has one.
	MaxConnections = 32
	// maxMessage is many times the hex of the largest transaction.
	maxMessage = 1 << 20
	// patience is how long either end waits for the other to greet or to read.
	patience = 10 * time.Second
)
