package control

import (
	"context"
	"errors"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"go.uber.org/goleak"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// newSocket gives a relative path, since a test's folder can be too long for a socket.
func newSocket(t *testing.T) Socket {
	t.Chdir(t.TempDir())
	return "private/s.sock"
}

func serve(t *testing.T, s Socket, h *Hub) (stop func()) {
	t.Helper()
	stop, err := s.Serve(h)
	must(t, err)
	t.Cleanup(stop)
	return stop
}

func TestOperationsWorkAlikeInProcessAndOverTheSocket(t *testing.T) {
	s, h := newSocket(t), NewHub(nil)
	ClearRecords.Handle(h, func(_ context.Context, id string) (Cleared, error) {
		return Cleared{Records: len(id), MovedAside: []string{"/caf\xe9"}}, nil
	})
	Reload.Handle(h, func(context.Context, None) (None, error) { return None{}, errors.New("the port is taken") })
	serve(t, s, h)
	for _, g := range []Gateway{h, s} {
		if out, err := ClearRecords.Call(t.Context(), g, "grok"); err != nil || out.Records != 4 || len(out.MovedAside) != 1 {
			t.Errorf("%T answered %+v, %v", g, out, err)
		}
		if _, err := Reload.Call(t.Context(), g, None{}); err == nil || err.Error() != "the port is taken" {
			t.Errorf("%T failed with %v", g, err)
		}
		if _, err := Doctor.Call(t.Context(), g, None{}); err == nil || !strings.Contains(err.Error(), "older release") {
			t.Errorf("%T met an unknown operation with %v", g, err)
		}
	}
}

func TestACallerThatLeavesCancelsItsOperation(t *testing.T) {
	s, h, cancelled := newSocket(t), NewHub(nil), make(chan struct{})
	ctx, leave := context.WithCancel(t.Context())
	Reload.Handle(h, func(ctx context.Context, _ None) (None, error) {
		leave()
		<-ctx.Done()
		close(cancelled)
		return None{}, nil
	})
	serve(t, s, h)
	if _, err := Reload.Call(ctx, s, None{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	<-cancelled
}

func TestWatchFollowsChangesUntilTheGatewayStops(t *testing.T) {
	var changed atomic.Bool
	s, h := newSocket(t), NewHub(func() Status { return Status{Demo: changed.Load()} })
	stop, shown := serve(t, s, h), 0
	err := s.Watch(t.Context(), func(status Status) {
		shown++
		if status.Demo {
			stop()
		} else {
			changed.Store(true)
			h.Changed()
		}
	})
	if shown != 2 || !errors.Is(err, ErrNotRunning) {
		t.Errorf("shown %d times, then %v", shown, err)
	}
}

func TestAWatcherThatStopsReadingDoesNotHoldUpStop(t *testing.T) {
	s := newSocket(t)
	stop := serve(t, s, NewHub(func() Status { return Status{Version: strings.Repeat("x", 2<<20)} }))
	conn, err := s.dial(t.Context())
	must(t, err)
	defer conn.Close()
	_, err = conn.Write([]byte(`{"op":"watch"}`))
	must(t, err)
	_, err = conn.Read(make([]byte, 1))
	must(t, err)
	stop()
	if s.Running(t.Context()) {
		t.Error("it still answers")
	}
}

func TestALiveSocketIsKeptAndAStaleOneReplaced(t *testing.T) {
	s := newSocket(t)
	must(t, os.Mkdir("private", 0o700))
	dead, err := net.ListenUnix("unix", &net.UnixAddr{Name: string(s)})
	must(t, err)
	dead.SetUnlinkOnClose(false)
	must(t, dead.Close())
	if _, err := Look.Call(t.Context(), s, None{}); !errors.Is(err, ErrNotRunning) {
		t.Errorf("a stale socket gave %v", err)
	}
	serve(t, s, NewHub(nil))
	if _, err := s.Serve(NewHub(nil)); !errors.Is(err, ErrRunning) || !s.Running(t.Context()) {
		t.Errorf("a second gateway got %v", err)
	}
}

func TestAFolderThatOthersCanEnterIsRefused(t *testing.T) {
	s := newSocket(t)
	must(t, os.Mkdir("private", 0o700))
	must(t, os.Chmod("private", 0o755))
	_, serveErr := s.Serve(NewHub(nil))
	_, callErr := Look.Call(t.Context(), s, None{})
	for _, err := range []error{serveErr, callErr} {
		if err == nil || !strings.Contains(err.Error(), "0700") {
			t.Errorf("got %v", err)
		}
	}
}

func TestEachSettingsFileHasOneShortSocket(t *testing.T) {
	dir := t.TempDir()
	file, link := filepath.Join(dir, strings.Repeat("a", 200)), filepath.Join(dir, "link")
	must(t, os.Symlink(file, link))
	if s := SocketFor(file); s != SocketFor(link) || s == SocketFor(file+"b") || len(s) > 100 {
		t.Errorf("got %s, and %s through a link", s, SocketFor(link))
	}
}
