package toolhost

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/json/jsontext"
	"io"
	"log/slog"
	"net"
	"net/http"
	"slices"
	"sync"
	"time"

	"gateway/engine/grok/acp"
	"gateway/engine/turn"
)

// protocolVersions are the MCP revisions that we speak, newest first.
var protocolVersions = []string{"2025-11-25", "2025-06-18", "2025-03-26"}

// A Host is one CLI's MCP endpoint.
type Host struct {
	*Catalog
	address, path string
	server        *http.Server
	serving       sync.WaitGroup

	calls      chan *Call
	listed     chan struct{}
	listedOnce sync.Once
}

// A Call is a tools/call that is being held open.
type Call struct {
	// Alias is empty when the call was malformed.
	Alias  string
	Input  jsontext.Value
	ctx    context.Context
	answer chan callResult
}

// Answer releases the call with the tool's output.
func (c *Call) Answer(parts []turn.Part) { c.release(callResult{Content: Blocks(parts)}) }

// Fail releases the call with an error for the model to read.
func (c *Call) Fail(message string) {
	c.release(callResult{Content: Blocks([]turn.Part{{Text: message}}), IsError: true})
}

// release never blocks. The first result is the one that counts.
func (c *Call) release(result callResult) {
	select {
	case c.answer <- result:
	default:
	}
}

// Dropped reports whether the CLI has hung up. It then sends the call again.
func (c *Call) Dropped() bool { return c.ctx.Err() != nil }

// Start listens on a random loopback port, behind a random path.
func Start(catalog *Catalog) (*Host, error) {
	listener, err := new(net.ListenConfig).Listen(context.Background(), "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	h := &Host{
		Catalog: catalog, address: listener.Addr().String(), path: "/mcp/" + rand.Text(),
		calls: make(chan *Call), listed: make(chan struct{}),
	}
	h.server = &http.Server{
		Handler:           http.HandlerFunc(h.serve),
		ReadHeaderTimeout: 10 * time.Second,
		ErrorLog:          slog.NewLogLogger(slog.DiscardHandler, slog.LevelError),
	}
	h.serving.Go(func() { _ = h.server.Serve(listener) })
	return h, nil
}

// URL is the endpoint's address. It is a secret between us and the CLI.
func (h *Host) URL() string { return "http://" + h.address + h.path }

// Calls delivers every tools/call, valid or not. A call that nobody receives
// stays held.
func (h *Host) Calls() <-chan *Call { return h.calls }

// Listed is closed once the CLI has read the catalog.
func (h *Host) Listed() <-chan struct{} { return h.listed }

// Close drops every held call. Stop the CLI first: it takes a dropped call for
// a failed tool, and asks the model what to do about that.
func (h *Host) Close() {
	_ = h.server.Close()
	h.serving.Wait()
}

func (h *Host) serve(w http.ResponseWriter, r *http.Request) {
	switch {
	case r.Host != h.address || r.Header["Origin"] != nil:
		w.WriteHeader(http.StatusForbidden)
	case subtle.ConstantTimeCompare([]byte(r.URL.Path), []byte(h.path)) == 0:
		w.WriteHeader(http.StatusNotFound)
	case r.Method != http.MethodPost:
		w.Header().Set("Allow", http.MethodPost)
		w.WriteHeader(http.StatusMethodNotAllowed)
	default:
		h.post(w, r)
	}
}

func (h *Host) post(w http.ResponseWriter, r *http.Request) {
	// This is looser than acp.Parse so that a malformed tools/call is still
	// seen: it shows that the model has run.
	var message struct {
		ID     jsontext.Value `json:"id"`
		Method string         `json:"method"`
		Params jsontext.Value `json:"params"`
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, acp.MaxFrameBytes))
	if err != nil || acp.Decode(body, &message) != nil {
		respond(w, http.StatusBadRequest, jsontext.Value("null"), &acp.Error{Code: acp.InvalidRequest, Message: "invalid request"})
		return
	}
	var result any
	switch message.Method {
	case "initialize":
		result = initialized(message.Params)
	case "ping":
		result = struct{}{}
	case "tools/list":
		result = h.list()
		defer h.listedOnce.Do(func() { close(h.listed) })
	case "tools/call":
		if message.ID == nil {
			message.Params = nil // nobody is waiting for a result
		}
		result = h.hold(r.Context(), message.Params)
	default:
		result = &acp.Error{Code: acp.MethodNotFound, Message: "method not found"}
	}
	if message.ID == nil || message.Method == "" {
		w.WriteHeader(http.StatusAccepted)
		return
	}
	respond(w, http.StatusOK, message.ID, result)
}

func respond(w http.ResponseWriter, status int, id jsontext.Value, result any) {
	body, err := acp.Encode(id, "", result)
	if err != nil {
		status = http.StatusInternalServerError
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(body)
}

func (h *Host) hold(ctx context.Context, params jsontext.Value) callResult {
	var request struct {
		Name      string         `json:"name"`
		Arguments jsontext.Value `json:"arguments"`
	}
	call := &Call{ctx: ctx, answer: make(chan callResult, 1)}
	if acp.Decode(params, &request) == nil {
		call.Alias, call.Input = request.Name, request.Arguments
	}
	select {
	case h.calls <- call:
	case <-ctx.Done():
	}
	select {
	case result := <-call.answer:
		return result
	case <-ctx.Done():
		panic(http.ErrAbortHandler)
	}
}

func initialized(params jsontext.Value) initializeResult {
	var request struct {
		ProtocolVersion string `json:"protocolVersion"`
	}
	var result initializeResult
	result.ServerInfo.Name, result.ServerInfo.Version = ServerName, "1"
	result.ProtocolVersion = protocolVersions[0]
	if acp.Decode(params, &request) == nil && slices.Contains(protocolVersions, request.ProtocolVersion) {
		result.ProtocolVersion = request.ProtocolVersion
	}
	return result
}

func (h *Host) list() listResult {
	var result listResult
	for _, e := range h.All() {
		result.Tools = append(result.Tools, e.listed())
	}
	return result
}
