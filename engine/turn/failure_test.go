package turn

import (
	"errors"
	"fmt"
	"strings"
	"testing"
)

func TestEveryRowOfTheTableIsWhole(t *testing.T) {
	for _, f := range table {
		switch {
		case f.Cause.Failure() != f:
			t.Errorf("%s names two rows", f.Cause)
		case f.Title == "" || len(f.Title) > 45 || !strings.HasSuffix(f.Sentence, "."):
			t.Errorf("%s needs a short title and a sentence", f.Cause)
		case (f.Code == Refused) != (f.Reason != ""):
			t.Errorf("%s: a refusal has a reason, and nothing else does", f.Cause)
		case f.Reason != "" && f.Reason.Refusal().Reason != f.Reason:
			t.Errorf("no row bears the name %s", f.Reason)
		case strings.Contains(f.Sentence, "`"):
			t.Errorf("%s has a command in its sentence, where the window would show it", f.Cause)
		case f.Remedy.Action != "" && (f.Remedy.Button() == "" || f.Remedy.Sentence() == ""):
			t.Errorf("%s has a remedy with no words", f.Cause)
		}
	}
}

func TestACopyMatchesItsRowAndLeavesItAlone(t *testing.T) {
	before := *ErrDiverged
	copied := fmt.Errorf("wrapped: %w", ErrDiverged.Saying("Other %s.", "words").Offering(Remedy{CarryOverByID, "ab12"}))
	if !errors.Is(copied, ErrDiverged) || errors.Is(copied, ErrOldStep) || *ErrDiverged != before {
		t.Errorf("got %v", copied)
	}
	if !strings.Contains(copied.Error(), "Other words. To go ahead, run `gateway sessions carry-over ab12`") {
		t.Errorf("got %v", copied)
	}
}

func TestAnotherErrorsTextIsNeverShown(t *testing.T) {
	if f := AsFailure(errors.New("SECRET"), ErrTemporary); f != ErrTemporary {
		t.Errorf("got %v", f)
	}
}

func TestAReasonFromALaterReleaseStillRefuses(t *testing.T) {
	if f := Reason("signed_out").Refusal(); f != ErrSessionDead {
		t.Errorf("got %v", f)
	}
}
