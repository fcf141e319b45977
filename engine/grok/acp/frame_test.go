package acp

import (
	"encoding/json/jsontext"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
)

var goodFrames = []string{
	`{"jsonrpc":"2.0","id":1,"method":"m","params":{}}`,
	`{"id":"a","method":"m"}`,
	`{"method":"_x.ai/new","params":{"text":"\ud83d"},"extra":[1]}`,
	`{"id":1,"result":{}}`,
	`{"id":1,"error":{"code":-32603,"message":"","data":"anything"}}`,
}

var badFrames = []string{
	`null`, `[]`, `[{"method":"m"}]`, `42`, `"text"`, `true`, `{`, `{}`, `words`, `{"method":"m"} {}`,
	`{"method":7}`, `{"method":null}`, `{"method":""}`, `{"method":["m"]}`,
	`{"id":null,"method":"m"}`, `{"id":{},"method":"m"}`, `{"id":[1],"result":{}}`, `{"id":true,"result":{}}`,
	`{"method":"m","params":[1]}`, `{"method":"m","params":"p"}`, `{"method":"m","params":null}`,
	`{"id":1,"result":7}`, `{"id":1,"result":null}`, `{"id":1,"result":[]}`, `{"id":1,"result":"r"}`,
	`{"id":1,"error":"e"}`, `{"id":1,"error":null}`, `{"id":1,"error":{}}`,
	`{"id":1,"error":{"code":"1","message":"m"}}`, `{"id":1,"error":{"code":null,"message":"m"}}`,
	`{"id":1,"error":{"code":1,"message":{}}}`, `{"id":1,"error":{"code":1}}`,
	`{"id":1}`, `{"result":{}}`, `{"id":1,"method":"m","result":{}}`,
	`{"id":1,"result":{},"error":{"code":1,"message":"m"}}`,
}

func TestWellFormedFramesParse(t *testing.T) {
	for _, line := range goodFrames {
		if _, err := Parse([]byte(line)); err != nil {
			t.Errorf("%s: %v", line, err)
		}
	}
}

func TestAFrameOfTheWrongShapeEndsTheConnection(t *testing.T) {
	deep := `{"method":"m","params":` + strings.Repeat(`{"a":`, 20_000)
	for _, line := range append(slices.Clone(badFrames), deep) {
		err := NewConn(io.Discard).Serve(strings.NewReader(line+"\n"+goodFrames[0]+"\n"), func(Frame) error {
			t.Errorf("%.80s: a frame was handled", line)
			return nil
		})
		if !errors.Is(err, ErrInvalidStream) || err.Error() != "invalid_stream" {
			t.Errorf("%.80s: %v", line, err)
		}
	}
}

func TestLinesSkipsBlanksAndDropsATornEnd(t *testing.T) {
	long := strings.Repeat("x", 100_000)
	var got []string
	for line, err := range Lines(strings.NewReader("a\r\n\n  \n" + long + "\nb\ntorn")) {
		got = append(got, string(line))
		if err != nil && !errors.Is(err, io.EOF) {
			t.Fatal(err)
		}
	}
	if !slices.Equal(got, []string{"a", long, "b", ""}) {
		t.Errorf("got %.20q", got)
	}
}

// endless is a line that never ends.
type endless struct{ read int }

func (e *endless) Read(b []byte) (int, error) {
	e.read += len(b)
	return len(b), nil
}

func TestAnOversizedFrameIsRefusedAtTheLimit(t *testing.T) {
	flood := new(endless)
	err := NewConn(io.Discard).Serve(flood, nil)
	if !errors.Is(err, ErrInvalidStream) || flood.read < MaxFrameBytes || flood.read > MaxFrameBytes+1<<20 {
		t.Errorf("%v after %d bytes", err, flood.read)
	}
}

func TestEncodeWritesOneLineThatAStrictParserTakes(t *testing.T) {
	line, err := Encode(jsontext.Value("1"), "", jsontext.Value("{\n\"a\":\"\\ud83d\xff\"}"))
	if want := `{"jsonrpc":"2.0","id":1,"result":{"a":"` + "\ufffd\ufffd\"}}\n"; err != nil || string(line) != want {
		t.Errorf("got %q, %v", line, err)
	}
}

func FuzzParse(f *testing.F) {
	for _, line := range slices.Concat(goodFrames, badFrames) {
		f.Add([]byte(line))
	}
	f.Fuzz(func(t *testing.T, line []byte) {
		frame, err := Parse(line)
		if err != nil {
			if err.Error() != "invalid_stream" {
				t.Fatalf("the error says more than its code: %v", err)
			}
			return
		}
		var body any = frame.Result
		switch {
		case frame.Error != nil:
			body = frame.Error
		case frame.Method != "":
			body = struct{}{}
		}
		encoded, err := Encode(frame.ID, frame.Method, body)
		again, errAgain := Parse(encoded)
		if err != nil || errAgain != nil || again.Method != frame.Method || (again.ID == nil) != (frame.ID == nil) {
			t.Fatalf("came back as %s: %v, %v", encoded, err, errAgain)
		}
	})
}
