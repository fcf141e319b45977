package e2e

import (
	"bufio"
	"net"
	"os"
	"os/signal"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"

	"gateway/engine/grok/groktest"
	"gateway/engine/grok/scripted"
)

// onBoth runs a test with the fake CLI, and with the real one if it is there.
func onBoth(t *testing.T, sessions string, test func(*machine)) {
	t.Parallel()
	t.Run("fake", func(t *testing.T) { test(newMachine(t, "", sessions)) })
	t.Run("real", func(t *testing.T) { test(newMachine(t, groktest.RealGrok(t), sessions)) })
}

func TestSigningInAndOut(t *testing.T) {
	onBoth(t, "", func(m *machine) {
		m.start()
		m.contains(m.run(0, "logout"), "Signed out")
		m.contains(m.run(0, "status"), "signed out; run `gateway login`")
		for approval, want := range map[string]string{"access_denied": "denied", "expired_token": "expired"} {
			m.backend.Change(func(a *scripted.Account) { a.Approval = approval })
			m.contains(m.run(1, "login"), want, "try again")
		}
		m.contains(m.run(1, "login", "nobody"), `no provider "nobody"`)
		m.backend.Change(func(a *scripted.Account) { a.Approval = "" })
		m.contains(m.run(0, "login", "grok"), scripted.UserCode, m.backend.URL+"/device", "Signed in")
		m.contains(m.run(0, "status"), scripted.Email, "0 of 4, 4 free")
		m.say(m.chat(), user("hi"))
		_, err := os.Stat(filepath.Join(m.user, ".grok"))
		m.equal("a personal Grok home was made", err == nil, false)
	})
}

func TestManagingSessionsAndRecords(t *testing.T) {
	t.Parallel()
	m := newMachine(t, "", `"mode": "resumable"`)
	m.contains(m.run(1, "status"), "not running")
	m.start()
	m.say(m.chat(), groktest.InFolder("/code/a\x1b[31mb"), user("CANARY"))
	id := m.status().Sessions[0].ID
	m.contains(m.run(0, "status"), id, "a [31mb", "idle", "in 30 min", "88% left")
	m.contains(m.run(1, "sessions", "end"), "--idle")
	m.contains(m.run(1, "sessions", "end", "nothing"), `no session "nothing"`)
	m.contains(m.run(0, "sessions", "end", id), "Ended 1 session.")
	m.contains(m.run(0, "status"), id, "resumable")

	m.stop(syscall.SIGTERM)                                                 // the rest needs no gateway
	m.contains(m.run(0, "records", "clear", "--yes"), "Cleared 0 records.") // a saved conversation keeps its own
	m.contains(m.run(1, "sessions", "forget", id), "has to be sent to Grok again")
	m.equal("the transcript and its title are still there", len(m.filesHolding("CANARY")), 2)
	m.contains(m.run(0, "sessions", "forget", "--all", "--yes"), "Forgot 1 conversation.")
	m.equal("the files that hold it", m.filesHolding("CANARY"), "[]")
	m.contains(m.run(1, "records", "clear"), "charged again", "nothing was changed")
	typed := m.gatewayCommand("records", "clear")
	typed.Stdin = strings.NewReader("yes\n")
	out, _ := typed.Output()
	m.contains(string(out), "Cleared 1 record.")
	m.contains(m.run(0, "usage"), groktest.Model, "40%", "$0.0012")
	m.contains(m.run(0, "skills"), "Micro-skills are off")
	m.contains(m.run(0, "skills", "forget"), "Forgot 0 facts.")
}

func TestServeSaysWhyItCannotStart(t *testing.T) {
	t.Parallel()
	m := newMachine(t, "", `"max": 17`)
	m.contains(m.run(1, "serve"), "grokSessions.max", "1 to 16")
	m.sessions = ""
	m.writeSettings()
	m.start()
	m.contains(m.run(1, "serve"), "already running")
	m.stop(syscall.SIGINT)

	squatter, err := net.Listen("tcp", m.listen)
	m.must(err)
	defer squatter.Close()
	m.contains(m.run(1, "serve"), m.listen, `"listen"`)
	m.contains(m.run(1, "doctor"), "FAIL  Port")
}

func TestAChangeOfPortOrModeReachesCodex(t *testing.T) {
	t.Parallel()
	m := newMachine(t, "", "")
	m.start()
	m.run(0, "setup", "codex", "--live")
	profile := filepath.Join(m.user, ".codex", "grok.config.toml")
	m.contains(m.read(profile), m.listen, "instant_interrupt = false", m.chat().Token)

	m.listen = groktest.FreeAddress()
	m.writeSettings()
	m.must(m.gateway.Process.Signal(syscall.SIGHUP))
	m.eventually("the new port in the profile", func() bool { return strings.Contains(m.read(profile), m.listen) })

	m.contains(m.run(0, "setup", "codex", "--resumable"), "resumable mode", "codex -p grok")
	m.equal("the mode, and whether steering is off", []any{m.status().Mode, strings.Contains(m.read(profile), "instant_interrupt")}, "[resumable false]")
	m.run(0, "setup", "codex", "--undo")
	m.equal("the profile still names the gateway's address", strings.Contains(m.read(profile), m.listen), false)
}

func TestClosingItsTerminalStopsTheGateway(t *testing.T) {
	t.Parallel()
	m := newMachine(t, "", "")
	cmd := m.gatewayCommand("serve")
	// A child inherits an ignored SIGHUP, as under nohup, but not a handled one.
	hangUps := make(chan os.Signal, 1)
	signal.Notify(hangUps, syscall.SIGHUP)
	terminal, err := pty.Start(cmd)
	signal.Stop(hangUps)
	m.must(err)
	defer time.AfterFunc(time.Minute, func() { _ = cmd.Process.Kill() }).Stop()
	first, _ := bufio.NewReader(terminal).ReadString('\n')
	m.contains(first, "serving")
	m.must(terminal.Close())
	m.must(cmd.Wait())
}

func TestAGatewayInTheBackgroundServesUnderTostop(t *testing.T) {
	t.Parallel()
	m := newMachine(t, "", "")
	// The shell's wait also returns when its job is stopped.
	cmd := m.command("/bin/bash", "-mc", `stty tostop; "$0" --config "$1" serve & echo $! >pid; wait`, program, m.settingsPath())
	terminal, err := pty.Start(cmd)
	m.must(err)
	defer terminal.Close()
	var shown string
	for lines := bufio.NewScanner(terminal); !strings.Contains(shown, "serving") && lines.Scan(); {
		shown += lines.Text()
	}
	m.contains(shown, "serving")
	m.say(m.chat(), user("hi"))
	pid, err := strconv.Atoi(strings.TrimSpace(m.read(filepath.Join(m.project, "pid"))))
	m.must(err)
	m.must(syscall.Kill(pid, syscall.SIGTERM))
	m.must(cmd.Wait())
}

func TestTheDoctorSpendsNothingAndGivesNothingAway(t *testing.T) {
	onBoth(t, "", func(m *machine) {
		m.install("codex", "echo codex-cli 0.1.2")
		m.contains(m.run(1, "doctor"), "FAIL  Codex", "Run `gateway setup codex`.")
		m.run(0, "setup", "codex")
		m.start()
		report := m.run(0, "doctor")
		m.contains(report, "ok    Session: opens with the gateway's tools and no others", "ok    Extensions", "ok    Port")
		for _, secret := range []string{m.chat().Token, scripted.Email, m.user} {
			m.equal("the report holds "+secret, strings.Contains(report, secret), false)
		}
		m.equal("the model calls", len(m.backend.Requests()), 0)

		m.run(0, "logout")
		m.stop(syscall.SIGTERM) // or it might fix the token's mode first
		m.write(filepath.Join(m.home, "gateway-ended-sessions.json"), "{")
		m.must(os.Chmod(filepath.Join(m.state, "token"), 0o644))
		m.contains(m.run(1, "doctor"), "FAIL  Ended records", "gateway records clear", "FAIL  State folder", "FAIL  Sign-in")
	})
}

func TestTheDoctorFindsACLIThatIsNotAsTested(t *testing.T) {
	t.Parallel()
	m := newMachine(t, "", "")
	m.run(0, "setup", "codex")
	m.must(m.backend.Point(m.home, groktest.Habits{Advertise: "write", Release: "9.9.9"}))
	m.contains(m.run(1, "doctor"), "note  Grok CLI", "FAIL  Session: This Grok CLI offers tools of its own")
	m.write(m.settingsPath(), `{"providers": 1}`)
	m.contains(m.run(1, "doctor"), "FAIL  Settings", "providers must be a list")
}

func TestEveryCommandHasHelp(t *testing.T) {
	t.Parallel()
	m := newMachine(t, "", "")
	m.contains(m.run(0, "--help"), "Examples:", "serve", "login", "logout", "setup codex", "status",
		"sessions end", "sessions forget", "records clear", "usage", "skills", "doctor", "version")
	m.contains(m.run(0, "setup", "codex", "--help"), "--live", "--resumable", "--default", "--undo", "Examples:")
	version := strings.Fields(m.run(0, "version"))[1]
	m.contains(m.read("../../FyneApp.toml"), `Version = "`+version+`"`)
}
