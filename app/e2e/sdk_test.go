package e2e

import (
	"bufio"
	"fmt"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"gateway/engine/grok/groktest"
	"gateway/engine/grok/scripted"
)

// Each format is tried with its maker's SDK for Node.js, which names no conversation. The
// model thinks, speaks and makes two calls, and then answers.
func TestEachFormatWithItsMakersSDK(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"messages whole", "messages streamed", "chat whole", "chat streamed", "responses whole", "responses streamed"} {
		t.Run(name, func(t *testing.T) {
			sdks := groktest.RealSDKs(t)
			m := newMachine(t, "", `"mode": "resumable"`)
			m.start()
			m.backend.Next(scripted.Thought("hm"), text("Look"), text("ing."), scripted.Use("echo", `{"n":1}`), scripted.Use("echo", `{"n":2}`))
			m.backend.Next(text("DONE"))
			m.backend.Next(text("half"), scripted.Truncate())
			m.backend.Next(scripted.Reject(402, "SECRET"))
			m.runSDK(sdks, strings.Fields(name)...)
			m.heard("RULES", "FIRST", "DONE", "SECOND", "THIRD")
			m.contains(m.backend.Last().Text(), "RESULT0", "RESULT1")
			m.equal("the seeds and model calls", []int{m.backend.Seeds(), len(m.backend.Requests())}, "[1 4]")
			m.carriedNothingOver()
		})
	}
}

func (m *machine) runSDK(sdks string, args ...string) {
	chat, complaints := m.chat(), new(strings.Builder)
	node := exec.CommandContext(m.Context(), "node", append([]string{"testdata/sdks.mjs"}, args...)...)
	node.Stderr, node.Env = complaints, []string{
		"SDKS_DIR=" + sdks, "PICTURE=" + groktest.PictureURL(),
		"OPENAI_BASE_URL=" + chat.Endpoint, "OPENAI_API_KEY=" + chat.Token, "ANTHROPIC_BASE_URL=http://" + m.listen, "ANTHROPIC_API_KEY=" + chat.Token,
	}
	in, err := node.StdinPipe()
	m.must(err)
	out, err := node.StdoutPipe()
	m.must(err)
	m.must(node.Start())
	for lines := bufio.NewScanner(out); lines.Scan(); {
		m.restart(syscall.SIGTERM)
		fmt.Fprintln(in, "done")
	}
	if err := node.Wait(); err != nil {
		m.Fatalf("%v\n%s", err, complaints)
	}
}
