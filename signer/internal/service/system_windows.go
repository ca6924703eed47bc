package service

import (
	"errors"
	"fmt"
	"io"
	"os/exec"
	"syscall"

	"golang.org/x/sys/windows"
)

// startDetached starts cmd without a console, and gives the other ends of its input and output.
func startDetached(cmd *exec.Cmd) (io.ReadWriteCloser, error) {
	in, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	out, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.DETACHED_PROCESS | windows.CREATE_NEW_PROCESS_GROUP}
	return struct {
		io.Reader
		io.WriteCloser
	}{out, in}, cmd.Start()
}

// Supported fails on a system that cannot run the service.
func Supported() error {
	socket, err := windows.Socket(windows.AF_UNIX, windows.SOCK_STREAM, 0)
	if err != nil {
		return fmt.Errorf("a wallet with a passphrase needs Unix sockets, and this system gives none (%w). Windows has them since Windows 10 version 1803 and Server 2019", err)
	}
	return windows.Closesocket(socket)
}

// kill asks only for the right to end the process. os.FindProcess asks for more than confine.HideMemory leaves.
func kill(id int) error {
	handle, err := windows.OpenProcess(windows.PROCESS_TERMINATE, false, uint32(id))
	if err != nil {
		return err
	}
	return errors.Join(windows.TerminateProcess(handle, 1), windows.CloseHandle(handle))
}
