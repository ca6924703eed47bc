package socket

import (
	"os"
	"unsafe"

	"golang.org/x/sys/windows"
)

const errRefused = windows.WSAECONNREFUSED

// getPeerProcess is SIO_AF_UNIX_GETPEERPID.
const getPeerProcess = windows.IOC_OUT | windows.IOC_VENDOR | 256

// peerOf takes every peer for this user. Windows does not name one, so there the rights
// on the socket's folder decide who connects. The call that names the process is
// undocumented, so its failure leaves that zero rather than turn every client away.
func peerOf(fd uintptr) (Peer, error) {
	var process, written uint32
	_ = windows.WSAIoctl(windows.Handle(fd), getPeerProcess, nil, 0, (*byte)(unsafe.Pointer(&process)), uint32(unsafe.Sizeof(process)), &written, nil, 0)
	return Peer{os.Geteuid(), int(process)}, nil
}
