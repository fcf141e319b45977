// Package server is the gateway's HTTP face: who gets in, the two routes, and
// streaming.
package server

import (
	"context"
	"crypto/subtle"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"

	"gateway/engine/prompt"
	"gateway/engine/turn"
	"gateway/engine/wire/responses"
)

// A Backend answers requests.
type Backend interface {
	Models(ctx context.Context) []turn.Model
	// Respond finishes the reply unless it returns an error, and is done with
	// req when it returns.
	Respond(ctx context.Context, req *turn.Request, reply *turn.Reply) error
	Allowance(model string) turn.Allowance
}

// A Server serves one loopback address.
type Server struct {
	backend Backend
	token   string
	address string
	parser  parser
	bodies  *bodyPool
	http    *http.Server
	served  chan struct{}
}

// Start serves on the listener until Shutdown.
func Start(listener net.Listener, token string, backend Backend) *Server {
	s := newServer(listener.Addr().String(), token, backend)
	s.http = &http.Server{
		Handler:           s,
		ReadHeaderTimeout: 10 * time.Second,
		IdleTimeout:       5 * time.Minute,
		MaxHeaderBytes:    64 << 10,
		ConnState:         new(lobby).track,
		ErrorLog:          slog.NewLogLogger(slog.Default().Handler(), slog.LevelError),
	}
	go func() {
		defer close(s.served)
		if err := s.http.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			slog.Error("the listener failed", "error", err)
		}
	}()
	return s
}

func newServer(address, token string, backend Backend) *Server {
	return &Server{backend: backend, token: token, address: address, bodies: new(bodyPool), served: make(chan struct{})}
}

// Shutdown stops listening, and gives the requests in progress until ctx ends.
func (s *Server) Shutdown(ctx context.Context) {
	if s.http.Shutdown(ctx) != nil {
		_ = s.http.Close()
	}
	<-s.served
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.ContentLength != 0 { // net/http waits for a body even where we ignore it
		_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(readWait))
	}
	err := s.admit(r)
	switch {
	case err != nil:
	case r.Method == http.MethodPost && r.URL.Path == "/v1/responses":
		s.respond(w, r)
		return
	case r.Method == http.MethodGet && r.URL.Path == "/v1/models":
		writeJSON(w, http.StatusOK, responses.Catalog(s.backend.Models(r.Context()), prompt.Agent))
		return
	default:
		err = turn.Failf(turn.NotFound, "The gateway serves POST /v1/responses and GET /v1/models, and nothing else.")
	}
	refuseUnread(w, r, err)
}

// admit keeps out web pages, which can reach loopback by a name that they
// control, and anyone without the token.
func (s *Server) admit(r *http.Request) error {
	_, port, _ := net.SplitHostPort(s.address)
	ours := r.Host == s.address || r.Host == "127.0.0.1:"+port || strings.EqualFold(r.Host, "localhost:"+port)
	if !ours || r.Header["Origin"] != nil {
		return turn.Failf(turn.Forbidden, "The gateway answers only programs on this machine that call it at %s, and never a web page.", s.address)
	}
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") || subtle.ConstantTimeCompare([]byte(token), []byte(s.token)) == 0 {
		return turn.Failf(turn.BadToken, "The gateway's bearer token is missing or wrong, so run `gateway setup codex` again.")
	}
	return nil
}

func writeFailure(w http.ResponseWriter, err error) { writeFailureFor(w, err, false) }

func writeFailureFor(w http.ResponseWriter, err error, codex bool) {
	f := turn.AsFailure(err, turn.Temporary)
	if f.Code == turn.AllowanceSpent {
		// Codex drops the message of this one, but shows this header.
		w.Header().Set("x-codex-promo-message", "Your Grok allowance is spent or its billing needs attention")
	}
	status, body := responses.Failure(f, codex)
	if status == http.StatusUnauthorized {
		w.Header().Set("WWW-Authenticate", "Bearer")
	}
	writeJSON(w, status, body)
}

func writeJSON(w http.ResponseWriter, status int, body []byte) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	w.WriteHeader(status)
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(writeWait))
	_, _ = w.Write(body) //nolint:gosec // encoded JSON, labelled as such
}
