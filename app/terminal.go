package app

import (
	"bufio"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"io"
	"os"
	"os/signal"
	"runtime"
	"strings"
	"syscall"
	"text/tabwriter"

	"github.com/pkg/browser"
	"golang.org/x/term"
)

func (inv *invocation) interactive() bool {
	return !inv.unattended && term.IsTerminal(int(inv.in.Fd()))
}

// hasTerminal turns false once the terminal that started the program has closed.
// macOS still lets a session leader open it then, and fails only a write.
func hasTerminal() bool {
	tty, err := syscall.Open("/dev/tty", syscall.O_WRONLY|syscall.O_NONBLOCK|syscall.O_CLOEXEC, 0)
	if err != nil {
		return false
	}
	defer syscall.Close(tty)
	_, err = syscall.Write(tty, nil)
	return !errors.Is(err, syscall.EIO)
}

// allowBackgroundWrites keeps a gateway that was started with & from being stopped at its
// first write, as it would be in a terminal that has tostop set.
func allowBackgroundWrites() { signal.Ignore(syscall.SIGTTOU) }

// ask returns the line that is typed, in lower case. It reports false when the
// input ends or the user interrupts.
func (inv *invocation) ask(question string) (answer string, ok bool) {
	inv.printf("%s ", question)
	typed := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(inv.in).ReadString('\n')
		typed <- line
	}()
	select {
	case answer = <-typed:
	case <-inv.ctx.Done():
	}
	if !inv.interactive() || answer == "" {
		inv.printf("\n")
	}
	return strings.ToLower(strings.TrimSpace(answer)), answer != ""
}

var errNotConfirmed = errors.New("nothing was changed; type yes or pass --yes to go ahead")

// confirm prints a warning, and needs a typed yes unless the flag gave one.
func (inv *invocation) confirm(warning string, yes bool) error {
	inv.printf("%s\n", warning)
	if yes {
		return nil
	}
	if answer, _ := inv.ask("Type yes to go ahead:"); answer != "yes" && answer != "y" {
		return errNotConfirmed
	}
	return nil
}

func (inv *invocation) printJSON(value any) error {
	err := json.MarshalWrite(inv.out, value, jsontext.WithIndent("  "))
	inv.printf("\n")
	return err
}

// printTable lines up rows whose cells are separated by tabs.
func (inv *invocation) printTable(rows ...string) {
	table := tabwriter.NewWriter(inv.out, 0, 0, 2, ' ', 0)
	_, _ = io.WriteString(table, strings.Join(rows, "\n")+"\n")
	_ = table.Flush()
}

func hasDisplay() bool {
	if runtime.GOOS == "darwin" {
		return os.Getenv("SSH_CONNECTION") == ""
	}
	return os.Getenv("DISPLAY") != "" || os.Getenv("WAYLAND_DISPLAY") != ""
}

func init() { browser.Stdout, browser.Stderr = nil, nil }

// openBrowser does not wait, because the opener may run as long as the browser.
// With no display it does nothing: xdg-open would start one in the terminal.
func openBrowser(url string) {
	if hasDisplay() {
		go func() { _ = browser.OpenURL(url) }() // the link is on show in any case
	}
}
