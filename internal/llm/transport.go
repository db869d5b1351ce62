package llm

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"syscall"
	"time"
)

const (
	dialTimeout  = 5 * time.Second
	queryTimeout = 30 * time.Second // for anything but a model's work
	maxReplySize = 16 << 20
	// A shorter key, such as "x", only fills the field. Hiding it would garble a server's errors.
	shortestKey = 6
)

var errPublic = errors.New("darn talks only to this machine and private networks")

// newClient returns the only HTTP client that reaches a model server: it uses no
// proxy, follows no redirect, and checks each address after the name is resolved.
func newClient(key string) *http.Client {
	dialer := &net.Dialer{Timeout: dialTimeout, Control: func(_, address string, _ syscall.RawConn) error {
		to, err := netip.ParseAddrPort(address)
		if err != nil {
			return err
		}
		return checkPrivate(to.Addr())
	}}
	return &http.Client{Transport: &transport{
		key:       key,
		Transport: &http.Transport{DialContext: dialer.DialContext, MaxIdleConnsPerHost: 8, IdleConnTimeout: 4 * time.Second},
	}}
}

func checkPrivate(ip netip.Addr) error {
	overlay := netip.PrefixFrom(netip.AddrFrom4([4]byte{100, 64}), 10) // RFC 6598, as VPNs use it
	if ip = ip.Unmap(); ip.IsLoopback() || ip.IsPrivate() || overlay.Contains(ip) {
		return nil
	}
	return fmt.Errorf("%s is not a private address, and %w", ip, errPublic)
}

// transport adds the key, and turns every status but success into a *statusError,
// redirects included.
type transport struct {
	*http.Transport
	key string
}

func (t *transport) RoundTrip(request *http.Request) (*http.Response, error) {
	if t.key != "" {
		request = request.Clone(request.Context())
		request.Header.Set("Authorization", "Bearer "+t.key)
	}
	response, err := t.Transport.RoundTrip(request)
	if err != nil || response.StatusCode < http.StatusMultipleChoices {
		return response, err
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(io.LimitReader(response.Body, 1<<16)) // the status stands without it
	message := errorText(body)
	if response.StatusCode < http.StatusBadRequest {
		message = "a redirect, which darn does not follow"
	}
	if len(t.key) >= shortestKey {
		message = strings.ReplaceAll(message, t.key, "[key]")
	}
	return nil, &statusError{response.StatusCode, brief(message)}
}

// errorText finds the message in any of the shapes that servers give their errors.
func errorText(body []byte) string {
	var text string
	if json.Unmarshal(body, &text) == nil {
		return text
	}
	var fields map[string]json.RawMessage
	if json.Unmarshal(body, &fields) == nil {
		for _, name := range []string{"error", "message", "detail"} {
			if inner, ok := fields[name]; ok {
				return errorText(inner)
			}
		}
	}
	return string(body)
}

// brief makes a server's words fit on a line of a message.
func brief(text string) string {
	runes := []rune(strings.Join(strings.Fields(text), " "))
	if len(runes) > 300 {
		return string(runes[:300]) + "…"
	}
	return string(runes)
}

// An endpoint is a server's root and the client that reaches it.
type endpoint struct {
	root   url.URL
	client *http.Client
}

// send posts body as JSON, or gets if there is none.
func (e endpoint) send(ctx context.Context, path string, body any) (*http.Response, error) {
	method, content := http.MethodGet, []byte(nil)
	if body != nil {
		var err error
		if content, err = json.Marshal(body); err != nil {
			return nil, err
		}
		method = http.MethodPost
	}
	request, err := http.NewRequestWithContext(ctx, method, e.root.JoinPath(path).String(), bytes.NewReader(content))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	return e.client.Do(request)
}

// query asks something that a server answers at once.
func (e endpoint) query(ctx context.Context, path string, body, answer any) error {
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	response, err := e.send(ctx, path, body)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if json.NewDecoder(io.LimitReader(response.Body, maxReplySize)).Decode(answer) != nil {
		return &statusError{response.StatusCode, "not the JSON that a model server sends"}
	}
	return nil
}
