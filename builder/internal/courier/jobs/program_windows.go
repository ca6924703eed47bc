package jobs

import (
	"context"
	"os/exec"
	"strconv"
	"syscall"
)

// shell passes the command line as it is, since cmd.exe has its own rules for quotes.
// /D skips the user's start-up commands, whose output would become part of the result.
func shell(ctx context.Context, command string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "cmd.exe")
	cmd.SysProcAttr = &syscall.SysProcAttr{CmdLine: `cmd.exe /D /S /C "` + command + `"`}
	cmd.Cancel = func() error {
		// Kill alone would leave the shell's children running. While the handle is held, no
		// other process can be given the shell's id.
		_ = cmd.Process.WithHandle(func(uintptr) {
			_ = exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(cmd.Process.Pid)).Run()
		})
		return cmd.Process.Kill()
	}
	return cmd
}

// detached keeps a process from the signals of this one's group and console.
func detached() *syscall.SysProcAttr {
	const detachedProcess = 0x8
	return &syscall.SysProcAttr{CreationFlags: detachedProcess | syscall.CREATE_NEW_PROCESS_GROUP}
}
