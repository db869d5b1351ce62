package browser

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"mime"
	"net/http"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/chromedp"

	"darn/workspace"
)

const (
	// filesHost is where pages find the workspace. Nothing listens there:
	// Chromium hands each request to darn.
	filesHost   = "workspace.localhost"
	filesOrigin = "http://" + filesHost
	mostBytes   = 32 << 20 // of one file
)

// Address turns what a model or a user writes into the URL of a workspace file
// or a loopback server. It only words a refusal early: the sandbox is the wall.
func Address(ws *workspace.Workspace, given string) (string, error) {
	given = strings.TrimSpace(given)
	if bare, err := url.Parse("http://" + given); err == nil && isLoopback(bare.Hostname()) {
		given = "http://" + given
	}
	if _, err := os.Stat(filepath.Join(ws.Root(), given)); err == nil { // its name may hold # or %
		return fileAddress(ws, url.URL{Path: given})
	}
	address, err := url.Parse(given)
	switch {
	case err != nil:
		return "", err
	case address.Scheme == "" || address.Scheme == "file":
		return fileAddress(ws, url.URL{Path: address.Host + address.Path, RawQuery: address.RawQuery, Fragment: address.Fragment})
	case address.Scheme != "http" && address.Scheme != "https" || !isLoopback(address.Hostname()):
		return "", fmt.Errorf("cannot open %s: the browser reaches only the project's files, and servers on localhost that were started with background", given)
	case address.Hostname() == "0.0.0.0": // as servers print it
		address.Host = strings.Replace(address.Host, "0.0.0.0", "127.0.0.1", 1)
	}
	return address.String(), nil
}

func isLoopback(host string) bool {
	return slices.Contains([]string{"localhost", "127.0.0.1", "::1", "0.0.0.0"}, host) || strings.HasSuffix(host, ".localhost")
}

func fileAddress(ws *workspace.Workspace, address url.URL) (string, error) {
	file, err := readPage(ws, address.Path)
	if err != nil {
		return "", err
	}
	address.Scheme, address.Host, address.Path = "http", filesHost, "/"+file.Path
	return address.String(), nil
}

// readPage reads a file, or a folder's index.html.
func readPage(ws *workspace.Workspace, name string) (*workspace.File, error) {
	name, err := ws.Clean(cmp.Or(name, "."))
	if err != nil {
		return nil, err
	}
	if info, err := os.Stat(filepath.Join(ws.Root(), name)); err == nil && info.IsDir() {
		name = path.Join(name, "index.html")
	}
	return ws.ReadRaw(name, mostBytes)
}

func serveFiles(ctx context.Context, ws *workspace.Workspace, requests iter.Seq2[fetch.EventRequestPaused, error]) {
	for paused, err := range requests {
		if err != nil {
			return
		}
		response := respond(ws, paused.Request.URL)
		response.RequestID = paused.RequestID
		_, _ = chromedp.CallBrowser(ctx, fetch.FulfillRequest, response) // it fails if the page has moved on
	}
}

func respond(ws *workspace.Workspace, address string) fetch.FulfillRequestParams {
	response := func(status int64, header, value string, body []byte) fetch.FulfillRequestParams {
		return fetch.FulfillRequestParams{ResponseCode: status, ResponseHeaders: []*fetch.HeaderEntry{{Name: header, Value: value}}, Body: body}
	}
	parsed, err := url.Parse(address)
	var file *workspace.File
	if err == nil {
		file, err = readPage(ws, "."+parsed.Path)
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return response(http.StatusNotFound, "Content-Type", "text/plain; charset=utf-8", []byte(err.Error()))
	case err != nil:
		return response(http.StatusForbidden, "Content-Type", "text/plain; charset=utf-8", []byte(err.Error()))
	case "/"+file.Path == parsed.Path+"/index.html": // or its relative links would miss the folder
		parsed.Path += "/"
		return response(http.StatusFound, "Location", parsed.String(), nil)
	}
	return response(http.StatusOK, "Content-Type", contentType(file), file.Bytes())
}

// contentType leaves a file that is not UTF-8 to declare its own encoding.
func contentType(file *workspace.File) string {
	kind := cmp.Or(mime.TypeByExtension(path.Ext(file.Path)), http.DetectContentType(file.Bytes()))
	if !utf8.Valid(file.Bytes()) {
		kind, _, _ = strings.Cut(kind, ";")
	}
	return kind
}
