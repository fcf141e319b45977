package clearing

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"gateway/engine/turn"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // the command line can still choose another
	m.Run()
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func long(word string) string { return strings.Repeat(word+" «\"\\\n", 100) }

func said(prompt int, text string) string {
	return fmt.Sprintf(`{"type":"user","content":[{"type":"text","text":%s}],"prompt_index":%d}`+"\n", quote(text), prompt)
}

func step(id, argument, result string) string {
	return fmt.Sprintf(`{"type":"reasoning","summary":[{"text":"THOUGHT"}],"encrypted_content":"x"}
{"type":"assistant","content":"REPLY","tool_calls":[{"id":%[1]q,"name":"use_tool","arguments":%[2]s}],"novel":1}
{"type":"tool_result","tool_call_id":%[1]q,"content":%[3]s,"novel":2}
`, id, quote(fmt.Sprintf(`{"tool_name":"f","tool_input":{"z":7,"text":%s,"path":"a.go"}}`, quote(argument))), quote(result))
}

const picture = `{"type":"user","content":[{"type":"image","url":"data:image/png;base64,AAAA"}],"synthetic_reason":"system_reminder"}` + "\n"

func write(t testing.TB, lines ...string) Transcript {
	path := filepath.Join(t.TempDir(), "session", "chat_history.jsonl")
	must(0, os.Mkdir(filepath.Dir(path), 0o700))
	must(0, os.WriteFile(path, []byte(strings.Join(lines, "")), 0o600))
	return Transcript{Path: path}
}

func (t Transcript) text() string { return string(must(os.ReadFile(t.Path))) }

// pieces are the texts behind a transcript's placeholders.
func (t Transcript) pieces() (texts []string) {
	for id := range Mentions([]byte(t.text())) {
		piece, _ := t.Archive().Find(map[string]bool{id: true})
		texts = append(texts, piece.Text)
	}
	return slices.Sorted(slices.Values(texts))
}

func TestOnlyWhatIsOldAndLongGoesAndAllOfItCanBeFound(t *testing.T) {
	recent := step("c", long("NEW-ARG"), long("NEW"))
	tr := write(t, said(0, long("MINE")), step("a", long("ARG"), long("OLD")), step("b", "short", "brief"), recent)
	change := must(tr.Clear(nil, 1))
	got := tr.text()
	if !strings.HasPrefix(got, said(0, long("MINE"))) || !strings.HasSuffix(got, recent) || change.Freed < 400 {
		t.Errorf("freed %d, and left %s", change.Freed, got)
	}
	for text, want := range map[string]int{
		"THOUGHT": 1, "REPLY": 3, "OLD": 0, "brief": 1, `"novel":1`: 3, `"novel":2`: 3, explanation: 1, `{\"z\":7,\"text\":\"ARG`: 1, `]\",\"path\":\"a.go`: 1,
	} {
		if strings.Count(got, text) != want {
			t.Errorf("%s is not there %d times: %s", text, want, got)
		}
	}
	if pieces := tr.pieces(); !slices.Equal(pieces, []string{long("ARG"), long("OLD")}) {
		t.Errorf("the pieces are %q", pieces)
	}
	if must(tr.Clear(nil, 1)); tr.text() != got {
		t.Errorf("a second clearing left %s", tr.text())
	}
	if must(0, tr.Undo()); !strings.Contains(tr.text(), step("a", long("ARG"), long("OLD"))) {
		t.Errorf("undoing left %s", tr.text())
	}
}

func TestWhatRidesOnAResultStays(t *testing.T) {
	rider := "\n" + Separator + "\n" + long("MINE")
	tr := write(t, said(0, "a"), step("a", "", long("BEFORE")), said(1, "b"), step("b", "", long("OLD")+rider),
		step("c", "", long("SHOT")+rider+imageNote), picture, step("d", "", ""))
	tr.Unseparated = 1
	must(tr.Clear(nil, 1))
	if got := tr.text(); !slices.Equal(tr.pieces(), []string{long("OLD")}) || strings.Count(got, "MINE") != 200 || !strings.Contains(got, picture) {
		t.Errorf("it left %s", got)
	}
}

func TestAResultTakesItsImagesAlong(t *testing.T) {
	tr := write(t, said(0, "a"), step("a", "", "shot\n"+imageNote), picture, step("b", "", ""))
	must(tr.Clear(nil, 1))
	piece, _ := tr.Archive().Find(Mentions([]byte(tr.text())))
	if parts := piece.Parts(); strings.Contains(tr.text(), "AAAA") || parts[0].Text != "shot" || *parts[1].Attachment != (turn.Attachment{MIME: "image/png", Base64: "AAAA"}) {
		t.Errorf("got %+v, and left %s", parts, tr.text())
	}
}

func TestHeldCallsGetTheirResultsAndNoEarlierCallOfTheSameID(t *testing.T) {
	tr := write(t, said(0, "a"), step("a", "", "first"), step("a", "", "Tool call not executed"))
	must(tr.Clear(map[string]string{"a": "REAL"}, 2))
	if got := tr.text(); !strings.Contains(got, "first") || !strings.Contains(got, "REAL") || strings.Contains(got, "not executed") {
		t.Errorf("it left %s", got)
	}
}

func TestATranscriptThatIsNotUnderstoodIsLeftAlone(t *testing.T) {
	old := said(0, "a") + step("a", "", long("OLD")) + step("b", "", "")
	for _, odd := range []string{
		`{"type":"novel"}` + "\n", `{"type":"tool_result","tool_call_id":"b","content":[]}` + "\n", "{\n", `{"type":"user"`,
		`{"type":"assistant","tool_calls":[{"id":"c","arguments":{}}]}` + "\n", `{"type":"assistant","content":"it lacks the held call"}` + "\n",
	} {
		tr := write(t, old, odd)
		if _, err := tr.Clear(map[string]string{"b": "x"}, 0); !errors.Is(err, ErrUnknownLayout) || tr.text() != old+odd {
			t.Errorf("%s gave %v", odd, err)
		}
	}
}

func TestAForkInheritsOnlyWhatItsHistoryMentions(t *testing.T) {
	parent := write(t, said(0, "a"), step("a", "", long("SHARED")), said(1, "b"), step("b", "", long("LATER")))
	must(parent.Clear(nil, 0))
	shared, _, _ := strings.Cut(parent.text(), said(1, "b"))
	fork := write(t, shared)
	must(0, fork.Inherit(parent, ""))
	if !slices.Equal(fork.pieces(), []string{long("SHARED")}) || bytes.Contains(must(os.ReadFile(string(fork.Archive()))), []byte("LATER")) {
		t.Errorf("the fork has %q", fork.pieces())
	}
}

func TestReadingAGrowingFileInPiecesGivesTheSameSizes(t *testing.T) {
	tr := write(t)
	rapid.Check(t, func(t *rapid.T) {
		all := strings.Join(rapid.SliceOfN(rapid.SampledFrom([]string{
			said(1, "a"), step("a", long("A"), long("B")), step("b", "", imageNote) + picture, `{"type":"assistant","content":"done"}` + "\n",
		}), 1, 12).Draw(t, "lines"), "")
		sizer := &Sizer{Transcript: tr}
		for _, size := range slices.Sorted(slices.Values(rapid.SliceOfN(rapid.IntRange(0, len(all)), 0, 6).Draw(t, "sizes"))) {
			must(0, os.WriteFile(tr.Path, []byte(all[:size]), 0o600))
			must(sizer.Sizes())
		}
		must(0, os.WriteFile(tr.Path, []byte(all), 0o600))
		if got, want := must(sizer.Sizes()), must((&Sizer{Transcript: tr}).Sizes()); !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

// Whatever is understood stays so, and no prompt is touched.
func FuzzClear(f *testing.F) {
	f.Add(said(0, "a") + step("a", long("A"), long("B")+imageNote) + picture + step("b", "", ""))
	f.Fuzz(func(t *testing.T, history string) {
		exchanges, err := parse([]byte(history+"\n"), 0)
		if err != nil {
			return
		}
		prompts := func() (lines []string) {
			for _, e := range exchanges {
				for _, l := range e.lines {
					if l.Type == userLine && l.Synthetic == "" {
						lines = append(lines, string(l.bytes()))
					}
				}
			}
			return lines
		}
		before := prompts()
		for _, e := range exchanges {
			e.clear(func(Piece) string { return "gone" }, true)
		}
		if exchanges, err = parse(join(exchanges), 0); err != nil || !slices.Equal(prompts(), before) {
			t.Errorf("%v, and the prompts are %q", err, prompts())
		}
	})
}

func BenchmarkClear200kTokens(b *testing.B) {
	history := strings.Repeat(step("a", long("A"), strings.Repeat(long("B"), 11)), 100)
	for b.Loop() {
		must(write(b, history).Clear(nil, RecentSteps))
	}
}

func TestWhatAResultPassesOnFromTheUserStays(t *testing.T) {
	tr := write(t, said(0, "a"), step("a", "", long("OLD")+"<system-reminder>"+long("MINE")), step("b", "", "The user said: "+long("MINE")),
		strings.Replace(step("c", "", long("MINE")), `\"f\"`, `\"gateway__AskUserQuestion\"`, 1),
		strings.Replace(step("d", "", long("TASK")), `\"f\"`, `\"gateway__Task\"`, 1))
	must(tr.Clear(nil, 0))
	if pieces := tr.pieces(); len(pieces) != 2 || strings.Count(tr.text(), "MINE") != 300 {
		t.Errorf("the pieces are %q", pieces)
	}
}
