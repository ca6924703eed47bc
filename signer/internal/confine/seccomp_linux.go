package confine

import (
	"runtime"
	"slices"
	"strings"

	seccomp "github.com/elastic/go-seccomp-bpf"
	"github.com/elastic/go-seccomp-bpf/arch"
	"golang.org/x/sys/unix"
)

// The system calls that stay open; any other fails with EPERM. Landlock decides
// which paths they reach. A name that an architecture lacks is skipped there.
const (
	runtimeCalls = `futex nanosleep clock_nanosleep clock_gettime gettimeofday restart_syscall
		mmap munmap mremap mprotect madvise brk getrandom exit exit_group
		rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack tgkill getpid gettid
		sched_yield sched_getaffinity set_robust_list rseq
		epoll_create1 epoll_ctl epoll_wait epoll_pwait eventfd2`
	fileCalls = `read write writev pread64 pwrite64 lseek close fcntl flock fsync fdatasync ftruncate
		openat fstat newfstatat fstatat statx readlinkat getdents64 getcwd
		mkdirat linkat renameat renameat2 unlinkat getuid geteuid`
	// These serve a socket that was already listening.
	listenerCalls = `accept4 getsockname getsockopt shutdown`
)

func restrictCalls() error {
	info, err := arch.GetInfo("")
	if err != nil {
		return err
	}
	// no_new_privs is set on one thread, which must also load the filter.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	return seccomp.LoadFilter(seccomp.Filter{NoNewPrivs: true, Flag: seccomp.FilterFlagTSync, Policy: allowlist(info)})
}

func allowlist(info *arch.Info) seccomp.Policy {
	names := slices.DeleteFunc(strings.Fields(runtimeCalls+" "+fileCalls+" "+listenerCalls), func(name string) bool {
		_, known := info.SyscallNames[name]
		return !known
	})
	threadsOnly := seccomp.NameWithConditions{
		Name:       "clone",
		Conditions: []seccomp.Condition{{Argument: 0, Operation: seccomp.BitsSet, Value: unix.CLONE_THREAD}},
	}
	return seccomp.Policy{
		DefaultAction: seccomp.ActionErrno,
		Syscalls: []seccomp.SyscallGroup{
			{Action: seccomp.ActionAllow, Names: names},
			// A filter cannot see clone3's flags. ENOSYS makes a C library use clone.
			{Action: seccomp.ActionErrno | seccomp.Action(unix.ENOSYS), Names: []string{"clone3"}},
			// This must come last: after a condition fails, the library's program
			// compares later rules with the argument, not with the call's number.
			{Action: seccomp.ActionAllow, NamesWithCondtions: []seccomp.NameWithConditions{threadsOnly}},
		},
	}
}
