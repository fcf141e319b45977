package grok

import (
	"os"
	"strings"
	"sync"
	"testing"

	"gateway/engine/plumbing/tomledit"
)

const theirSettings = `# By hand.
[endpoints]
xai_api_base_url   = 'http://127.0.0.1:1/v1'  # odd spacing
note = """
[cli]
auto_update = true
"""
`

func TestClaimingSetsOurKeysAndKeepsEveryOtherByte(t *testing.T) {
	cli := scripted(t, "")
	put(t, cli.Home.configPath(), theirSettings+`
[features]
telemetry = true
theirs = 1
[permission]
allow = ["Bash"]
[mcp_servers.other]
command = "x"
[mcp_servers.gateway]
command = "x"
`)
	must(t, os.Chmod(string(cli.Home), 0o755))
	scratch(t, cli)
	text := read(t, cli.Home.configPath())
	doc, err := tomledit.Parse([]byte(text))
	must(t, err)
	for _, s := range append([]setting{{"features.theirs", "1"}, {"compat.claude.hooks", off}, {"compat.cursor.mcps", off}}, managed...) {
		if got := doc.Get(tomledit.Dotted(s.key)); !got.Equal(s.value) {
			t.Errorf("%s = %s", s.key, got)
		}
	}
	if !strings.HasPrefix(text, theirSettings) || strings.Contains(text, "command") || strings.Contains(text, "allow") || strings.Contains(text, "other") {
		t.Errorf("got:\n%s", text)
	}
	if info, _ := os.Stat(string(cli.Home)); info.Mode().Perm() != 0o700 {
		t.Errorf("the home's mode is %v", info.Mode())
	}
}

func TestGatewaysThatStartTogetherWriteTheSettingsOnce(t *testing.T) {
	alone, shared := scripted(t, ""), scripted(t, "")
	scratch(t, alone)
	var gateways sync.WaitGroup
	for range 4 {
		gateways.Go(func() {
			if w, err := shared.Scratch(t.Context()); err != nil {
				t.Error(err)
			} else {
				w.Discard()
			}
		})
	}
	gateways.Wait()
	before, _ := os.Stat(shared.Home.configPath())
	scratch(t, shared)
	after, _ := os.Stat(shared.Home.configPath())
	if got := read(t, shared.Home.configPath()); got != read(t, alone.Home.configPath()) || !os.SameFile(before, after) {
		t.Errorf("got:\n%s", got)
	}
}

func TestBrokenSettingsAreNamedAndLeftAlone(t *testing.T) {
	cli := scripted(t, "")
	path := put(t, cli.Home.configPath(), "key = SECRET")
	_, err := cli.Scratch(t.Context())
	if err == nil || !strings.Contains(err.Error(), path) || strings.Contains(err.Error(), "SECRET") || read(t, path) != "key = SECRET" {
		t.Errorf("got %v", err)
	}
}
