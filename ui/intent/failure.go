package intent

import "gateway/ui/words"

// ShowFailure has the window say why a click in the menu did not work. Its
// target is the sentence.
const ShowFailure Verb = "show-failure"

// FailureTitle heads that sentence.
const FailureTitle = "That did not work"

// Failure is the intent that shows an error.
func Failure(err error) Intent {
	return Intent{Verb: ShowFailure, Target: words.Sentence(words.Prose(err.Error()))}
}
