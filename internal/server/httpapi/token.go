package httpapi

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// CheckToken returns a token without the space around it, if it is fit for use.
func CheckToken(token string) (string, error) {
	const shortest = 16
	token = strings.TrimSpace(strings.TrimPrefix(token, "\uFEFF"))
	if len(token) < shortest || strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return "", fmt.Errorf("a token needs %d or more ASCII characters, and no spaces", shortest)
	}
	return token, nil
}

// StoredToken returns the token in file, which it makes on first use.
func StoredToken(file string) (string, error) {
	text, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		if err = storeNewToken(file); err == nil {
			text, err = os.ReadFile(file)
		}
	}
	if err != nil {
		return "", err
	}
	return CheckToken(string(text))
}

// storeNewToken links a finished file into place, so that two servers which
// start at once agree on one token.
func storeNewToken(file string) error {
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		return err
	}
	temp, err := os.CreateTemp(filepath.Dir(file), ".token") // for its owner alone
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(temp, rand.Text())
	if err = errors.Join(err, temp.Close()); err == nil {
		if err = os.Link(temp.Name(), file); errors.Is(err, fs.ErrExist) {
			err = nil
		}
	}
	return errors.Join(err, os.Remove(temp.Name()))
}
