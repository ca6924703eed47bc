// Package userdir says where a program keeps its files for the current OS user.
package userdir

import (
	"os"
	"os/user"
	"path/filepath"
	"runtime"
	"strings"
)

// Config is the folder of a program's settings.
func Config(program string) string {
	base, err := os.UserConfigDir()
	if err != nil {
		base = filepath.Join(Home(), ".config")
	}
	return filepath.Join(base, program)
}

// State is the folder of what a program records as it runs. On Windows it is outside
// AppData: files that a packaged app's children make there, as Claude Desktop's servers
// would, are moved to where the owner's terminal does not see them.
func State(program string) string {
	switch xdg := os.Getenv("XDG_STATE_HOME"); {
	case filepath.IsAbs(xdg):
		return filepath.Join(xdg, program)
	case runtime.GOOS == "darwin":
		return filepath.Join(Config(program), "state")
	default:
		return filepath.Join(Home(), ".local", "state", program)
	}
}

// Home does not depend on HOME alone: a client that strips the environment must not
// strip the owner's policy and records with it.
func Home() string {
	if dir, err := os.UserHomeDir(); err == nil {
		return dir
	}
	if current, err := user.Current(); err == nil {
		return current.HomeDir
	}
	return ""
}

// ExpandHome resolves a leading ~, which no shell has seen in a client's settings or a tool's argument.
func ExpandHome(path string) string {
	if rest, found := strings.CutPrefix(path, "~/"); found {
		return filepath.Join(Home(), rest)
	}
	return path
}
