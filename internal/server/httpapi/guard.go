package httpapi

import (
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"strings"
)

// admit lets in the holder of the token, unless a web page is speaking.
func (a *api) admit(w http.ResponseWriter, r *http.Request) error {
	// A page can point a name of its own at this machine, but not an address.
	host := (&url.URL{Host: r.Host}).Hostname()
	if _, err := netip.ParseAddr(host); err != nil && !strings.EqualFold(host, "localhost") && !strings.EqualFold(host, a.Host) {
		return refuse(http.StatusForbidden, "this server does not go by the name %q; use its address, or start it with that --host", host)
	}
	if origin := r.Header.Get("Origin"); origin != "" && origin != "http://"+r.Host {
		return refuse(http.StatusForbidden, "pages from another origin may not call this server; call it from a program")
	}
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	given, wanted := sha256.Sum256([]byte(strings.TrimSpace(token))), sha256.Sum256([]byte(a.Token)) // equal lengths hide the token's
	if subtle.ConstantTimeCompare(given[:], wanted[:]) != 1 || !strings.EqualFold(scheme, "Bearer") {
		w.Header().Set("WWW-Authenticate", "Bearer")
		return refuse(http.StatusUnauthorized, "the token is missing or wrong; send the header Authorization: Bearer TOKEN")
	}
	return nil
}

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
