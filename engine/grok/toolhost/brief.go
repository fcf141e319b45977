package toolhost

import (
	"regexp"
	"strings"
)

const (
	// maxGist is about one line.
	maxGist = 64
	// maxRules keeps a text that is all rules from being repeated whole.
	maxRules = 600
)

var (
	sentenceEnd = regexp.MustCompile(`[.!?]\s+|\n+`)
	clauseEnd   = regexp.MustCompile(`[,;:] | \(| (?:and|so|when|that|for|to) `)
	// A sentence that matches both of these says when a tool must not be used.
	forbids  = regexp.MustCompile(`(?i)\b(?:do not|don't|never|only|unless)\b`)
	spending = regexp.MustCompile(`(?i)explicit(?:ly)? (?:\w+ ){0,3}(?:ask|request|opt)|permission to|unless the user|opt(?:ed|s)? in|expensive|costly`)
)

// Brief describes the entry in a line: its name, its signature, the gist of its
// text, and each rule in that text that guards against spending.
func (e Entry) Brief() string {
	var kept []string
	size := 0
	for i, sentence := range sentenceEnd.Split(strings.TrimSpace(e.Description), -1) {
		sentence = strings.Trim(sentence, "-*#. ")
		switch {
		case forbids.MatchString(sentence) && spending.MatchString(sentence) && size < maxRules:
			kept, size = append(kept, sentence+"."), size+len(sentence)
		case i == 0 && sentence != "":
			kept = append(kept, gist(sentence)+".")
		}
	}
	return strings.TrimSpace(Prefix + e.Alias + e.signature() + " " + strings.Join(kept, " "))
}

// gist cuts a long sentence at the end of a clause, or else of a word.
func gist(sentence string) string {
	if len(sentence) <= maxGist {
		return sentence
	}
	head := strings.ToValidUTF8(sentence[:maxGist], "")
	if ends := clauseEnd.FindAllStringIndex(head, -1); len(ends) > 0 && ends[len(ends)-1][0] > maxGist/4 {
		return head[:ends[len(ends)-1][0]]
	}
	if space := strings.LastIndex(head, " "); space > 0 {
		head = head[:space]
	}
	return head + "…"
}

// Whole describes the entry in full.
func (e Entry) Whole() string { return "## " + Prefix + e.Alias + "\n" + e.Help() + "\n" + e.Input() }
