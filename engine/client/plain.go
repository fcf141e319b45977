package client

import (
	"net/http"
	"path"
	"regexp"
	"strings"

	"gateway/engine/turn"
	"gateway/engine/wire"
)

// This file reads the requests of a program that we do not know, by what such programs have in common.

func interpretPlainly(header http.Header, req *wire.Request) {
	req.Client = turn.Client{Folder: folder, Guess: func(req *turn.Request) string { return guessName(header.Get("User-Agent"), req) }}
	req.History.Refine(Normalise)
	keepWordlessRequests(req.History)
}

// Normalise undoes what clients do to call ids, and marks a message that is all context.
func Normalise(it *turn.Item) {
	if it.CallID != "" {
		it.CallID = turn.RestoreCallID(it.CallID)
	}
	if it.Cue == 0 && isAllContext(*it) {
		it.Cue, it.Loose = turn.Automatic, true
	}
}

func isAllContext(it turn.Item) bool {
	if it.Kind != turn.User && it.Kind != turn.Developer || turn.HasAttachment(it.Parts) {
		return false
	}
	words, context := turn.SplitContext(it.Text())
	return words == "" && len(context) > 0
}

// keepWordlessRequests deals with a caller that writes everything in tags. The message that
// opens each of its turns is then what it asks.
func keepWordlessRequests(history turn.History) {
	var requests []int
	opensTurn := true
	for i := range history {
		it, _ := history[i].Get() // the planner reports any error
		if it.Typed() {
			return
		}
		if it.Kind == turn.User && opensTurn {
			requests = append(requests, i)
		}
		opensTurn = it.Kind == turn.Assistant || opensTurn && it.Kind == turn.Developer
	}
	for _, i := range requests {
		history[i].Refine(func(it *turn.Item) { it.Cue, it.Loose = 0, false })
	}
}

// opening is the text ahead of the model's first words, which no tool's result can reach.
func opening(req *turn.Request) []string {
	const most = 16
	texts := []string{req.Instructions}
	for i := range min(len(req.History), most) {
		it, _ := req.History[i].Get() // the planner reports any error
		if !it.Kind.IsMessage() {
			break
		}
		if it.Kind == turn.Developer {
			texts = append(texts, it.Text())
		} else {
			_, context := turn.SplitContext(it.Text())
			texts = append(texts, context...)
		}
	}
	return texts
}

// These are matched in lower case, where a literal is found many times faster.
var (
	folderWords = []string{"working directory", "working in the directory", "workspace directory", "workspace root", "project root", "cwd"}
	afterWords  = regexp.MustCompile("^(?:[ \\w]{0,12}?)[\\s:=>*('\"`]{1,8}(/[^\\n<>'\"`*)]*)")
)

func folder(req *turn.Request) string {
	const longest = 1024
	for _, text := range opening(req) {
		lower := lowerASCII(text)
		for _, words := range folderWords {
			for at := 0; strings.Contains(lower[at:], words); {
				at += strings.Index(lower[at:], words) + len(words)
				if match := afterWords.FindStringSubmatch(text[at:min(at+longest, len(text))]); match != nil {
					name, _, _ := strings.Cut(match[1]+" ", ". ")
					return path.Clean(strings.TrimRight(name, " \r,;"))
				}
			}
		}
	}
	return ""
}

// lowerASCII keeps each byte in its place.
func lowerASCII(text string) string {
	lower := []byte(text)
	for i, b := range lower {
		if 'A' <= b && b <= 'Z' {
			lower[i] += 'a' - 'A'
		}
	}
	return string(lower)
}

var (
	product = regexp.MustCompile(`^[A-Za-z][\w.-]{1,23}`)
	library = regexp.MustCompile(`(?i)^(?:(?:async)?(?:openai|anthropic)|ai$|ai-sdk|agents$|langchain|litellm|mozilla|curl|wget|node|undici|axios|bun$|deno|python|go-http|.*http|reqwest|java|ruby|postman)`)
	// selfNamed finds "You are Name," and "operating inside name,".
	selfNamed = regexp.MustCompile(`(?:You are ([A-Z][\w-]{1,23}(?: [A-Z][\w-]{1,15})?)|(?:inside|within) ([A-Za-z][\w-]{1,23}))[,.]`)
)

// guessName takes a User-Agent that is no library's, or else what an agent calls itself.
func guessName(userAgent string, req *turn.Request) string {
	if name := product.FindString(userAgent); name != "" && !library.MatchString(name) {
		return name
	}
	if folder(req) == "" { // a script's prompt names a role
		return ""
	}
	const firstLines = 400
	prompt := strings.Join(opening(req), "")
	if match := selfNamed.FindStringSubmatch(prompt[:min(len(prompt), firstLines)]); match != nil {
		return match[1] + match[2]
	}
	return ""
}
