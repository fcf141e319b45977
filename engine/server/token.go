package server

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"gateway/engine/plumbing/private"
)

var usableToken = regexp.MustCompile(`^[!-~]+$`)

// TokenPath is the file in a state folder that holds the bearer token.
func TokenPath(stateDir string) string { return filepath.Join(stateDir, "token") }

// ReadToken returns "" when no token has been made yet.
func ReadToken(stateDir string) (string, error) {
	data, err := private.ReadFile(TokenPath(stateDir))
	return strings.TrimSpace(strings.TrimPrefix(string(data), "\uFEFF")), err
}

// Token returns the bearer token in a state folder, and makes one if need be.
func Token(ctx context.Context, stateDir string) (string, error) {
	path := TokenPath(stateDir)
	unlock, err := private.Guard(ctx, path)
	if err != nil {
		return "", err
	}
	defer unlock()
	switch token, err := ReadToken(stateDir); {
	case err != nil:
		return "", err
	case token == "":
		token = "gw-" + rand.Text()
		return token, private.WriteFile(path, []byte(token+"\n"))
	case !usableToken.MatchString(token):
		return "", fmt.Errorf("%s must hold one word of ASCII; delete it to get a new token", path)
	default:
		_ = os.Chmod(path, 0o600) // the folder is private in any case
		return token, nil
	}
}
