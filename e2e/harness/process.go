package harness

import (
	"bytes"
	"os/exec"
	"regexp"
	"sync"
	"time"
)

// Process is a running program.
type Process struct {
	Cmd *exec.Cmd
	// URL is the one that a server logged on start-up.
	URL    string
	stderr lockedBuffer
	exited chan struct{}
}

// Command prepares a program to run in home with only env, each as KEY=value.
func Command(home string, env []string, program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = home, append([]string{"HOME=" + home}, env...)
	return cmd
}

// Start runs cmd until t ends, keeping its standard error.
func Start(t T, cmd *exec.Cmd) *Process {
	t.Helper()
	p := &Process{Cmd: cmd, exited: make(chan struct{})}
	cmd.Stderr = &p.stderr
	Check(t, cmd.Start())
	go func() {
		_ = cmd.Wait() // the status is in cmd.ProcessState
		close(p.exited)
	}()
	t.Cleanup(p.Kill)
	return p
}

var loggedURL = regexp.MustCompile(`url"?[=:]"?(http://[^\s"]+)[\s"]`)

// Serve starts a server and waits until it logs its URL.
func Serve(t T, cmd *exec.Cmd) *Process {
	t.Helper()
	p := Start(t, cmd)
	for timeout := time.After(time.Minute); ; {
		if match := loggedURL.FindStringSubmatch(p.Log()); match != nil {
			p.URL = match[1]
			return p
		}
		select {
		case <-time.After(2 * time.Millisecond):
		case <-p.exited:
			t.Fatalf("%s ended at start-up:\n%s", cmd.Path, p.Log())
		case <-timeout:
			t.Fatalf("%s logged no URL:\n%s", cmd.Path, p.Log())
		}
	}
}

// Kill ends the process at once and waits for it.
func (p *Process) Kill() {
	_ = p.Cmd.Process.Kill() // it may have ended already
	<-p.exited
}

// Exited is closed once the process has ended.
func (p *Process) Exited() <-chan struct{} { return p.exited }

// Log is what the process has written to standard error.
func (p *Process) Log() string {
	p.stderr.mu.Lock()
	defer p.stderr.mu.Unlock()
	return p.stderr.buffer.String()
}

type lockedBuffer struct {
	mu     sync.Mutex
	buffer bytes.Buffer
}

func (b *lockedBuffer) Write(data []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.Write(data)
}
