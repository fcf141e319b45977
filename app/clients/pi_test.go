package clients

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestPiIsGivenOnlyGroksModels(t *testing.T) {
	for _, test := range []struct{ args, want, model, failure string }{
		{"-p hi", "[-p hi]", "grok/big", ""},
		{"--model fast:high", "[--model grok-gateway/grok/fast:high]", "grok/fast", ""},
		{"--model grok-gateway/grok/fast", "[--model grok-gateway/grok/fast]", "grok/fast", ""},
		{"--provider usual --model small", "[--provider grok-gateway --model grok-gateway/grok/big]", "grok/big", ""},
		{"--model grok/fats", "", "", "offers no model"},
	} {
		launch, err := preparePi(t.Context(), newRequest(t, "", strings.Fields(test.args)...))
		if checkError(t, test, err, test.failure); err != nil {
			continue
		}
		if launch.Args[0] != "-e" || read(launch.Args[1]) != string(piExtension) || fmt.Sprint(launch.Args[2:]) != test.want {
			t.Errorf("%s gave %s", test.args, launch.Args)
		}
		checkHolds(t, launch.Env[piVariable], `"defaultModel":"`+test.model+`"`, `"contextWindow":256000`, `"contextWindow":128000`)
		if strings.Contains(fmt.Sprint(launch.Args, launch.Env), "TOKEN") {
			t.Errorf("%s is given the token", test.args)
		}
	}
}

func TestPisOwnCommandsRunAsTheyAre(t *testing.T) {
	launch, err := preparePi(t.Context(), newRequest(t, "", "install", "--model", "x"))
	if got := fmt.Sprint(launch.Args, launch.Env, err); got != "[install --model x] map[] <nil>" {
		t.Errorf("it gave %s", got)
	}
}

func TestAPiStartedInsideALaunchGetsTheExtensionToo(t *testing.T) {
	if _, err := exec.LookPath("node"); err != nil {
		t.Skip("there is no Node.js")
	}
	r := newRequest(t, `echo "$@"`)
	launch, err := preparePi(t.Context(), r)
	must(t, err)
	out, _, err := ask(t.Context(), "/bin/sh", Launch{Args: []string{"-c", "pi -p task; pi list"}, Env: launch.Env})
	if want := "-e " + launch.Args[1] + " -p task\nlist\n"; out != want || err != nil {
		t.Errorf("it ran %q: %v", out, err)
	}

	// A launch inside that one finds the stand-in, which must not be told to run itself.
	t.Setenv(piVariable, launch.Env[piVariable])
	program := r.Program
	r.Program = filepath.Join(filepath.SplitList(launch.Env["PATH"])[0], "pi")
	_, err = os.Stat(r.Program)
	if got := newPiSettings(r).Program; got != program || err != nil {
		t.Errorf("the inner launch runs %s: %v", got, err)
	}
}
