package jobs

import (
	"context"
	"os/exec"
	"syscall"
)

// shell passes the command line as it is, since cmd.exe has its own rules for quotes.
func shell(ctx context.Context, command string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "cmd.exe")
	cmd.SysProcAttr = &syscall.SysProcAttr{CmdLine: `cmd.exe /S /C "` + command + `"`}
	return cmd
}
