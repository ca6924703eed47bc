// Command vector-signer holds a Vector wallet's key, offline, and signs what its
// owner's policy allows. With no arguments it serves MCP on standard input and
// output; its commands are the owner's.
package main

import (
	"os"

	"github.com/vectormcp/vector-mcp/signer/internal/commands"
)

func main() { os.Exit(commands.Run()) }
