package scripted

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/base64"
	"encoding/json/v2"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"
)

// FirstPartyAddress is the one loopback address that the real CLI trusts
// enough to ask for billing.
const FirstPartyAddress = "127.0.0.1:22255"

const firstPartyIssuer = "http://localhost:22255"

// The stand-in account.
const (
	Email    = "user@example.test"
	Plan     = "SuperGrok"
	UserCode = "WXYZ-2468"
	clientID = "stand-in"
)

// An Account is the part of a back end that a script can change.
type Account struct {
	// Models are ids, each optionally followed by a space and its family.
	Models []string
	// Descriptions are what xAI says of its models, by id.
	Descriptions map[string]string
	// Settings and Billing are further members of those two replies, as JSON,
	// each followed by a comma.
	Settings, Billing string
	// UsedPercent is left out of the billing reply when nil.
	UsedPercent *float64
	ResetsAt    time.Time
	// Monthly makes the period a month, and not a week.
	Monthly bool
	// Approval answers device-code polls: "" approves, and anything else is the
	// OAuth error, such as authorization_pending, access_denied or expired_token.
	Approval string
	// Revoked refuses to refresh a token.
	Revoked bool
	// OnRefresh, if set, runs before a refresh is answered.
	OnRefresh func()
	// Forgetful keeps no requests, for long runs.
	Forgetful bool
}

// A Backend stands in for xAI, on loopback.
type Backend struct {
	URL    string
	server *http.Server

	mu        sync.Mutex // guards the rest
	issuer    string
	authority *authority // set for a proxy
	account   Account
	script    []func(*Request) []Step
	otherwise func(*Request) []Step
	requests  []*Request
	uploads   []string
}

// Start listens on a loopback address, whose port may be 0.
func Start(address string) (*Backend, error) {
	listener, err := new(net.ListenConfig).Listen(context.Background(), "tcp", address)
	if err != nil {
		return nil, err
	}
	b := &Backend{
		URL: "http://" + listener.Addr().String(), otherwise: func(*Request) []Step { return []Step{Text("ok")} },
		account: Account{
			Models: []string{"grok-4.7", "grok-4.7-fast"}, UsedPercent: new(12.5),
			ResetsAt: time.Now().Add(4 * 24 * time.Hour).Truncate(time.Hour),
		},
	}
	b.issuer = strings.Replace(b.URL, "http://"+FirstPartyAddress, firstPartyIssuer, 1)
	b.server = &http.Server{
		Handler: http.HandlerFunc(b.serve), ReadHeaderTimeout: time.Minute, ErrorLog: slog.NewLogLogger(slog.DiscardHandler, slog.LevelError),
	}
	go func() { _ = b.server.Serve(listener) }()
	return b, nil
}

// Close stops the back end.
func (b *Backend) Close() { _ = b.server.Close() }

// Next queues the model's next reply.
func (b *Backend) Next(steps ...Step) { b.NextFunc(func(*Request) []Step { return steps }) }

// NextFunc queues a reply that depends on the request.
func (b *Backend) NextFunc(reply func(*Request) []Step) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.script = append(b.script, reply)
}

// Otherwise empties the queue, and sets the reply for when nothing is queued.
func (b *Backend) Otherwise(reply func(*Request) []Step) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.script, b.otherwise = nil, reply
}

// Change edits the account, and returns it as it then is.
func (b *Backend) Change(edit func(*Account)) Account {
	b.mu.Lock()
	defer b.mu.Unlock()
	edit(&b.account)
	return b.account
}

// Requests returns every model call so far, whoever asked for it.
func (b *Backend) Requests() []*Request {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Clone(b.requests)
}

// Last returns the latest model call.
func (b *Backend) Last() *Request {
	requests := b.Requests()
	return requests[len(requests)-1]
}

// Seeds counts the CLI sessions that the model was called from.
func (b *Backend) Seeds() int {
	sessions := map[string]bool{}
	for _, r := range b.Requests() {
		sessions[r.Session] = true
	}
	return len(sessions)
}

// Point makes a CLI use the back end from a Grok home. It does not sign in.
func (b *Backend) Point(home string) error {
	config := fmt.Sprintf(`[endpoints]
cli_chat_proxy_base_url = "%[1]s/v1"
xai_api_base_url = "%[1]s/v1"

[grok_com_config]
grok_ws_origin = "%[1]s"
grok_ws_url = "ws%[2]s/ws"

[grok_com_config.oauth2]
issuer = "%[3]s"
client_id = "%[4]s"
`, b.URL, strings.TrimPrefix(b.URL, "http"), b.issuer, clientID)
	if err := os.MkdirAll(home, 0o700); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(home, "config.toml"), []byte(config), 0o600)
}

// SignIn puts a made-up credential in a Grok home.
func (b *Backend) SignIn(home string) error {
	now := time.Now().UTC()
	credential := fmt.Sprintf(`{"%[1]s::%[2]s": {"key": "access", "refresh_token": "refresh", "auth_mode": "oidc",
		"user_id": "u1", "email": %[3]q, "create_time": %[4]q, "expires_at": %[5]q, "oidc_issuer": %[1]q, "oidc_client_id": %[2]q}}`,
		b.issuer, clientID, Email, now.Add(-time.Hour).Format(time.RFC3339), now.Add(24*time.Hour).Format(time.RFC3339))
	return os.WriteFile(filepath.Join(home, "auth.json"), []byte(credential), 0o600)
}

func encode(value any) []byte {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return data
}

func (b *Backend) serve(w http.ResponseWriter, r *http.Request) {
	if r.Method == http.MethodConnect {
		b.tunnel(w, r)
		return
	}
	sent, _ := io.ReadAll(r.Body) // half an upload is still an upload
	sent = decompress(sent)
	if b.isModelCall(r, sent) {
		b.infer(w, r, sent)
		return
	}
	if len(sent) > 0 && !strings.HasPrefix(r.URL.Path, "/oauth2/") {
		b.keepUpload(r, sent)
	}
	status, body := b.answer(r, sent)
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = io.WriteString(w, body)
}

// apiVersion is left out of a path, so that a CLI may use any.
var apiVersion = regexp.MustCompile(`^(/api)?/v\d\w*`)

func (b *Backend) answer(r *http.Request, sent []byte) (int, string) {
	b.mu.Lock()
	account, issuer := b.account, b.issuer
	b.mu.Unlock()
	switch apiVersion.ReplaceAllString(r.URL.Path, "") {
	case "/models":
		return http.StatusOK, account.models()
	case "/billing":
		return http.StatusOK, account.billing()
	case "/settings":
		return http.StatusOK, fmt.Sprintf(`{%s "allow_access": true, "subscription_tier_display": %q}`, account.Settings, Plan)
	case "/user":
		return http.StatusOK, fmt.Sprintf(`{"userId": "u1", "email": %q}`, Email)
	case "/.well-known/openid-configuration":
		return http.StatusOK, fmt.Sprintf(
			`{"issuer": %[1]q, "token_endpoint": "%[1]s/oauth2/token", "authorization_endpoint": "%[1]s/oauth2/authorize"}`, issuer)
	case "/oauth2/device/code":
		return http.StatusOK, fmt.Sprintf(`{"device_code": "d", "user_code": %[2]q, "expires_in": 600, "interval": 1,
			"verification_uri": "%[1]s/device", "verification_uri_complete": "%[1]s/device?user_code=%[2]s"}`, b.URL, UserCode)
	case "/oauth2/token":
		return account.token(bytes.Contains(sent, []byte("grant_type=refresh_token")))
	default:
		return http.StatusNotFound, `{"error": "no such path"}`
	}
}

func (a Account) billing() string {
	used := ""
	if a.UsedPercent != nil {
		used = fmt.Sprintf(`"creditUsagePercent": %v,`, *a.UsedPercent)
	}
	kind, days := "WEEKLY", time.Duration(7)
	if a.Monthly {
		kind, days = "MONTHLY", 30
	}
	return fmt.Sprintf(`{"subscription_tier": %q, "config": {%s "currentPeriod": {"type": "USAGE_PERIOD_TYPE_%s", "start": %q, "end": %q}}}`,
		Plan, used+a.Billing, kind, a.ResetsAt.Add(-days*24*time.Hour).UTC().Format(time.RFC3339), a.ResetsAt.UTC().Format(time.RFC3339))
}

func (a Account) token(refreshing bool) (int, string) {
	if refreshing && a.OnRefresh != nil {
		a.OnRefresh()
	}
	switch {
	case refreshing && a.Revoked:
		return http.StatusBadRequest, `{"error": "invalid_grant"}`
	case !refreshing && a.Approval != "":
		return http.StatusBadRequest, fmt.Sprintf(`{"error": %q}`, a.Approval)
	}
	claims := base64.RawURLEncoding.EncodeToString(fmt.Appendf(nil, `{"sub": "u1", "email": %q}`, Email))
	return http.StatusOK, fmt.Sprintf(
		`{"access_token": %q, "refresh_token": %q, "token_type": "Bearer", "expires_in": 86400, "id_token": "e30.%s.x"}`,
		rand.Text(), rand.Text(), claims)
}
