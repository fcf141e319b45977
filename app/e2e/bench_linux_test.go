package e2e

import (
	"context"
	"encoding/json/v2"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"gateway/engine/grok"
	"gateway/engine/grok/groktest"
	"gateway/engine/grok/scripted"
	"gateway/engine/grok/toolhost"
	"gateway/engine/records/ended"
	"gateway/engine/turn"
)

// The benchmarks read the gateway's own CPU time and memory from Linux. `make
// bench` runs them with the real CLI, whose own cost is left out.

func benchMachine(b *testing.B, sessions string) *machine {
	m := newMachine(b, groktest.RealGrok(b), sessions)
	m.backend.Change(func(a *scripted.Account) { a.Forgetful = true })
	m.start()
	m.status() // which waits for the first reading of the account
	return m
}

func (m *machine) cpu() time.Duration {
	var now unix.Timespec
	m.must(unix.ClockGettime(int32(^m.gateway.Process.Pid<<3|2), &now)) // as clock_getcpuclockid(3) makes it
	return time.Duration(now.Nano())
}

// megabytes reads VmRSS or VmHWM.
func (m *machine) megabytes(field string) float64 {
	status := m.read(fmt.Sprintf("/proc/%d/status", m.gateway.Process.Pid))
	kilobytes, _ := strconv.ParseFloat(regexp.MustCompile(field + `:\s*(\d+)`).FindStringSubmatch(status)[1], 64)
	return kilobytes / 1024
}

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }

func median(times []time.Duration) float64 {
	slices.Sort(times)
	return milliseconds(times[len(times)/2])
}

// codexLike is a chat with about as much instruction and tool text as Codex sends.
func (m *machine) codexLike() *groktest.Chat {
	chat := m.chat()
	chat.History[0] = groktest.Message("developer", strings.Repeat("Follow the project's conventions.\n", 150))
	for n := range 16 {
		chat.Tools = append(chat.Tools, fmt.Appendf(nil, `{"type":"function","name":"tool%d","description":%q,"parameters":{"type":"object","properties":{%s}}}`,
			n, strings.Repeat("Does a thing. ", 20), `"cmd":{"type":"string","description":"`+strings.Repeat("What to run. ", 40)+`"}`))
	}
	return chat
}

// source is tool output that needs escaping about as often as code does.
func source(size int) string {
	const line = "\tif err := step(ctx, \"name\"); err != nil { // größe\n\t\treturn fmt.Errorf(\"step %d failed: %w\", n, err)\n"
	return strings.Repeat(line, size/len(line))
}

func BenchmarkToolStep(b *testing.B) {
	for _, test := range []struct {
		name, mode   string
		size, output int
	}{
		{"50KB", "live", 50e3, 2200}, {"1MB", "live", 1e6, 2200}, {"10MB", "live", 10e6, 7000}, {"1MB-resumable", "resumable", 1e6, 2200},
	} {
		b.Run(test.name, func(b *testing.B) {
			m := benchMachine(b, fmt.Sprintf(`"mode": %q`, test.mode))
			var serial, width atomic.Int32
			m.backend.Otherwise(func(*scripted.Request) (calls []scripted.Step) {
				for range width.Load() {
					calls = append(calls, scripted.Use("echo", fmt.Sprintf(`{"cmd":"cat file%d.go"}`, serial.Add(1))))
				}
				return calls
			})
			width.Store(int32(1 + test.size/100e3))
			chat := m.codexLike()
			calls := m.say(chat, user("go")).Calls()
			step := func(size int) {
				var results []groktest.Item
				for _, call := range calls {
					results = append(results, result(call, source(size)))
				}
				calls = m.say(chat, results...).Calls()
			}
			for len(chat.Body())+len(calls)*test.output < test.size*92/100 {
				step(test.output)
			}
			width.Store(1)
			step(test.output)
			before := m.cpu()
			for b.Loop() {
				step(110)
			}
			b.ReportMetric(milliseconds(m.cpu()-before)/float64(b.N), "cpu-ms/step")
			b.ReportMetric(m.megabytes("VmHWM"), "peak-MB")
			body := chat.Body()
			b.ReportMetric(float64(len(body))/1e3, "KB")
			b.ReportMetric(float64(len(chat.History)), "items")
			b.ReportMetric(decodeTime(b, body), "json/v2-ms")
		})
	}
}

// decodeTime is the baseline that lets machines be compared.
func decodeTime(b *testing.B, body []byte) float64 {
	var times []time.Duration
	for range 7 {
		var request struct {
			Input []groktest.Item `json:"input"`
		}
		start := time.Now()
		if err := json.Unmarshal(body, &request); err != nil {
			b.Fatal(err)
		}
		times = append(times, time.Since(start))
	}
	return median(times)
}

func BenchmarkDelta(b *testing.B) {
	const deltas = 2000
	m := benchMachine(b, "")
	m.backend.Otherwise(func(*scripted.Request) []scripted.Step { return slices.Repeat([]scripted.Step{text(" word")}, deltas) })
	chat := m.chat()
	m.say(chat, user("go"))
	before := m.cpu()
	for b.Loop() {
		m.say(chat, user("again"))
	}
	b.ReportMetric(1000*milliseconds(m.cpu()-before)/float64(b.N*deltas), "cpu-µs/delta")
}

func BenchmarkStart(b *testing.B) {
	m := benchMachine(b, "")
	chat := m.chat()
	var times []time.Duration
	for b.Loop() {
		m.stop(syscall.SIGTERM)
		start := time.Now()
		m.start()
		request, _ := http.NewRequest(http.MethodGet, chat.Endpoint+"/models", nil)
		request.Header.Set("Authorization", "Bearer "+chat.Token)
		request.Close = true
		response, err := http.DefaultClient.Do(request)
		m.must(err)
		catalog, _ := io.ReadAll(response.Body)
		times = append(times, time.Since(start))
		m.must(response.Body.Close())
		m.contains(string(catalog), "grok-4.7-fast")
		m.status()
	}
	b.ReportMetric(median(times), "ms-to-models")
	b.ReportMetric(m.megabytes("VmRSS"), "idle-MB")
}

// BenchmarkFirstModelCall times a new conversation, a parked one and the bare
// CLI in turn, from the request or the spawn to the call reaching the back end.
func BenchmarkFirstModelCall(b *testing.B) {
	m := benchMachine(b, `"mode": "resumable"`)
	arrived := make(chan time.Time, 8)
	m.backend.Otherwise(func(*scripted.Request) []scripted.Step {
		arrived <- time.Now()
		return []scripted.Step{text("ok")}
	})
	timed := func(act func()) time.Duration {
		start := time.Now()
		act()
		m.equal("the model calls", len(arrived), 1)
		return (<-arrived).Sub(start)
	}
	workspace, err := grok.CLI{Path: m.grok, Home: grok.Home(m.home)}.Scratch(context.Background())
	m.must(err)
	defer workspace.Discard()
	var fresh, resumed, bare []time.Duration
	for b.Loop() {
		chat := m.chat()
		fresh = append(fresh, timed(func() { m.say(chat, user("hi")) }))
		m.run(0, "sessions", "end", "--idle")
		resumed = append(resumed, timed(func() { m.say(chat, user("again")) }))
		m.run(0, "sessions", "end", "--idle")
		bare = append(bare, timed(func() { m.promptBareCLI(workspace) }))
	}
	b.ReportMetric(median(fresh), "new-ms")
	b.ReportMetric(median(resumed), "resumed-ms")
	b.ReportMetric(median(bare), "bare-CLI-ms")
}

func (m *machine) promptBareCLI(workspace *grok.Workspace) {
	agent, err := workspace.Open(context.Background(), grok.Spec{Model: "grok-4.7", Catalog: toolhost.NewCatalog([]turn.Tool{{Name: "echo"}}), System: "Be brief."})
	m.must(err)
	defer agent.Close()
	m.must(agent.Prompt([]turn.Part{{Text: "hi"}}, ""))
	for event := range agent.Events() {
		if _, done := event.(grok.PromptEnd); done {
			return
		}
	}
}

func (m *machine) fillStore(records int) {
	entries := make([]string, records)
	for n := range entries {
		entries[n] = fmt.Sprintf(`"%064x":{"at":%d,"reason":"parked","seq":%d}`, n, time.Now().UnixMilli(), n+1)
	}
	m.must(os.WriteFile(filepath.Join(m.home, ended.FileName),
		fmt.Appendf(nil, `{"version":1,"seq":%d,"entries":{%s}}`, records, strings.Join(entries, ",")), 0o600))
}

func BenchmarkCommands(b *testing.B) {
	for _, load := range []struct{ sessions, records int }{{1, 200}, {16, ended.MaxEntries - 100}} {
		b.Run(fmt.Sprintf("%d-sessions-%d-records", load.sessions, load.records), func(b *testing.B) {
			m := benchMachine(b, `"max": 16`)
			m.installCodex()
			m.fillStore(load.records)
			for range load.sessions {
				m.say(m.chat(), user("hi"))
			}
			times := map[string][]time.Duration{}
			timed := func(name string, args ...string) {
				start := time.Now()
				m.run(0, args...)
				times[name] = append(times[name], time.Since(start))
			}
			for b.Loop() {
				for _, command := range []string{"version", "status", "usage", "skills", "setup codex", "doctor"} {
					timed(strings.Fields(command)[0], strings.Fields(command)...)
				}
			}
			timed("end-idle", "sessions", "end", "--idle")
			timed("clear", "records", "clear", "--yes")
			for name, taken := range times {
				b.ReportMetric(median(taken), name+"-ms")
			}
		})
	}
}
