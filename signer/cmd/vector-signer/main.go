// Command vector-signer holds a Vector wallet's key, offline, and signs what its
// owner's policy allows. With no arguments it serves MCP on standard input and
// output; its commands are the owner's.
package main

import (
	"os"
	"runtime/debug"
	"time"

	"github.com/vectormcp/vector-mcp/signer/internal/commands"
)

func main() {
	// Most servers sit idle for hours, and Go would keep the memory that starting took.
	time.AfterFunc(5*time.Second, debug.FreeOSMemory)
	os.Exit(commands.Run())
}
