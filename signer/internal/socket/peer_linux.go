package socket

import (
	"golang.org/x/sys/unix"
)

const errRefused = unix.ECONNREFUSED

func peerOf(fd uintptr) (Peer, error) {
	peer, err := unix.GetsockoptUcred(int(fd), unix.SOL_SOCKET, unix.SO_PEERCRED)
	if err != nil {
		return Peer{}, err
	}
	return Peer{int(peer.Uid), int(peer.Pid)}, nil
}
