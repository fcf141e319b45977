package turn

// A Lack is a set of things that a CLI turns out to be unable to do for a
// conversation. As an error, it asks for a plan that does without them.
type Lack uint16

// The lacks.
const (
	NoResume     Lack = 1 << iota // reopen a session in a new process
	NoRewind                      // drop the latest prompts
	NoCut                         // drop the latest steps of a prompt
	NoFork                        // copy a session
	NoInterject                   // take the user's words in mid-turn
	NoSwitch                      // move a session to another model
	NoClear                       // resume a session whose old steps were cleared
	NoSearch                      // search the web, and do no more than that
	NoTranscript                  // show a whole history for the session
)

func (Lack) Error() string { return "the Grok CLI cannot do that for this conversation" }

// Refusal words a lack.
func (l Lack) Refusal() *Failure {
	if l&NoTranscript != 0 {
		return ErrTranscriptLost
	}
	return ErrCLILacks
}
