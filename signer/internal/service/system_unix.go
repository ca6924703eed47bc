//go:build unix

package service

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"syscall"
)

// startDetached starts cmd in a session of its own, and gives the other end of its input
// and output. That is a pair of sockets, since a pipe can be opened again through /proc.
func startDetached(cmd *exec.Cmd) (io.ReadWriteCloser, error) {
	pair, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil {
		return nil, err
	}
	syscall.CloseOnExec(pair[0])
	syscall.CloseOnExec(pair[1])
	ours, theirs := os.NewFile(uintptr(pair[0]), "service"), os.NewFile(uintptr(pair[1]), "owner")
	defer theirs.Close()
	cmd.Stdin, cmd.Stdout, cmd.SysProcAttr = theirs, theirs, &syscall.SysProcAttr{Setsid: true}
	return ours, cmd.Start()
}

// Supported fails on a system that cannot run the service.
func Supported() error { return nil }

func kill(id int) error {
	process, err := os.FindProcess(id)
	if err == nil {
		err = process.Kill()
	}
	if errors.Is(err, os.ErrProcessDone) {
		return nil
	}
	return err
}
