// Package server is the gateway's HTTP face: who gets in, limits and
// streaming. It knows formats and clients only by what it is given.
package server

import (
	"cmp"
	"context"
	"crypto/subtle"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"gateway/engine/client"
	"gateway/engine/turn"
	"gateway/engine/wire"
)

// A Backend answers requests.
type Backend interface {
	// Catalog is the body of GET /v1/models.
	Catalog(ctx context.Context) []byte
	// Model is the body of GET /v1/models/NAME, or nil if there is no such model.
	Model(ctx context.Context, name string) []byte
	// Respond finishes the reply unless it returns an error, and is done with
	// req when it returns.
	Respond(ctx context.Context, req *turn.Request, reply *turn.Reply) error
	Allowance(model string) turn.Allowance
}

// Routes say how requests are read.
type Routes struct {
	// Formats are by the path that each is posted to.
	Formats map[string]wire.Format
	// Fallback words the failures of requests for any other path.
	Fallback wire.Format
	// Dialects are those of the programs that we know.
	Dialects []client.Dialect
}

// A Server serves one loopback address.
type Server struct {
	backend Backend
	token   string
	address string
	routes  Routes
	parsing sync.Mutex
	bodies  *bodyPool
	http    *http.Server
	serving sync.WaitGroup
}

// Start serves on the listener until Shutdown.
func Start(listener net.Listener, token string, routes Routes, backend Backend) *Server {
	s := &Server{
		backend: backend, token: token, address: listener.Addr().String(), routes: routes,
		bodies: new(bodyPool),
	}
	s.http = &http.Server{
		Handler:           s,
		ReadHeaderTimeout: 10 * time.Second,
		IdleTimeout:       5 * time.Minute,
		MaxHeaderBytes:    64 << 10,
		ConnState:         new(lobby).track,
		ErrorLog:          slog.NewLogLogger(slog.Default().Handler(), slog.LevelError),
	}
	s.serving.Go(func() {
		if err := s.http.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			slog.Error("the listener failed", "error", err)
		}
	})
	return s
}

// Shutdown stops listening, and gives the requests in progress until ctx ends.
func (s *Server) Shutdown(ctx context.Context) {
	if s.http.Shutdown(ctx) != nil {
		_ = s.http.Close()
	}
	s.serving.Wait()
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.ContentLength != 0 { // net/http waits for a body even where we ignore it
		_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(readWait))
	}
	if !strings.HasPrefix(r.URL.Path, "/v1/") { // SDKs differ over whether a base URL ends in it
		r.URL.Path = "/v1" + r.URL.Path
	}
	model, oneModel := strings.CutPrefix(r.URL.Path, "/v1/models/")
	format, routed := s.routes.Formats[r.URL.Path]
	c := call{w, r, cmp.Or(format, s.routes.Fallback), client.Of(r, s.routes.Dialects)}
	switch err := s.authorize(r); {
	case err != nil:
		c.refuseUnread(err)
	case r.Method == http.MethodPost && routed:
		s.respond(c)
	case r.Method == http.MethodGet && r.URL.Path == "/v1/models":
		writeJSON(w, http.StatusOK, s.backend.Catalog(r.Context()))
	case r.Method == http.MethodGet && oneModel:
		s.describe(c, model)
	default:
		c.refuseUnread(turn.ErrNotFound)
	}
}

func (s *Server) describe(c call, model string) {
	if body := s.backend.Model(c.r.Context(), model); body != nil {
		writeJSON(c.w, http.StatusOK, body)
	} else {
		c.refuse(turn.ErrNotFound.Saying("%s", turn.ErrUnknownModel.Sentence))
	}
}

// A call is one HTTP request, with its response and how both are worded.
type call struct {
	w       http.ResponseWriter
	r       *http.Request
	format  wire.Format
	dialect client.Dialect
}

// authorize keeps out web pages, which can reach loopback by a name that they
// control, and anyone without the token.
func (s *Server) authorize(r *http.Request) error {
	_, port, _ := net.SplitHostPort(s.address)
	ours := r.Host == s.address || r.Host == "127.0.0.1:"+port || strings.EqualFold(r.Host, "localhost:"+port)
	if !ours || r.Header["Origin"] != nil {
		return turn.ErrForbidden.Saying("The gateway answers only programs on this machine that call it at %s, and never a web page.", s.address)
	}
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	isOurs := func(given string) bool { return subtle.ConstantTimeCompare([]byte(given), []byte(s.token)) == 1 }
	if !isOurs(r.Header.Get("x-api-key")) && (!strings.EqualFold(scheme, "Bearer") || !isOurs(token)) {
		return turn.ErrBadToken
	}
	return nil
}

func (c call) report(f *turn.Failure) *turn.Failure {
	return c.dialect.Report(*f, c.r.Header, c.w.Header())
}

func (c call) refuse(err error) {
	f := c.report(turn.AsFailure(err, turn.ErrTemporary))
	if f.Status == http.StatusUnauthorized {
		c.w.Header().Set("WWW-Authenticate", "Bearer")
	}
	writeJSON(c.w, f.Status, c.format.ErrorBody(f))
}

func writeJSON(w http.ResponseWriter, status int, body []byte) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	w.WriteHeader(status)
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(writeWait))
	_, _ = w.Write(body) //nolint:gosec // it is JSON, and no web page gets in
}
