package acp

import (
	"context"
	"encoding/json/jsontext"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	sdk "github.com/coder/acp-go-sdk"
)

type note struct {
	Text string `json:"text"`
}

// withPeer connects a Conn to the SDK's, which echoes and refuses on request.
func withPeer(t *testing.T, handle func(*Conn, Frame) error) (*Conn, *sdk.Connection) {
	ourIn, theirOut := io.Pipe()
	theirIn, ourOut := io.Pipe()
	peer := sdk.NewConnection(func(_ context.Context, method string, params jsontext.Value) (any, *sdk.RequestError) {
		if method == "echo" {
			return params, nil
		}
		return nil, &sdk.RequestError{Code: -32003, Message: "provider text"}
	}, theirOut, theirIn)
	conn := NewConn(ourOut)
	go func() { _ = conn.Serve(ourIn, func(f Frame) error { return handle(conn, f) }) }()
	t.Cleanup(func() {
		theirOut.Close()
		ourOut.Close()
		<-conn.done
		<-peer.Done()
	})
	return conn, peer
}

func TestConcurrentCallsGetTheirOwnAnswers(t *testing.T) {
	conn, _ := withPeer(t, nil)
	var calls sync.WaitGroup
	for i := range 20 {
		calls.Go(func() {
			sent, got := note{"line\n" + strconv.Itoa(i)}, note{}
			if err := conn.Call(t.Context(), "echo", sent, &got); err != nil || got != sent {
				t.Errorf("sent %q, got %q, %v", sent, got, err)
			}
		})
	}
	calls.Wait()
}

func TestARefusalKeepsThePeersWordsOutOfItsText(t *testing.T) {
	conn, _ := withPeer(t, nil)
	err := conn.Call(t.Context(), "other", note{}, nil)
	refusal, ok := errors.AsType[*Error](err)
	if !ok || refusal.Code != -32003 || refusal.Message != "provider text" || strings.Contains(err.Error(), "provider") {
		t.Errorf("got %v", err)
	}
}

func TestAResultFieldOfTheWrongTypeIsAnInvalidStream(t *testing.T) {
	conn, _ := withPeer(t, nil)
	if err := conn.Call(t.Context(), "echo", map[string]int{"text": 7}, new(note)); !errors.Is(err, ErrInvalidStream) {
		t.Errorf("got %v", err)
	}
}

func TestThePeersRequestsAreAnswered(t *testing.T) {
	_, peer := withPeer(t, func(conn *Conn, f Frame) error {
		if f.Method == "known" {
			return conn.Respond(f.ID, note{"yes"})
		}
		return conn.Respond(f.ID, &Error{Code: MethodNotFound, Message: "no"})
	})
	if got, err := sdk.SendRequest[note](peer, t.Context(), "known", note{}); err != nil || got.Text != "yes" {
		t.Errorf("got %q, %v", got, err)
	}
	_, err := sdk.SendRequest[note](peer, t.Context(), "fs/read_text_file", note{})
	if refusal, ok := errors.AsType[*sdk.RequestError](err); !ok || refusal.Code != MethodNotFound {
		t.Errorf("got %v", err)
	}
}

func TestAResponseIsHandledOnceAndInOrderWithOtherFrames(t *testing.T) {
	var order []string
	record := func(f Frame) error { order = append(order, f.Method+string(f.ID)); return nil }
	conn := NewConn(io.Discard)
	if err := conn.Start("m", note{}, record); err != nil {
		t.Fatal(err)
	}
	err := conn.Serve(strings.NewReader(`{"id":"1","result":{}}
		{"method":"before"}
		{"id":1,"result":{}}
		{"id":1,"result":{}}
		{"method":"after"}
	`), record)
	if !errors.Is(err, ErrClosed) || !slices.Equal(order, []string{"before", "1", "after"}) {
		t.Errorf("got %q, %v", order, err)
	}
}

func TestAWaitingCallEndsWithItsContextOrTheConnection(t *testing.T) {
	for want, end := range map[error]func(*io.PipeWriter){
		ErrClosed:                func(w *io.PipeWriter) { w.Close() },
		ErrInvalidStream:         func(w *io.PipeWriter) { _, _ = io.WriteString(w, "null\n") },
		context.DeadlineExceeded: func(*io.PipeWriter) {},
	} {
		synctest.Test(t, func(t *testing.T) {
			r, w := io.Pipe()
			defer w.Close()
			conn := NewConn(io.Discard)
			go func() { _ = conn.Serve(r, nil) }()
			time.AfterFunc(time.Second, func() { end(w) })
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			if err := conn.Call(ctx, "m", note{}, nil); !errors.Is(err, want) {
				t.Errorf("got %v, want %v", err, want)
			}
		})
	}
}
