package skills

import (
	"regexp"
	"slices"
	"strings"
)

var (
	// Quotes, a URL's "@" and the like all fall outside this.
	plainCommand = regexp.MustCompile(`^[A-Za-z0-9 _./:=+,-]+$`)
	secretWord   = regexp.MustCompile(`(?i)key|token|secret|pass|pwd|auth|bearer|cred|cookie|login|sudo|\bpin\b|://`)
	// Most programs take a user or a password after these flags. Build tools do not.
	secretFlag = regexp.MustCompile(`(?i) -[pua]`)
	buildTool  = regexp.MustCompile(`^(?:\S*/)?(?:go|cargo|make|mvnw?|gradlew?|tsc|python[\d.]*|pytest) `)

	plainSetting = regexp.MustCompile(`^\w*(?:PATH|_ENV|FLAGS)=|=(?:\d\d?|true|false|on|off)$`)
	// Digits mark most secrets, so only the usual places for one are let through.
	plainDigits = regexp.MustCompile(`\b(?:python|pip|py|node|php|ruby|gcc|clang|sqlite)[-.\d]{1,5}\b|\be2e\b|(?:^|=|^-[A-Za-z])\d\d?$`)
	longRun     = regexp.MustCompile(`[\w+-]{20}`)
	longFlag    = regexp.MustCompile(`^--[a-z-]+$`)
)

// fitToKeep reports whether a command may be stored. It errs on the side of
// forgetting.
func fitToKeep(words []string) bool {
	command := strings.Join(words, " ")
	return len(command) <= 120 && plainCommand.MatchString(command) && !secretWord.MatchString(command) &&
		(!secretFlag.MatchString(command) || buildTool.MatchString(command)) &&
		!slices.ContainsFunc(words, looksSecret)
}

func looksSecret(word string) bool {
	return strings.Contains(word, "=") && !plainSetting.MatchString(word) ||
		strings.ContainsAny(plainDigits.ReplaceAllString(word, ""), "0123456789") ||
		longRun.MatchString(word) && !longFlag.MatchString(word)
}
