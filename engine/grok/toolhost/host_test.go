package toolhost

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"gateway/engine/turn"
)

func start(t *testing.T, tools ...turn.Tool) *Host {
	t.Helper()
	host, err := Start(NewCatalog(tools))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(host.Close)
	return host
}

func connect(t *testing.T, host *Host) *mcp.ClientSession {
	t.Helper()
	client := mcp.NewClient(&mcp.Implementation{Name: "peer", Version: "1"}, nil)
	session, err := client.Connect(t.Context(), &mcp.StreamableClientTransport{Endpoint: host.URL(), MaxRetries: -1}, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { session.Close() })
	return session
}

// post gives status 0 for a request that got no response.
func post(ctx context.Context, host *Host, body string, edit func(*http.Request)) (int, string) {
	req, _ := http.NewRequestWithContext(ctx, http.MethodPost, host.URL(), strings.NewReader(body))
	req.Close = true
	if edit != nil {
		edit(req)
	}
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return 0, ""
	}
	defer resp.Body.Close()
	text, _ := io.ReadAll(resp.Body)
	return resp.StatusCode, string(text)
}

func TestEverySchemaIsListedAsAnObject(t *testing.T) {
	for parameters, want := range map[string]string{
		``:                              `{"properties":{},"type":"object"}`,
		`{}`:                            `{"properties":{},"type":"object"}`,
		`{"oneOf":[{"type":"object"}]}`: `{"oneOf":[{"type":"object"}],"type":"object"}`,
		`{"$ref":"#/$defs/a"}`:          `{"$ref":"#/$defs/a","type":"object"}`,
		`{"type":"object","x":1}`:       `{"type":"object","x":1}`,
	} {
		host := start(t, turn.Tool{Name: "a", Parameters: parameters})
		list, err := connect(t, host).ListTools(t.Context(), nil)
		if err != nil || len(list.Tools) != 1 {
			t.Fatalf("%s: %v, %v", parameters, list, err)
		}
		<-host.Listed()
		if got, _ := json.Marshal(list.Tools[0].InputSchema, json.Deterministic(true)); string(got) != want {
			t.Errorf("%s is listed as %s", parameters, got)
		}
	}
}

func TestCallsAreHeldTogetherAndEachGetsItsOwnAnswer(t *testing.T) {
	host := start(t, tool("", "a"))
	session := connect(t, host)
	const batch = 20
	var clients sync.WaitGroup
	for i := range batch {
		clients.Go(func() {
			input := fmt.Sprintf(`{"n":%d}`, i)
			result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "a", Arguments: jsontext.Value(input)})
			if err != nil || result.IsError || result.Content[0].(*mcp.TextContent).Text != "a"+input {
				t.Errorf("call %d: %+v, %v", i, result, err)
			}
		})
	}
	var held []*Call
	for range batch {
		held = append(held, <-host.Calls())
	}
	for _, call := range held {
		call.Answer([]turn.Part{{Text: call.Alias + string(call.Input)}})
	}
	clients.Wait()
}

const aCall = `{"id":1,"method":"tools/call","params":{"name":"a"}}`

func TestResultsHaveTheirMCPShape(t *testing.T) {
	host := start(t)
	image := turn.Part{Attachment: &turn.Attachment{MIME: "image/png", Base64: "AAAA"}}
	for want, answer := range map[string]func(*Call){
		`{"content":[{"type":"text","text":""}]}`:                             func(c *Call) { c.Answer(nil) },
		`{"content":[{"type":"text","text":"no"}],"isError":true}`:            func(c *Call) { c.Fail("no") },
		`{"content":[{"type":"image","data":"AAAA","mimeType":"image/png"}]}`: func(c *Call) { c.Answer([]turn.Part{image}) },
	} {
		go func() { answer(<-host.Calls()) }()
		if _, got := post(t.Context(), host, aCall, nil); got != `{"jsonrpc":"2.0","id":1,"result":`+want+"}\n" {
			t.Errorf("got %s", got)
		}
	}
}

func TestOnlyTheExactAddressAndPathGetIn(t *testing.T) {
	host := start(t)
	for name, c := range map[string]struct {
		edit func(*http.Request)
		want int
	}{
		"exact":        {nil, 200},
		"localhost":    {func(r *http.Request) { r.Host = "localhost:" + r.URL.Port() }, 403},
		"no port":      {func(r *http.Request) { r.Host = "127.0.0.1" }, 403},
		"origin":       {func(r *http.Request) { r.Header.Set("Origin", "http://"+r.Host) }, 403},
		"empty origin": {func(r *http.Request) { r.Header.Set("Origin", "") }, 403},
		"no token":     {func(r *http.Request) { r.URL.Path = "/mcp/" }, 404},
		"longer token": {func(r *http.Request) { r.URL.Path += "x" }, 404},
		"GET":          {func(r *http.Request) { r.Method = http.MethodGet }, 405},
	} {
		if got, _ := post(t.Context(), host, `{"id":1,"method":"ping"}`, c.edit); got != c.want {
			t.Errorf("%s: status %d, want %d", name, got, c.want)
		}
	}
	if other := start(t); other.path == host.path {
		t.Error("two hosts share a token")
	}
}

func TestMessagesOtherThanCalls(t *testing.T) {
	host := start(t)
	for _, c := range []struct {
		body   string
		status int
		want   string
	}{
		{`{"id":"x","method":"server/discover"}`, 200, `"id":"x","error":{"code":-32601`},
		{`{"id":1,"method":"resources/list"}`, 200, `"code":-32601`},
		{`{"id":1,"method":"tools/list"}`, 200, `"tools":[]`},
		{`{"id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18"}}`, 200, `"2025-06-18"`},
		{`{"id":1,"method":"initialize","params":{"protocolVersion":"1999"}}`, 200, `"2025-11-25"`},
		{`{"method":"notifications/cancelled"}`, 202, ""},
		{`{"id":1,"result":{}}`, 202, ""},
		{`[1]`, 400, `"id":null`},
		{`{`, 400, `"id":null`},
	} {
		if status, got := post(t.Context(), host, c.body, nil); status != c.status || !strings.Contains(got, c.want) {
			t.Errorf("%s: %d %s", c.body, status, got)
		}
	}
}

func TestAMalformedCallIsStillSeen(t *testing.T) {
	host := start(t)
	for _, body := range []string{
		`{"id":1,"method":"tools/call"}`, `{"id":1,"method":"tools/call","params":[1]}`,
		`{"id":1,"method":"tools/call","params":{"name":7}}`, `{"method":"tools/call","params":{"name":"a"}}`,
	} {
		go post(t.Context(), host, body, nil)
		if call := <-host.Calls(); call.Alias != "" {
			t.Errorf("%s names %q", body, call.Alias)
		}
	}
}

func TestAHeldCallIsDroppedWithNoResultWhenEitherSideLeaves(t *testing.T) {
	for _, side := range []string{"client", "host"} {
		host, status := start(t), make(chan int)
		ctx, hangUp := context.WithCancel(t.Context())
		go func() { got, _ := post(ctx, host, aCall, nil); status <- got }()
		call := <-host.Calls()
		if call.Dropped() {
			t.Errorf("%s: dropped while held", side)
		}
		map[string]func(){"client": hangUp, "host": host.Close}[side]()
		<-call.ctx.Done()
		if got := <-status; got != 0 || !call.Dropped() {
			t.Errorf("%s: status %d, dropped %v", side, got, call.Dropped())
		}
		call.Answer(nil) // neither of these may block
		call.Fail("late")
		hangUp()
	}
}
