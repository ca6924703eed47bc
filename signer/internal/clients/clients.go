// Package clients registers both servers in an MCP client's configuration file.
// Prepare works out the change, which touches only our two entries, and Apply
// writes it.
package clients

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// Client is a program that starts MCP servers.
type Client string

// The clients that can be set up.
const (
	ClaudeCode    Client = "claude-code"
	ClaudeDesktop Client = "claude-desktop"
	Cursor        Client = "cursor"
)

// Names lists the clients.
var Names = []string{string(ClaudeCode), string(ClaudeDesktop), string(Cursor)}

// ByName finds a client by its name as people type it, such as "Claude Code".
func ByName(name string) (Client, error) {
	name = strings.Join(strings.Fields(strings.ToLower(name)), "-")
	if !slices.Contains(Names, name) {
		return "", fmt.Errorf("name the client: one of %s", strings.Join(Names, ", "))
	}
	return Client(name), nil
}

// ConfigPath is the file that holds this user's servers for every project.
func (c Client) ConfigPath() (string, error) {
	home, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("find the configuration of %s: %w", c, err)
	}
	switch c {
	case ClaudeCode:
		return filepath.Join(cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), home), ".claude.json"), nil
	case Cursor:
		return filepath.Join(home, ".cursor", "mcp.json"), nil
	default:
		dir, err := desktopDir()
		return filepath.Join(dir, "claude_desktop_config.json"), err
	}
}

func desktopDir() (string, error) {
	if runtime.GOOS == "windows" {
		// A packaged install reads its own copy of the roaming folder.
		packaged, _ := filepath.Glob(filepath.Join(os.Getenv("LOCALAPPDATA"), "Packages", "Claude_*", "LocalCache", "Roaming", "Claude"))
		if len(packaged) > 0 {
			return packaged[0], nil
		}
	}
	dir, err := os.UserConfigDir()
	return filepath.Join(dir, "Claude"), err
}
