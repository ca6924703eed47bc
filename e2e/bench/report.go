package main

import (
	"fmt"
	"io"
	"math"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/vectormcp/vector-mcp/e2e/harness"
)

// The sections, which -run matches.
const (
	jobs            = "Jobs"
	goals           = "Goals"
	smallTools      = "Tools, small"
	largeTools      = "Tools, large"
	overStdio       = "Tools over stdio"
	overCommandLine = "Tools on the command line"
	smallCommands   = "Commands, small"
	largeCommands   = "Commands, large"
)

// goal asks for a factor over the other side, or for a figure of at most so much.
type goal struct {
	name, unit     string
	factor, atMost float64
	// figures has ours, then the other side's or zero.
	figures [2]float64
}

type row struct {
	name string
	samples
}

type report struct {
	machine string
	began   time.Time
	jobs    [][]string
	goals   []goal
	rows    map[string][]row
	timed   map[string]bool
	untimed []string
}

func newReport(t harness.T, identityScripts string) report {
	validators := func(folder string) string {
		if folder == "" {
			return "stand-in"
		}
		return "deployed"
	}
	return report{began: time.Now(), rows: map[string][]row{}, timed: map[string]bool{}, machine: fmt.Sprintf(
		"%s, %d cores, %s, load %.1f at the start, %s validators for the first contracts and %s ones for identities",
		procField(t, "/proc/cpuinfo", "model name"), runtime.NumCPU(), runtime.Version(), firstNumber(t, procField(t, "/proc/loadavg", "")),
		validators(os.Getenv("VECTOR_SCRIPTS_DIR")), validators(identityScripts))}
}

func (r *report) addGoal(g goal) {
	if g.figures[0] > 0 {
		r.goals = append(r.goals, g)
	}
}

func (r *report) listUntimed(offered []mcp.Tool) {
	for _, tool := range offered {
		if !r.timed[tool.Name] {
			r.untimed = append(r.untimed, "`"+tool.Name+"`")
		}
	}
}

func (r *report) addRow(section, name string, result samples) {
	if result[0].wall > 0 {
		r.rows[section] = append(r.rows[section], row{name, result})
	}
}

func (r *report) write(out io.Writer) {
	fmt.Fprintf(out, "%s. The run took %s.\n", r.machine, time.Since(r.began).Round(time.Second))
	writeTable(out, jobs, []string{"Job", "Calls", "Typed", "Read", "Other's calls", "Other's typed", "Other's read", "Goal, at most", "Result"}, r.jobs)
	var lines [][]string
	for _, g := range r.goals {
		lines = append(lines, g.cells())
	}
	writeTable(out, goals, []string{"Measure", "Ours", "Other", "Ratio", "Goal", "Result"}, lines)
	for _, section := range []string{smallTools, largeTools, overStdio, overCommandLine, smallCommands, largeCommands} {
		lines = nil
		for _, row := range r.rows[section] {
			lines = append(lines, row.cells())
		}
		writeTable(out, section, []string{"Call", "Time, ms", "CPU, ms", "Trips", "At 100 ms", "Other's time", "Other's CPU", "Other's trips", "Other's at 100 ms", "Ratio"}, lines)
	}
	if r.untimed != nil {
		fmt.Fprintf(out, "\nNo row times %s.\n", strings.Join(r.untimed, ", "))
	}
}

func (g goal) cells() []string {
	ours, other := g.figures[0], g.figures[1]
	wanted, met := "", false
	switch {
	case g.atMost > 0:
		wanted, met = "at most "+figure(g.atMost, g.unit), ours <= g.atMost
	case g.factor > 0 && other > 0:
		wanted, met = figure(g.factor, "")+"x", other >= g.factor*ours
	}
	result := ""
	if wanted != "" {
		result = verdict(met)
	}
	return []string{g.name, figure(ours, g.unit), figure(other, g.unit), ratio(g.figures), wanted, result}
}

func verdict(met bool) string {
	if met {
		return "met"
	}
	return "**missed**"
}

func (r row) cells() []string {
	cells := []string{r.name}
	for _, s := range r.samples {
		wall := figure(milliseconds(s.wall), "")
		if s.failure != nil {
			wall = "failed"
		}
		cells = append(cells, wall, figure(milliseconds(s.cpu), ""), figure(float64(s.trips), ""), figure(milliseconds(s.distant), ""))
	}
	return append(cells, ratio(r.figures(wallOf)))
}

// writeTable leaves out empty columns, and a table without lines.
func writeTable(out io.Writer, title string, header []string, lines [][]string) {
	if len(lines) == 0 {
		return
	}
	fmt.Fprintf(out, "\n## %s\n\n", title)
	for _, line := range append([][]string{header, slices.Repeat([]string{"---"}, len(header))}, lines...) {
		var cells []string
		for i, cell := range line {
			if slices.ContainsFunc(lines, func(line []string) bool { return line[i] != "" }) {
				cells = append(cells, cell)
			}
		}
		fmt.Fprintf(out, "| %s |\n", strings.Join(cells, " | "))
	}
}

// figure keeps three significant digits, and all of a whole part. Zero is blank.
func figure(value float64, unit string) string {
	if value <= 0 {
		return ""
	}
	scale := math.Pow10(max(0, 2-int(math.Floor(math.Log10(value)))))
	return strings.TrimSpace(strconv.FormatFloat(math.Round(value*scale)/scale, 'f', -1, 64) + " " + unit)
}

func ratio(figures [2]float64) string {
	if figures[0] == 0 || figures[1] == 0 {
		return ""
	}
	return fmt.Sprintf("%.1fx", figures[1]/figures[0])
}

func milliseconds(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }
