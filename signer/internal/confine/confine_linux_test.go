package confine

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	seccomp "github.com/elastic/go-seccomp-bpf"
	"github.com/elastic/go-seccomp-bpf/arch"
	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.etcd.io/bbolt"
	"golang.org/x/sys/unix"

	"github.com/vectormcp/vector-mcp/pkg/skiptest"
)

// inChild runs the calling test again in a process of its own, because nothing
// undoes Apply. There, body gets a directory holding config, state and other.
func inChild(t *testing.T, body func(root string, access Access)) {
	const rootVariable = "CONFINE_TEST_ROOT"
	if root := os.Getenv(rootVariable); root != "" {
		body(root, Access{Read: []string{root + "/config", root + "/absent"}, Write: []string{root + "/state"}})
		return
	}
	root := t.TempDir()
	for _, dir := range []string{"config", "state", "other"} {
		require.NoError(t, os.Mkdir(filepath.Join(root, dir), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(root, dir, "file"), []byte(dir), 0o600))
	}
	child := exec.Command(os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$")
	child.Env = []string{rootVariable + "=" + root, "GORACE=atexit_sleep_ms=0"}
	output, err := child.CombinedOutput()
	require.NoError(t, err, "%s", output)
	require.Contains(t, string(output), "--- PASS: "+t.Name())
}

func needLandlock(t *testing.T) {
	_, err := ll.LandlockGetABIVersion()
	skiptest.Unless(t, err == nil, "a kernel with Landlock")
}

// withoutCall makes the kernel seem to lack a system call.
func withoutCall(t *testing.T, name string) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	require.NoError(t, seccomp.LoadFilter(seccomp.Filter{NoNewPrivs: true, Flag: seccomp.FilterFlagTSync, Policy: seccomp.Policy{
		DefaultAction: seccomp.ActionAllow,
		Syscalls:      []seccomp.SyscallGroup{{Action: seccomp.ActionErrno | seccomp.Action(unix.ENOSYS), Names: []string{name}}},
	}}))
}

// onManyThreads runs check on threads old and new.
func onManyThreads(check func()) {
	var started, done sync.WaitGroup
	started.Add(16)
	for range 16 {
		done.Go(func() {
			runtime.LockOSThread()
			started.Done()
			started.Wait()
			check()
		})
	}
	done.Wait()
}

func TestNoSocketsAndNoPrograms(t *testing.T) {
	inChild(t, func(root string, access Access) {
		report, err := Apply(access)
		require.NoError(t, err)
		assert.True(t, report.Sockets.InForce && report.Programs.InForce, report)
		onManyThreads(func() {
			for network, address := range map[string]string{"tcp": "127.0.0.1:0", "unix": root + "/state/socket"} {
				_, err := net.Listen(network, address)
				assert.ErrorIs(t, err, unix.EPERM, network)
			}
			_, err := os.StartProcess("/bin/true", []string{"true"}, &os.ProcAttr{})
			assert.ErrorIs(t, err, unix.EPERM)
		})
		assert.ErrorIs(t, unix.Exec("/bin/false", []string{"false"}, nil), unix.EPERM)
	})
}

func TestNoFilesBeyondItsOwn(t *testing.T) {
	needLandlock(t)
	inChild(t, func(root string, access Access) {
		report, err := Apply(access)
		require.NoError(t, err)
		assert.True(t, report.Complete(), report)
		onManyThreads(func() {
			_, err := os.ReadFile(root + "/other/file")
			assert.ErrorIs(t, err, unix.EACCES)
			assert.ErrorIs(t, os.WriteFile(root+"/config/file", nil, 0o600), unix.EACCES)
			assert.ErrorIs(t, os.Remove(root+"/config/file"), unix.EACCES)
			content, err := os.ReadFile(root + "/config/file")
			assert.NoError(t, err)
			assert.Equal(t, "config", string(content))
		})
	})
}

func TestADatabaseCanBeMadeAndGrown(t *testing.T) {
	inChild(t, func(root string, access Access) {
		_, err := Apply(access)
		require.NoError(t, err)
		db, err := bbolt.Open(root+"/state/db", 0o600, nil)
		require.NoError(t, err)
		require.NoError(t, db.Update(func(tx *bbolt.Tx) error {
			bucket, err := tx.CreateBucket([]byte("bucket"))
			require.NoError(t, err)
			return bucket.Put([]byte("key"), make([]byte, 4<<20))
		}))
		runtime.GC()
		require.NoError(t, db.Close())
	})
}

func TestAKernelWithoutLandlockIsReported(t *testing.T) {
	inChild(t, func(root string, access Access) {
		withoutCall(t, "landlock_create_ruleset")
		report, err := Apply(access)
		require.NoError(t, err)
		assert.Equal(t, "new sockets blocked (seccomp), other programs blocked (seccomp), "+
			"other files NOT blocked (this kernel does not offer Landlock)", report.String())
		_, err = os.ReadFile(root + "/other/file")
		assert.NoError(t, err)
	})
}

func TestAKernelWithoutSeccompIsReported(t *testing.T) {
	inChild(t, func(_ string, access Access) {
		withoutCall(t, "seccomp")
		report, err := Apply(access)
		require.NoError(t, err)
		assert.False(t, report.Sockets.InForce || report.Programs.InForce, report)
		assert.Contains(t, report.Sockets.Detail, "not supported")
	})
}

func TestAnOpenRootIsNotReportedAsABarrier(t *testing.T) {
	inChild(t, func(string, Access) {
		report, err := Apply(Access{Read: []string{"/"}})
		require.NoError(t, err)
		assert.False(t, report.Files.InForce, report)
	})
}

// A name is skipped where it is unknown, so a misspelt one would go unnoticed.
func TestBothArchitecturesKnowTheAllowlist(t *testing.T) {
	amd64, arm64 := allowlist(arch.X86_64).Syscalls[0].Names, allowlist(arch.AARCH64).Syscalls[0].Names
	only := func(names, others []string) []string {
		return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slices.Contains(others, name) })
	}
	all := strings.Fields(runtimeCalls + " " + fileCalls + " " + listenerCalls)
	assert.Equal(t, []string{"fstatat"}, only(all, amd64))
	assert.Equal(t, []string{"epoll_wait", "newfstatat"}, only(all, arm64))
}
