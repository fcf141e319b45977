package groktest

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"iter"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2"

	"gateway/engine/grok/acp"
	"gateway/engine/grok/scripted"
)

// Habits make the fake CLI behave as some other release might.
type Habits struct {
	// Release is the version that it reports, or empty for the tested one.
	Release string
	// Plain leaves out every _x.ai extension, and session/resume.
	Plain bool
	// Unasked calls tools with no permission request.
	Unasked bool
	// Advertise is a tool of its own that it lists.
	Advertise string
	// Stall never answers session/new, and Die exits instead.
	Stall, Die bool
	// Descendant leaves a child process running.
	Descendant bool
	// Forgetful ends a sign-in cleanly without writing the credential.
	Forgetful bool
}

// The gateway gives the CLI a bare environment, so the fake finds its settings
// in its home.
const fakeSettingsName = "fake-grok.json"

type fakeSettings struct {
	Backend string
	Habits
}

// startsName is a file in the home with one line for each start of the fake.
const startsName = "fake-grok-starts.jsonl"

// A Start is one run of the fake CLI.
type Start struct {
	PID, Descendant int
	Args, Env       []string
}

// Endpoint is the URL of the tool endpoint that the run was given.
func (s Start) Endpoint() string {
	for _, variable := range s.Env {
		if url, ok := strings.CutPrefix(variable, "GW_MCP_URL="); ok {
			return url
		}
	}
	return ""
}

// Post sends a message to that endpoint, as if from the CLI.
func (s Start) Post(message string) {
	if response, err := http.Post(s.Endpoint(), "application/json", strings.NewReader(message)); err == nil {
		_ = response.Body.Close()
	}
}

// Starts lists the runs of the fake CLI that were given a model.
func Starts(home string) []Start {
	data, _ := os.ReadFile(filepath.Join(home, startsName))
	var starts []Start
	for line := range bytes.Lines(data) {
		var start Start
		if json.Unmarshal(line, &start) == nil && slices.Contains(start.Args, "-m") {
			starts = append(starts, start)
		}
	}
	return starts
}

// Install puts the fake CLI into dir under the name grok, and returns its path.
func Install(dir string) (string, error) { return link(filepath.Join(dir, "grok")) }

// link gives another name to FAKE_GROK_BIN, which `make test` builds without the race
// detector, or else to the running program. Either must call RunIfFake first thing.
func link(path string) (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	return path, os.Symlink(cmp.Or(os.Getenv("FAKE_GROK_BIN"), self), path)
}

// RunIfFake acts as the fake CLI or as a wrapper, and exits, if the program was
// started under the name of one.
func RunIfFake() {
	name, run := filepath.Base(os.Args[0]), runFake
	if flaw, wraps := strings.CutPrefix(name, wrapperPrefix); wraps {
		run = func() error { return runWrapper(Flaw(flaw)) }
	} else if name != "grok" {
		return
	}
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "Error:", err)
		os.Exit(1)
	}
	os.Exit(0)
}

type fake struct {
	fakeSettings
	home string
}

func runFake() error {
	f := &fake{home: os.Getenv("GROK_HOME")}
	if err := f.readSettings(); err != nil {
		return err
	}
	start := Start{PID: os.Getpid(), Args: os.Args[1:], Env: os.Environ()}
	if child := exec.Command("/bin/sleep", "600"); f.Descendant && child.Start() == nil {
		start.Descendant = child.Process.Pid
	}
	appendLine(filepath.Join(f.home, startsName), start)
	switch os.Args[1] {
	case "agent":
		return f.runAgent()
	case "login":
		return f.login()
	case "logout":
		return os.Remove(f.credential())
	default:
		return f.print()
	}
}

// readSettings finds the back end as the real CLI does, in a home that has no
// settings for the fake, such as the self-test's.
func (f *fake) readSettings() error {
	if settings, err := os.ReadFile(filepath.Join(f.home, fakeSettingsName)); err == nil {
		return json.Unmarshal(settings, &f.fakeSettings)
	}
	var config struct {
		Endpoints struct {
			URL string `toml:"xai_api_base_url"`
		}
	}
	text, err := os.ReadFile(filepath.Join(f.home, "config.toml"))
	if err == nil {
		err = toml.Unmarshal(text, &config)
	}
	f.Backend = strings.TrimSuffix(config.Endpoints.URL, "/v1")
	return err
}

func appendLine(path string, value any) {
	if file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600); err == nil {
		_, _ = file.Write(append(encode(value), '\n'))
		_ = file.Close()
	}
}

func flagValue(name string) string {
	if i := slices.Index(os.Args, name); i >= 0 {
		return os.Args[i+1]
	}
	return ""
}

func (f *fake) credential() string { return filepath.Join(f.home, "auth.json") }

func (f *fake) signedIn() bool {
	_, err := os.Stat(f.credential())
	return err == nil
}

func (f *fake) get(path string) string {
	response, err := http.Get(f.Backend + path)
	if err != nil {
		return "{}"
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	return string(body)
}

func (f *fake) login() error {
	fmt.Fprintf(os.Stderr, "\nOpen:\n\n  %s/device?user_code=%s\n\nThe code is:\n\n  \x1b[1m%[2]s\x1b[0m\n\n", f.Backend, scripted.UserCode)
	for ; ; time.Sleep(20 * time.Millisecond) {
		switch answer := f.get("/oauth2/token"); {
		case strings.Contains(answer, "access_denied"):
			return errors.New("authorization denied")
		case strings.Contains(answer, "expired_token"):
			return errors.New("device code expired")
		case strings.Contains(answer, "access_token") && f.Forgetful:
			return nil
		case strings.Contains(answer, "access_token"):
			return os.WriteFile(f.credential(), []byte("{}"), 0o600)
		}
	}
}

// think makes one model call. It takes the steps that are the fake's own
// business itself, and ends in a Drop if the connection does.
func (f *fake) think(ctx context.Context, req *scripted.Request) iter.Seq[scripted.Step] {
	return func(yield func(scripted.Step) bool) {
		post, _ := http.NewRequestWithContext(ctx, http.MethodPost, f.Backend+"/v1/responses", bytes.NewReader(encode(req)))
		post.Header.Set(scripted.BareHeader, "1")
		response, err := http.DefaultClient.Do(post)
		if err != nil {
			yield(scripted.Drop())
			return
		}
		defer response.Body.Close()
		for line, err := range acp.Lines(response.Body) {
			step := scripted.Drop()
			if errors.Is(err, io.EOF) {
				return
			}
			_ = json.Unmarshal(line, &step)
			switch step.Kind {
			case stepCrash:
				os.Exit(3)
			case stepPrint:
				fmt.Println(step.Text)
			default:
				if !yield(step) {
					return
				}
			}
		}
	}
}

// callMCP sends one request to the gateway's tool endpoint.
func callMCP(ctx context.Context, url, method string, params, result any) error {
	body, _ := acp.Encode([]byte("1"), method, params)
	post, _ := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(body))
	post.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(post)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	return json.UnmarshalRead(response.Body, &struct {
		Result any `json:"result"`
	}{result})
}

func listTools(url string) int {
	var list struct {
		Tools []struct{} `json:"tools"`
	}
	_ = callMCP(context.Background(), url, "tools/list", struct{}{}, &list) // none, as the real CLI reports it
	return len(list.Tools)
}

func (f *fake) advertised() string {
	if f.Advertise != "" {
		return fmt.Sprintf(`["search_tool","use_tool",%q]`, f.Advertise)
	}
	return `["search_tool","use_tool"]`
}
