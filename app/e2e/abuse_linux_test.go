package e2e

import (
	"bytes"
	"compress/gzip"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/klauspost/compress/zstd"
	"golang.org/x/sys/unix"

	"gateway/engine/grok/groktest"
	"gateway/engine/grok/scripted"
	"gateway/engine/plumbing/private"
	"gateway/engine/records/ended"
)

// limit caps a resource of the running gateway, and returns how to lift the cap.
func (m *machine) limit(resource int, value uint64) (lift func()) {
	var was unix.Rlimit
	pid := m.gateway.Process.Pid
	m.must(unix.Prlimit(pid, resource, nil, &was))
	m.must(unix.Prlimit(pid, resource, &unix.Rlimit{Cur: value, Max: was.Max}, nil))
	return func() { m.must(unix.Prlimit(pid, resource, &was, nil)) }
}

func (m *machine) try(chat *groktest.Chat, tail ...groktest.Item) groktest.ReplyError {
	reply, err := chat.Try(context.Background(), tail...)
	m.must(err)
	return reply.Error
}

// A file size limit of zero fails every write, as a full disk does.
func TestAFullDiskLosesNothingInLiveMode(t *testing.T) {
	t.Parallel()
	m := newMachine(t, "", "")
	m.start()
	running, newcomer := m.chat(), m.chat()
	m.say(running, user("hi"))

	lift := m.limit(unix.RLIMIT_FSIZE, 0)
	m.equal("the reason", m.try(newcomer, user("hi")).Reason, "ended_store_unavailable")
	m.say(running, user("this needs no write"))
	m.contains(m.run(1, "sessions", "end", "--idle"), "written later")

	lift()
	m.equal("the reason", m.try(running, user("back")).Reason, "parked")
	m.say(newcomer, user("hi"))
	m.contains(m.run(0, "usage", "--json"), `"modelCalls": 3`)
}

func TestAFullDiskLosesNothingInResumableMode(t *testing.T) {
	t.Parallel()
	m := newMachine(t, "", `"mode": "resumable"`)
	m.start()
	chat := m.chat()
	m.backend.Next(echo)
	tail := result(m.say(chat, user("FIRST")).Calls()[0], "RESULT")
	for _, next := range []groktest.Item{user("SECOND"), {}} {
		lift := m.limit(unix.RLIMIT_FSIZE, 0)
		before := len(m.backend.Requests())
		m.contains(m.try(chat, tail).Message, "cannot save this conversation", "file too large")
		m.equal("the model calls made meanwhile", len(m.backend.Requests())-before, 0)
		lift()
		m.say(chat, tail)
		tail = next
	}
	m.heard("FIRST", "RESULT", "SECOND")
	m.equal("the seeds", m.backend.Seeds(), 1)
}

func TestAHeldLockStopsNewcomersOnly(t *testing.T) {
	t.Parallel()
	m := newMachine(t, "", "")
	m.start()
	running := m.chat()
	m.say(running, user("hi"))
	unlock, err := private.Lock(context.Background(), filepath.Join(m.home, ended.FileName+".lock"))
	m.must(err)
	var newcomers sync.WaitGroup
	for range 3 {
		chat := m.chat()
		newcomers.Go(func() {
			if reply, _ := chat.Try(context.Background(), user("hi")); reply.Error.Reason != "ended_store_unavailable" {
				t.Errorf("got %d %+v", reply.Status, reply.Error)
			}
		})
	}
	m.say(running, user("more"))
	m.equal("the sessions", m.status().Capacity.Live, 1)
	newcomers.Wait()
	unlock()
	m.say(m.chat(), user("hi"))
}

func TestHostileBodiesAreRefusedUnderAMemoryCapAndOtherSessionsGoOn(t *testing.T) {
	t.Parallel()
	m := newMachine(t, "", "")
	m.start()
	running := m.chat()
	m.say(running, user("hi"))
	m.limit(unix.RLIMIT_DATA, 768<<20)

	for range 50 { // clients that promise much and never finish
		conn, err := net.Dial("tcp", m.listen)
		m.must(err)
		defer conn.Close()
		_, err = fmt.Fprintf(conn, "POST /v1/responses HTTP/1.1\r\nHost: %s\r\nAuthorization: Bearer %s\r\nContent-Length: %d\r\n\r\n{", m.listen, running.Token, 60<<20)
		m.must(err)
	}
	var bomb bytes.Buffer
	packer, _ := gzip.NewWriterLevel(&bomb, gzip.BestSpeed)
	_, _ = packer.Write(bytes.Repeat([]byte(" "), 70<<20))
	m.must(packer.Close())
	const start = `{"model":"grok/grok-4.7","input":`
	for name, test := range map[string]struct{ body, encoding, code string }{
		"oversized":   {strings.Repeat(" ", 65<<20), "", "request_too_large"},
		"a bomb":      {bomb.String(), "gzip", "request_too_large"},
		"deep":        {start + strings.Repeat("[", 20<<20), "", "invalid_json"},
		"many items":  {start + "[" + strings.Repeat("{},", 10<<20) + "{}]}", "", "request_too_large"},
		"many tools":  {start + `"hi","tools":[` + strings.Repeat(`{"type":"x"},`, 3<<20) + `{}]}`, "", "request_too_large"},
		"a long text": {start + `"` + strings.Repeat("x", 60<<20) + `"}`, "", "request_too_large"},
	} {
		request, _ := http.NewRequest(http.MethodPost, running.Endpoint+"/responses", strings.NewReader(test.body))
		request.Header = http.Header{"Authorization": {"Bearer " + running.Token}, "Content-Encoding": {test.encoding}, "Thread-Id": {name}}
		response, err := http.DefaultClient.Do(request)
		m.must(err)
		answer, _ := io.ReadAll(response.Body)
		m.must(response.Body.Close())
		m.contains(name+string(answer), test.code)
		m.say(running, user("still here"))
	}
	t.Logf("peak memory: %.0f MB", m.megabytes("VmHWM"))
	m.stop(syscall.SIGTERM)
}

// wave posts one body from many conversations at once, and counts the statuses.
func (m *machine) wave(chat *groktest.Chat, clients int, encoding string, body []byte) map[int]int {
	statuses := make(chan int, clients)
	for range clients {
		go func() {
			request, _ := http.NewRequest(http.MethodPost, chat.Endpoint+"/responses", bytes.NewReader(body))
			request.Header = http.Header{"Authorization": {"Bearer " + chat.Token}, "Thread-Id": {rand.Text()}}
			if encoding == "chunked" {
				request.ContentLength = -1
			} else {
				request.Header.Set("Content-Encoding", encoding)
			}
			response, err := http.DefaultClient.Do(request)
			if err != nil { // a refusal can close the connection in mid-upload
				statuses <- 0
				return
			}
			_ = response.Body.Close()
			statuses <- response.StatusCode
		}()
	}
	m.say(chat, user("still here"))
	counts := map[int]int{}
	for range clients {
		counts[<-statuses]++
	}
	return counts
}

// packed joins parts only as it encodes them, since the race detector makes each copy costly.
func packed(encoding string, parts ...[]byte) []byte {
	var out bytes.Buffer
	var packer io.WriteCloser
	switch encoding {
	case "gzip":
		packer, _ = gzip.NewWriterLevel(&out, gzip.BestSpeed)
	case "zstd":
		packer, _ = zstd.NewWriter(&out)
	default:
		return bytes.Join(parts, nil)
	}
	for _, part := range parts {
		_, _ = packer.Write(part)
	}
	_ = packer.Close()
	return out.Bytes()
}

// discardModelCalls has the fake CLI's calls taken in whole and answered, but not decoded,
// which for huge ones is slow under the race detector.
func (m *machine) discardModelCalls() {
	backend, err := url.Parse(m.backend.URL)
	m.must(err)
	front := httptest.NewServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(backend)
		if r.In.URL.Path == "/v1/responses" {
			_, _ = io.Copy(io.Discard, r.In.Body)
			r.Out.Body, r.Out.ContentLength = io.NopCloser(strings.NewReader("{}")), 2
		}
	}})
	m.Cleanup(front.Close)
	m.must((&groktest.Backend{Backend: &scripted.Backend{URL: front.URL}}).Point(m.home, groktest.Habits{}))
}

func TestMemoryStaysUnder512MBWhateverComesAtOnce(t *testing.T) {
	const (
		large   = 63 << 20
		hi      = `{"role":"user","content":"hi"}`
		message = `"input":[{"role":"user","content":"…"}]`
		output  = `"input":[` + hi + `,{"type":"function_call","call_id":"c","name":"f","arguments":"{}"},` +
			`{"type":"function_call_output","call_id":"c","output":"…"}]`
		parts = `"input":[{"role":"user","content":[…{"text":""}]}]`
		tools = `"input":"hi","tools":[{"type":"namespace","name":"n","tools":[{"type":"function","name":"f","parameters":{"title":"…"}}]}]`
	)
	for _, test := range []struct {
		name, encoding, members, filler string
		size, clients                   int
	}{
		{"not JSON", "gzip", "…", "x", large, 6},
		{"a message", "", message, "x", large, 50},
		{"an escaped message", "chunked", message, `xxxxxx\n`, large, 6},
		{"a tool output", "zstd", output, "x", large, 50},
		{"instructions", "gzip", `"input":"hi","instructions":"…"`, "x", large, 6},
		{"a schema", "", tools, "x", large, 6},
		{"broken text", "", message, "\xff", 20 << 20, 6},
		{"many parts", "", parts, `{"type":"x"},`, 20 << 20, 6},
		{"many items", "", `"input":[…` + hi + `]`, hi + ",", 99_999 * len(hi+","), 50},
		{"messages that fit", "", message, "x", 15 << 20, 16},
	} {
		t.Run(test.name, func(t *testing.T) {
			m := newMachine(t, "", "")
			m.discardModelCalls()
			m.start()
			running := m.chat()
			m.say(running, user("hi"))
			before, after, _ := strings.Cut(`{"model":"grok/grok-4.7",`+test.members+"}", "…")
			body := packed(test.encoding, []byte(before), bytes.Repeat([]byte(test.filler), test.size/len(test.filler)), []byte(after))
			first, second := m.wave(running, test.clients, test.encoding, body), m.wave(running, test.clients, test.encoding, body)
			peak := m.megabytes("VmHWM")
			t.Logf("peak memory: %.0f MB; statuses: %v, then %v", peak, first, second)
			if peak >= 512 {
				t.Fail()
			}
		})
	}
}
