package llm

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"darn/internal/config"
)

// confirmAddress asks, once for each address, before a project's .env may send code to
// another machine. The answers are kept beside the user's config, out of a project's reach.
func confirmAddress(address string, confirm func(string) bool) error {
	if config.UserFile() == "" {
		return fail(config.ErrInvalid, "cannot tell whether you have confirmed %s, since you have no home folder; pass it with --base-url", address)
	}
	path := filepath.Join(filepath.Dir(config.UserFile()), "confirmed-servers")
	saved, _ := os.ReadFile(path) // unreadable means unconfirmed
	known := strings.Fields(string(saved))
	if slices.Contains(known, address) {
		return nil
	}
	if confirm == nil || !confirm(fmt.Sprintf("This project's .env sends your code to %s, which is another machine. Allow that, now and later?", address)) {
		return fail(config.ErrInvalid, "OLLAMA_BASE_URL in .env would send your code to %s, which you have not confirmed; "+
			"run darn in a terminal to confirm it once, or pass --base-url %[1]s", address)
	}
	lines := strings.Join(append(known, address), "\n") + "\n"
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(lines), 0o600)); err != nil {
		return fmt.Errorf("remember that %s is confirmed: %w", address, err)
	}
	return nil
}
