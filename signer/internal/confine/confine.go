// Package confine takes from the running process what a signer never needs: new
// sockets, other programs, and files beyond its own. Call Apply once the key is
// loaded; nothing undoes it.
package confine

import (
	"fmt"
	"strings"
)

// Access lists the directories that stay open, with all that is below them.
type Access struct {
	// Read may name directories that do not exist; they stay closed.
	Read []string
	// Write must exist. Files and directories can be made in them, and files changed and removed.
	Write []string
}

// Barrier is one restriction, and whether it holds.
type Barrier struct {
	InForce bool `json:"inForce"`
	// Detail names the mechanism if the barrier holds, and otherwise the reason.
	Detail string `json:"detail"`
}

func (b Barrier) String() string {
	if b.InForce {
		return fmt.Sprintf("blocked (%s)", b.Detail)
	}
	return fmt.Sprintf("NOT blocked (%s)", b.Detail)
}

// Report says what is in force on the process that called Apply.
type Report struct {
	Sockets  Barrier `json:"sockets"`
	Programs Barrier `json:"programs"`
	Files    Barrier `json:"files"`
}

// Complete reports whether every barrier holds.
func (r Report) Complete() bool {
	return r.Sockets.InForce && r.Programs.InForce && r.Files.InForce
}

// Lines describes each barrier.
func (r Report) Lines() []string {
	return []string{
		"new sockets " + r.Sockets.String(),
		"other programs " + r.Programs.String(),
		"other files " + r.Files.String(),
	}
}

func (r Report) String() string { return strings.Join(r.Lines(), ", ") }
