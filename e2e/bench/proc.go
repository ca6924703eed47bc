package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/vectormcp/vector-mcp/e2e/harness"
)

// cpuTime is what a process's threads have used. Unlike stat, schedstat counts in
// nanoseconds.
func cpuTime(t harness.T, process *harness.Process) (sum time.Duration) {
	if process == nil {
		return 0
	}
	threads, err := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", process.Cmd.Process.Pid))
	harness.Check(t, err)
	for _, thread := range threads {
		sum += time.Duration(firstNumber(t, procField(t, thread, "")))
	}
	return sum
}

func residentMiB(t harness.T, pid int) float64 {
	return firstNumber(t, procField(t, fmt.Sprintf("/proc/%d/status", pid), "VmRSS:")) / 1024
}

// procField is the rest of the line after a label.
func procField(t harness.T, path, label string) string {
	content, err := os.ReadFile(path)
	harness.Check(t, err)
	_, rest, _ := strings.Cut(string(content), label)
	line, _, _ := strings.Cut(rest, "\n")
	return strings.Trim(line, " \t:")
}

func firstNumber(t harness.T, text string) float64 {
	word, _, _ := strings.Cut(text, " ")
	number, err := strconv.ParseFloat(word, 64)
	harness.Check(t, err)
	return number
}
