package ended

import (
	"bufio"
	"context"
	"flag"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"os"
	"os/exec"
	"testing"
	"time"

	"gateway/engine/turn"
)

const homeVariable = "ENDED_TEST_HOME"

func TestMain(m *testing.M) {
	if home := os.Getenv(homeVariable); home != "" {
		actAsGateway(Open("grok", home))
		return
	}
	_ = flag.Set("rapid.seed", "1") // the command line can still choose another
	os.Exit(m.Run())
}

// actAsGateway reserves each key that it reads, and prints what was there.
func actAsGateway(s *Store) {
	for keys := bufio.NewScanner(os.Stdin); keys.Scan(); {
		existing, err := s.Reserve(context.Background(), Key(keys.Text()), false, noneSaved)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(existing.Reason)
	}
}

type gateway struct {
	*exec.Cmd
	keys    io.Writer
	answers *bufio.Scanner
}

func startGateway(t *testing.T, s *Store) gateway {
	program, err := os.Executable()
	must(t, err)
	cmd := exec.Command(program)
	cmd.Env, cmd.Stderr = append(os.Environ(), homeVariable+"="+s.home), os.Stderr
	in, err := cmd.StdinPipe()
	must(t, err)
	out, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	g := gateway{cmd, in, bufio.NewScanner(out)}
	t.Cleanup(g.kill)
	return g
}

func (g gateway) kill() {
	_ = g.Process.Kill()
	_ = g.Wait()
}

func (g gateway) won(t *testing.T) bool {
	t.Helper()
	if !g.answers.Scan() {
		t.Fatal("the other gateway failed")
	}
	return g.answers.Text() == ""
}

func TestOfRacingProcessesExactlyOneWinsAndNoRecordIsLost(t *testing.T) {
	const rounds = 15
	s := Open("grok", t.TempDir())
	gateways := []gateway{startGateway(t, s), startGateway(t, s), startGateway(t, s), startGateway(t, s)}
	for round := range rounds {
		for i, g := range gateways {
			fmt.Fprintf(g.keys, "shared-%d\nown-%d-%d\n", round, round, i)
		}
		winners := 0
		for _, g := range gateways {
			if g.won(t) {
				winners++
			}
			if !g.won(t) {
				t.Fatal("a gateway was refused a conversation of its own")
			}
		}
		if winners != 1 {
			t.Fatalf("round %d had %d winners", round, winners)
		}
	}
	if r, want := onDisk(t, s), rounds*(1+len(gateways)); len(r.Entries) != want || r.Seq != int64(want) {
		t.Errorf("%d entries at seq %d, want %d", len(r.Entries), r.Seq, want)
	}
}

func TestAnotherGatewaysEntryIsLeftAloneUntilItDies(t *testing.T) {
	s := Open("grok", t.TempDir())
	g := startGateway(t, s)
	fmt.Fprintln(g.keys, "k")
	if !g.won(t) {
		t.Fatal("the other gateway was refused")
	}
	must(t, s.End(t.Context(), "k", Record{}))
	reserve(t, s, "k", Running)
	g.kill()
	reserve(t, s, "k", turn.SessionLost)
}

func TestAKilledWriterLeavesAReadableStoreWithAllThatItConfirmed(t *testing.T) {
	s, random := Open("grok", t.TempDir()), rand.New(rand.NewPCG(1, 1))
	for round := range 20 {
		g := startGateway(t, s)
		for i := range 200 {
			fmt.Fprintf(g.keys, "%d-%d\n", round, i)
		}
		confirmed := 0
		if g.won(t) {
			confirmed++
		}
		// The delay only picks the moment: the test holds wherever that falls.
		time.AfterFunc(time.Duration(random.Int64N(int64(5*time.Millisecond))), func() { _ = g.Process.Kill() })
		for g.answers.Scan() {
			confirmed++
		}
		g.kill()
		must(t, s.Tidy(t.Context()))
		r := onDisk(t, s)
		for i := range confirmed {
			if e := r.Entries[Key(fmt.Sprintf("%d-%d", round, i))]; e.Reason != turn.SessionLost {
				t.Fatalf("round %d: reservation %d is %+v", round, i, e)
			}
		}
	}
}
