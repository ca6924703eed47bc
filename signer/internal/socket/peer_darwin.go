package socket

import (
	"golang.org/x/sys/unix"
)

const errRefused = unix.ECONNREFUSED

func peerOf(fd uintptr) (Peer, error) {
	peer, err := unix.GetsockoptXucred(int(fd), unix.SOL_LOCAL, unix.LOCAL_PEERCRED)
	if err != nil {
		return Peer{}, err
	}
	process, err := unix.GetsockoptInt(int(fd), unix.SOL_LOCAL, unix.LOCAL_PEERPID)
	return Peer{int(peer.Uid), process}, err
}
