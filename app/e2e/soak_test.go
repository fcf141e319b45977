package e2e

import (
	"context"
	"encoding/json/v2"
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"gateway/engine/grok/groktest"
	"gateway/engine/grok/scripted"
	"gateway/engine/records/ended"
)

var (
	soakSessions = flag.Int("soak.sessions", 4, "conversations at once")
	soakSteps    = flag.Int("soak.steps", 150, "tool steps in all")
	soakSeed     = flag.Uint64("soak.seed", 1, "chooses the faults")
)

// TestSoak runs tool loops side by side, with disconnects, slow readers, errors
// from the back end, and kills of CLIs and of the gateway among them.
func TestSoak(t *testing.T) {
	for _, mode := range []string{"live", "resumable"} {
		t.Run(mode, func(t *testing.T) {
			for _, cli := range []string{"fake", "real"} {
				t.Run(cli, func(t *testing.T) {
					grok := ""
					if cli == "real" {
						grok = groktest.RealGrok(t)
					}
					s := &soak{
						machine:   newMachine(t, grok, fmt.Sprintf(`"mode": %q, "max": %d`, mode, *soakSessions)),
						resumable: mode == "resumable", seeded: map[string]string{}, reported: map[string]bool{}, endings: map[string]int{},
						dice: rand.New(rand.NewPCG(*soakSeed, 0)), progress: make(chan int),
					}
					s.abuse()
				})
			}
		})
	}
}

type soak struct {
	*machine
	resumable bool
	serial    atomic.Int32
	progress  chan int // one value for each step

	mu       sync.Mutex // guards the rest
	dice     *rand.Rand
	seeded   map[string]string // conversation to CLI session
	reported map[string]bool   // calls
	endings  map[string]int    // by reason
}

func (s *soak) roll(sides int) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.dice.IntN(sides)
}

func (s *soak) abuse() {
	s.backend.Change(func(a *scripted.Account) { a.Forgetful = true })
	s.backend.Otherwise(s.model)
	s.start()
	s.status()
	idle := s.footprint()

	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	var clients sync.WaitGroup
	for range *soakSessions {
		template := s.chat()
		clients.Go(func() {
			for ctx.Err() == nil {
				s.converse(ctx, template.With(func(c *groktest.Chat) { c.Thread = fmt.Sprint("c", s.serial.Add(1)) }))
			}
		})
	}
	for step := 1; step <= *soakSteps && !s.Failed(); step++ {
		select {
		case <-s.progress:
		case <-time.After(time.Minute):
			s.Errorf("no progress after step %d", step)
		}
		s.disturb(step)
	}
	stop()
	clients.Wait()
	s.checkRecords()
	s.checkNothingIsLeft(idle)
}

// disturb leaves the gateway alone for the second half, to watch its memory.
func (s *soak) disturb(step int) {
	switch total := *soakSteps; {
	case step <= total/2 && step%(total/6) == 0:
		s.restart(syscall.SIGKILL)
	case s.roll(50) == 0:
		if pids := groktest.Processes(s.home); len(pids) > 0 {
			_ = syscall.Kill(pids[s.roll(len(pids))], syscall.SIGKILL)
		}
	}
	if step > *soakSteps/2 && step%(*soakSteps/10) == 0 {
		s.Logf("step %d: %+v", step, s.footprint())
	}
}

// Every message and result is a mark that names its conversation.
var soakMark = regexp.MustCompile(`«(c\d+) (\d+)»`)

// model checks what it hears, and answers with a call that names the
// conversation and the last mark.
func (s *soak) model(r *scripted.Request) []scripted.Step {
	marks := soakMark.FindAllStringSubmatch(r.Text(), -1)
	conversation := marks[0][1]
	for i, mark := range marks {
		if mark[1] != conversation || mark[2] != fmt.Sprint(i) {
			s.Errorf("mark %d of %s is %s", i, conversation, mark[0])
			break
		}
	}
	s.mu.Lock()
	if first, ok := s.seeded[conversation]; ok && first != r.Session {
		s.Errorf("%s was seeded twice", conversation)
	}
	s.seeded[conversation] = r.Session
	s.mu.Unlock()

	reply := []scripted.Step{scripted.Thought("hm"), text("on "), text("it")}
	switch s.roll(30) {
	case 0:
		return []scripted.Step{scripted.Reject(500, "no")}
	case 1:
		return append(reply, scripted.Drop())
	default:
		return append(reply, scripted.Use("echo", fmt.Sprintf(`{"after":"%s %d","call":%d}`, conversation, len(marks)-1, s.serial.Add(1))))
	}
}

// converse holds one conversation, retrying as Codex does, until it is refused.
func (s *soak) converse(ctx context.Context, chat *groktest.Chat) {
	chat.History = append(chat.History, user("«"+chat.Thread+" 0»"))
	for marks := 1; ctx.Err() == nil; {
		reply := s.attempt(ctx, chat)
		for _, call := range reply.Calls() {
			s.checkCall(call, fmt.Sprintf(`"%s %d"`, chat.Thread, marks-1))
			chat.History = append(chat.History, result(call, fmt.Sprintf("«%s %d»\n%s", chat.Thread, marks, strings.Repeat("output ", 200))))
			marks++
			select {
			case s.progress <- marks:
			case <-ctx.Done():
			}
		}
		switch reason := reply.Error.Reason; {
		case reason == "capacity" || reason == "concurrent" || reason == "" && !reply.OK():
			<-time.After(20 * time.Millisecond) // a client's back-off
		case reply.Status == 400:
			s.giveUp(chat, reason)
			return
		}
	}
}

func (s *soak) attempt(ctx context.Context, chat *groktest.Chat) *groktest.Reply {
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	chat.OnDelta = nil
	switch s.roll(40) {
	case 0:
		chat.OnDelta = func(string) { hangUp() }
	case 1:
		defer time.AfterFunc(time.Duration(s.roll(20_000))*time.Microsecond, hangUp).Stop()
	case 2:
		chat.OnDelta = func(string) { <-time.After(100 * time.Millisecond) } // a slow reader
	}
	reply, _ := chat.Say(ctx)
	return reply
}

func (s *soak) checkCall(call groktest.Item, after string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !strings.Contains(call.Arguments, after) || s.reported[call.Arguments] {
		s.Errorf("after %s came the call %s (reported before: %t)", after, call.Arguments, s.reported[call.Arguments])
	}
	s.reported[call.Arguments] = true
}

// giveUp checks why a conversation was refused, and frees its slot if it has one.
func (s *soak) giveUp(chat *groktest.Chat, reason string) {
	s.mu.Lock()
	s.endings[reason]++
	s.mu.Unlock()
	// A resumable one is lost only when a kill leaves its transcript behind its state.
	if reason == "" || s.resumable && reason != "session_lost" && reason != "session_dead" {
		s.Errorf("%s was refused with %q", chat.Thread, reason)
	}
	_ = s.gatewayCommand("sessions", "end", string(s.keyOf(chat.Thread))[:8]).Run()
}

func (s *soak) keyOf(conversation string) ended.Key {
	home, _ := filepath.EvalSymlinks(s.home)
	return ended.Open("grok", home).Key(conversation)
}

func (s *soak) checkRecords() {
	var store struct {
		Entries map[ended.Key]struct{} `json:"entries"`
	}
	s.must(json.Unmarshal([]byte(s.read(filepath.Join(s.home, ended.FileName))), &store))
	s.mu.Lock()
	defer s.mu.Unlock()
	s.Logf("%d conversations, ended by %v", len(s.seeded), s.endings)
	for conversation := range s.seeded {
		if _, ok := store.Entries[s.keyOf(conversation)]; !ok {
			s.Errorf("%s has no record", conversation)
		}
	}
}

// A footprint is what the gateway holds. It is all zeros where there is no /proc.
type footprint struct {
	Descriptors, Children int
	Memory                string
}

func (s *soak) footprint() (f footprint) {
	proc := fmt.Sprint("/proc/", s.gateway.Process.Pid)
	descriptors, _ := os.ReadDir(proc + "/fd")
	lists, _ := filepath.Glob(proc + "/task/*/children")
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		f.Children += len(strings.Fields(string(children)))
	}
	status, _ := os.ReadFile(proc + "/status")
	f.Descriptors, f.Memory = len(descriptors), strings.Join(strings.Fields(regexp.MustCompile(`VmRSS:.*`).FindString(string(status))), " ")
	return f
}

func (s *soak) checkNothingIsLeft(idle footprint) {
	s.eventually("every session ended", func() bool {
		sessions := s.status().Sessions
		for _, session := range sessions {
			_ = s.gatewayCommand("sessions", "end", session.ID).Run()
		}
		return len(sessions) == 0
	})
	s.run(0, "sessions", "forget", "--all", "--yes")
	s.eventually("no process, descriptor, folder or text left", func() bool {
		http.DefaultClient.CloseIdleConnections()
		workspaces, _ := os.ReadDir(filepath.Join(s.home, "gateway", "run"))
		now := s.footprint()
		return now.Children == 0 && now.Descriptors <= idle.Descriptors && len(workspaces)+len(groktest.Processes(s.home))+len(s.filesHolding("«c")) == 0
	})
	s.Logf("at the start %+v, at the end %+v", idle, s.footprint())
}
