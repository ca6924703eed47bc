package confine

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/landlock-lsm/go-landlock/landlock"
	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"
)

// Apply restricts every thread with Landlock and seccomp, then tries each
// forbidden act and reports what the kernel answered. A kernel that lacks a
// mechanism is not an error: the report shows it.
func Apply(access Access) (Report, error) {
	_ = time.Local.String() // loads the time zone while its file can still be read

	files, err := restrictFiles(access)
	if err != nil {
		return Report{}, fmt.Errorf("restrict files: %w", err)
	}
	if err := HideMemory(); err != nil {
		return Report{}, err
	}
	calls := Barrier{InForce: true, Detail: "seccomp"}
	if err := restrictCalls(); err != nil {
		calls = Barrier{Detail: err.Error()}
	}
	return Report{
		Sockets:  calls.confirmedBy(closing(unix.Socket(unix.AF_UNIX, unix.SOCK_STREAM, 0)), unix.EPERM),
		Programs: calls.confirmedBy(unix.Exec("", nil, nil), unix.EPERM),
		Files:    files.confirmedBy(closing(unix.Open("/", unix.O_RDONLY, 0)), unix.EACCES),
	}, nil
}

const (
	readRights  = ll.AccessFSReadFile | ll.AccessFSReadDir
	writeRights = readRights | ll.AccessFSWriteFile | ll.AccessFSTruncate | ll.AccessFSMakeReg | ll.AccessFSMakeDir | ll.AccessFSRemoveFile
)

func restrictFiles(access Access) (Barrier, error) {
	if !landlockOffered() {
		return Barrier{Detail: "this kernel does not offer Landlock"}, nil
	}
	// Best effort drops only the rights that an older kernel does not know.
	err := landlock.V6.BestEffort().Restrict(
		landlock.PathAccess(readRights, access.Read...).IgnoreIfMissing(),
		landlock.PathAccess(writeRights, access.Write...),
	)
	open := slices.Compact(slices.Sorted(slices.Values(slices.Concat(access.Read, access.Write))))
	return Barrier{InForce: true, Detail: "Landlock; open: " + strings.Join(open, ", ")}, err
}

func landlockOffered() bool {
	version, err := ll.LandlockGetABIVersion()
	return err == nil && version >= 1
}

// confirmedBy withdraws the claim unless a forbidden attempt met its refusal.
func (b Barrier) confirmedBy(attempt error, refusal unix.Errno) Barrier {
	if b.InForce && !errors.Is(attempt, refusal) {
		return Barrier{Detail: "a trial was not refused, despite " + b.Detail}
	}
	return b
}

func closing(fd int, err error) error {
	if err != nil {
		return err
	}
	return unix.Close(fd)
}

// HideMemory keeps this process's memory and open files from core dumps, and from every
// debugger and reader of /proc but root's.
func HideMemory() error { return unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0) }
