package config

import (
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/adrg/xdg"
	"golang.org/x/text/encoding/unicode"
)

func saved(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "config.json")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func loaded(t *testing.T, path string) *Config {
	t.Helper()
	c, err := Load(path)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

// The fixture is frozen: every later release must read it the same way.
func TestVersion1StaysReadable(t *testing.T) {
	want := &Config{Listen: "127.0.0.1:5000", StateDirectory: "/state", Savings: Savings{MicroSkills: true, Context: StandardContext}, Limits: Limits{StepsPerMessage: 250, PercentPerMessage: 10}, Providers: []Provider{{
		ID: "grok", Type: GrokSubscription, Label: "Café", GrokPath: "/opt/grok", GrokHome: "/homes/grok", ModelPrefix: "grok/",
		Sessions:      Sessions{Resumable, 2, 10, 20, 20_000},
		Models:        map[string]string{"grok/grok-4.7": "grok-4.7"},
		ModelMetadata: map[string]Metadata{"grok/grok-4.7": {"Grok 4.7", 256000, []Modality{Text}}},
	}}}
	if got := loaded(t, "testdata/v1.json"); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
}

var sayingNothing = []string{
	"", " \n", "{}", "null", "// nothing yet", `{"providers":[{}]}`, `{"providers":[null]}`, `{"providers":null,"savings":null}`,
	`{"listen":null,"savings":{"loopGuard":null},"providers":[{"grokPath":null,"grokSessions":null}]}`,
}

func TestWhatIsNotGivenHasItsDefault(t *testing.T) {
	state := filepath.Join(xdg.StateHome, "grok-gateway")
	if runtime.GOOS == "darwin" { // whatever XDG_STATE_HOME says
		state = filepath.Join(xdg.Home, "Library", "Application Support", "grok-gateway")
	}
	want := &Config{Listen: "127.0.0.1:47650", StateDirectory: state, Savings: Savings{LoopGuard: true, Context: StandardContext}, Limits: Limits{StepsPerMessage: 250, PercentPerMessage: 10}, Providers: []Provider{{
		ID: "grok", Type: GrokSubscription, Label: "Grok", GrokHome: state + "/grok-home", ModelPrefix: "grok/", Sessions: Sessions{Live, 4, 30, 25, 20_000},
	}}}
	if got := loaded(t, filepath.Join(t.TempDir(), "missing")); !reflect.DeepEqual(got, want) {
		t.Errorf("no file gave %+v", got)
	}
	for _, text := range sayingNothing {
		if got := loaded(t, saved(t, text)); !reflect.DeepEqual(got, want) {
			t.Errorf("%q gave %+v", text, got)
		}
	}
}

func TestAFileIsReadAsPeopleSaveIt(t *testing.T) {
	const plain = `{"listen": "localhost:5000"}`
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(plain)
	for _, text := range []string{plain, "\uFEFF" + plain, wide, "/* a */" + plain + " // b", "{\r\n\t\"listen\": \"127.0.0.1:5000\",\r\n}\r\n"} {
		if got := loaded(t, saved(t, text)).Listen; got != "127.0.0.1:5000" {
			t.Errorf("%q gave %s", text, got)
		}
	}
}

func provider(fields string) string { return `{"providers":[{` + fields + `}]}` }

var mistakes = map[string]string{
	`{"lisen":""}`:                      "lisen is not a known key",
	`{"lisen":null}`:                    "lisen is not a known key",
	`{"listen":5000}`:                   "listen must be a string",
	`{"listen":"0.0.0.0:5000"}`:         "listen must be a loopback address",
	`{"listen":"127.0.0.1:0"}`:          "listen must be a loopback address",
	`{"savings":{},"savings":{}}`:       "savings is given twice",
	`{"savings":{"loopGuard":"yes"}}`:   "savings.loopGuard must be true or false",
	`{"stateDirectory":""}`:             "stateDirectory must not be empty",
	`{"providers":[]}`:                  "providers must list",
	`{"providers":{}}`:                  "providers must be a list",
	`{"providers":[{},{}]}`:             `providers[1].id "grok" is used twice`,
	`[]`:                                "the top level must be an object",
	"{\n\"listen\" 1}":                  "line 2",
	provider(`"id":"a/b"`):              "providers[0].id must be",
	provider(`"type":"openai"`):         "providers[0].type must be",
	provider(`"grokHome":"~/.grok"`):    "providers[0].grokHome must be",
	provider(`"grokHome":"~"`):          "providers[0].grokHome must be",
	provider(`"models":{"a":"--flag"}`): `providers[0].models["a"] must`,

	provider(`"grokSessions":{"mode":"Live"}`):                   "grokSessions.mode must be",
	provider(`"grokSessions":{"max":0}`):                         "grokSessions.max must be from 1 to 16",
	provider(`"grokSessions":{"max":17}`):                        "grokSessions.max must be from 1 to 16",
	provider(`"grokSessions":{"max":1.5}`):                       "grokSessions.max must be a whole number",
	provider(`"grokSessions":{"parkMinutes":4}`):                 "parkMinutes must be from 5 to 240",
	provider(`"grokSessions":{"parkMinutes":241}`):               "parkMinutes must be from 5 to 240",
	provider(`"grokSessions":{"toolWaitMinutes":0}`):             "toolWaitMinutes must be from 1 to 25",
	provider(`"grokSessions":{"toolWaitMinutes":26}`):            "toolWaitMinutes must be from 1 to 25",
	provider(`"modelMetadata":{"x":{}}`):                         `modelMetadata["x"] must start with "grok/"`,
	provider(`"modelMetadata":{"grok/x":{"contextWindow":-1}}`):  `modelMetadata["grok/x"].contextWindow must`,
	provider(`"models":{"m":"a"}},{"id":"b","models":{"m":"a"}`): `providers[1].models["m"] is also offered`,
	provider(`"id":"grok"},{"id":"work"},{"id":"Work"`):          "providers[2].grokHome is also the home",
}

func TestAnErrorNamesTheFileAndTheKey(t *testing.T) {
	for text, want := range mistakes {
		path := saved(t, text)
		if _, err := Load(path); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), path) {
			t.Errorf("%s gave %v, want %q", text, err, want)
		}
	}
}

func TestAccountsCannotShareAHomeThroughALink(t *testing.T) {
	path := saved(t, provider(`"grokHome":"a"},{"id":"b","grokHome":"b"`))
	if err := os.Symlink("a", filepath.Join(filepath.Dir(path), "b")); err != nil {
		t.Fatal(err)
	}
	if _, err := Load(path); err == nil || !strings.Contains(err.Error(), "also the home") {
		t.Errorf("got %v", err)
	}
}

func TestPathsAreRelativeToTheFileAndACommandNameIsLeftAlone(t *testing.T) {
	dir := filepath.Dir(saved(t, `{"stateDirectory":"s","providers":[{"id":"work","grokPath":"~/grok"},{"grokPath":"grok"}]}`))
	t.Chdir(dir)
	p := loaded(t, "config.json").Providers
	got := []string{p[0].GrokHome, p[0].GrokPath, p[0].ModelPrefix, p[1].GrokHome, p[1].GrokPath}
	if want := []string{dir + "/s/grok-home-work", filepath.Join(xdg.Home, "grok"), "work/", dir + "/s/grok-home", "grok"}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestTheToolWaitIsNeverLongerThanThePark(t *testing.T) {
	if got := (Sessions{ParkMinutes: 5, ToolWaitMinutes: 25}).ToolWait(); got != 5*time.Minute {
		t.Errorf("got %v", got)
	}
}

// Whatever loads is valid, and can be edited without changing anything else.
func FuzzLoad(f *testing.F) {
	for text := range mistakes {
		f.Add(text)
	}
	for _, text := range sayingNothing {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		path := saved(t, text)
		want, err := Load(path)
		if err != nil {
			return
		}
		p := &want.Providers[0]
		p.Sessions.Max, want.Savings.LoopGuard = p.Sessions.Max%16+1, !want.Savings.LoopGuard
		if err := SetSessions(path, p.ID, p.Sessions); err != nil {
			t.Fatal(err)
		}
		if err := SetSavings(path, want.Savings); err != nil {
			t.Fatal(err)
		}
		if got := loaded(t, path); !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, want %+v", got, want)
		}
	})
}
