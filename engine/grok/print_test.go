package grok

import (
	"cmp"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gateway/engine/grok/toolhost"
	"gateway/engine/turn"
)

// printing runs a CLI that prints its arguments, and returns those.
func printing(t *testing.T, w *Workspace, text, schema string) (string, error) {
	host, err := toolhost.Start(toolhost.NewCatalog(nil))
	must(t, err)
	defer host.Close()
	process, err := w.Print(Spec{Model: "m", Effort: "low", System: "SECRET"}, host, []turn.Part{{Text: text}}, schema)
	if err != nil {
		return "", err
	}
	defer process.Close()
	args, err := io.ReadAll(process)
	return string(args), err
}

const echoArguments = `echo "$@"`

func TestPrintKeepsTextInPrivateFilesAndOutOfArguments(t *testing.T) {
	w := scratch(t, scripted(t, echoArguments))
	args, err := printing(t, w, "SECRET", `{"description":"SECRET","type":"object"}`)
	must(t, err)
	for _, want := range []string{"--verbatim", "-m m", "--reasoning-effort low", "--tools search_tool,use_tool", "run_terminal_cmd", `--json-schema {"type":"object"}`} {
		if !strings.Contains(args, want) {
			t.Errorf("%s is missing", want)
		}
	}
	if strings.Contains(args, "SECRET") || strings.Contains(args, "/mcp/") || strings.Contains(args, "always-approve") {
		t.Errorf("arguments: %s", args)
	}
	for name, secrets := range map[string]int{promptFile: 2, "profile.md": 1} {
		path := filepath.Join(w.dir, name)
		if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 || strings.Count(read(t, path), "SECRET") != secrets {
			t.Errorf("%s: %v, %v", name, info, err)
		}
	}
}

func TestPrintDefusesARelativePathToTheCredential(t *testing.T) {
	w := scratch(t, scripted(t, echoArguments))
	put(t, w.cli.Home.CredentialPath(), "{}")
	_, err := printing(t, w, "see @../../../../auth.json", "")
	if got := read(t, filepath.Join(w.dir, promptFile)); err != nil || !strings.Contains(got, "@"+zeroWidthSpace+"../") {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestASchemaTooLongForAnArgumentIsRefused(t *testing.T) {
	_, err := printing(t, scratch(t, scripted(t, "")), "hi", `{"enum":["`+strings.Repeat("x", maxArgument)+`"]}`)
	if turn.AsFailure(err, turn.ErrTemporary).Code != turn.TooLarge {
		t.Errorf("got %v", err)
	}
}

func TestASchemaLosesItsProseAndNothingElse(t *testing.T) {
	for schema, want := range map[string]string{
		`{"title":"a","items":{"$comment":"b","description":"c"}}`:        `{"items":{}}`,
		`{"properties":{"title":{"type":"string"}},"required":["title"]}`: "",
		`{"const":{"title":"a"},"enum":[{"description":"b"}]}`:            "",
		`{"type":"object","type":"object"}`:                               "",
		``:                                                                "",
	} {
		if got, annotated := withoutAnnotations(schema); got != cmp.Or(want, schema) || annotated != (want != "") {
			t.Errorf("%s became %s", schema, got)
		}
	}
}

func TestTheProfileEscapesWhatItsTemplateWouldRun(t *testing.T) {
	w := scratch(t, scripted(t, ""))
	for body, want := range map[string]string{
		`${#a[@]}`:               `${{ "${" }}#a[@]}`,
		`${{ x }} ${% if %}`:     `${{ "${" }}{ x }} ${{ "${" }}% if %}`,
		`$${${{`:                 `$${${{ "${" }}{`,
		"${x} {{ y }} $1\n---\n": "",
	} {
		path, err := w.writeProfile(Spec{}, body)
		must(t, err)
		if got := strings.TrimPrefix(read(t, path), (Spec{}).profileHead()); got != cmp.Or(want, body)+"\n" {
			t.Errorf("%q became %q", body, got)
		}
	}
}
