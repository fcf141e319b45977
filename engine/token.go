package engine

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"gateway/engine/private"
)

var usableToken = regexp.MustCompile(`^[!-~]+$`)

// Token returns the bearer token in a state folder, and makes one if need be.
func Token(ctx context.Context, stateDir string) (string, error) {
	path := filepath.Join(stateDir, "token")
	unlock, err := private.Guard(ctx, path)
	if err != nil {
		return "", err
	}
	defer unlock()
	data, err := private.ReadFile(path)
	if err != nil {
		return "", err
	}
	switch token := strings.TrimSpace(strings.TrimPrefix(string(data), "\uFEFF")); {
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
