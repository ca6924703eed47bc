package confine

import (
	"errors"

	"github.com/ebitengine/purego"
	"golang.org/x/sys/unix"
)

// profile leaves inbound connections alone, so that a socket that is already
// listening goes on accepting.
const profile = `(version 1) (allow default) (deny network-outbound network-bind process-exec process-fork)`

// Apply enters the system sandbox. It does not restrict files.
func Apply(Access) (Report, error) {
	sandbox := Barrier{InForce: true, Detail: "macOS sandbox"}
	if err := enterSandbox(); err != nil {
		sandbox = Barrier{Detail: err.Error()}
	}
	return Report{Sockets: sandbox, Programs: sandbox, Files: Barrier{Detail: "not implemented on macOS"}}, nil
}

func enterSandbox() error {
	symbol, err := purego.Dlsym(purego.RTLD_DEFAULT, "sandbox_init")
	if err != nil {
		return err
	}
	var sandboxInit func(profile string, flags uint64, message **byte) int32
	purego.RegisterFunc(&sandboxInit, symbol)
	if sandboxInit(profile, 0, new(*byte)) != 0 {
		return errors.New("the system refused the sandbox profile")
	}
	return nil
}

// HideMemory forbids core dumps and debuggers.
func HideMemory() error {
	return errors.Join(unix.Setrlimit(unix.RLIMIT_CORE, &unix.Rlimit{}), unix.PtraceDenyAttach())
}
