package setup

import (
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

const (
	answerTimeout  = 30 * time.Second // for a source to show that it is there
	stallTimeout   = 5 * time.Minute  // for a download's next bytes
	fruitlessTries = 3                // in a row, before a download is given up
)

// A remoteFile is something to download, and how to know that it came whole.
type remoteFile struct {
	url, token string
	size       int64  // 0 if unknown
	sum        string // SHA-256, or a git blob's SHA-1, in hexadecimal
}

// workFolder locks a folder of the user's cache. What a failure leaves there lets the
// next try resume; done(true) removes it.
func (s *session) workFolder(ctx context.Context, name string) (dir string, done func(finished bool), err error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", nil, err
	}
	dir = filepath.Join(cache, "darn", "setup", namePart(name))
	if err := os.MkdirAll(filepath.Dir(dir), 0o700); err != nil {
		return "", nil, err
	}
	lock := flock.New(filepath.Join(filepath.Dir(dir), ".lock"))
	if locked, _ := lock.TryLock(); !locked { // an error comes again below
		s.Note("waiting for another `darn setup` to finish")
		if _, err := lock.TryLockContext(ctx, time.Second); err != nil {
			return "", nil, err
		}
	}
	done = func(finished bool) {
		if finished {
			_ = os.RemoveAll(dir) // it is only a cache
		}
		_ = lock.Close()
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		done(false)
		return "", nil, err
	}
	return dir, done, nil
}

// download fetches a file to path, going on from whatever is there, and checks it.
func (s *session) download(ctx context.Context, from remoteFile, path string) error {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return err
	}
	defer file.Close()
	for fruitless, best, restarted := 0, int64(0), false; ; {
		sum, err := s.resume(ctx, from, file)
		reached, _ := file.Seek(0, io.SeekCurrent)
		if reached > best {
			fruitless, best = 0, reached
		}
		fruitless++
		_, onDisk := errors.AsType[*os.PathError](err)
		switch {
		case err == nil && sum == from.sum:
			return file.Sync()
		case err == nil && restarted:
			return errors.Join(fmt.Errorf("%s does not match its checksum; try again later", filepath.Base(path)), os.Remove(path))
		case err == nil: // the part that was there may have been of another version
			restarted, best = true, 0
			if err := file.Truncate(0); err != nil {
				return err
			}
		case ctx.Err() != nil || onDisk || errors.Is(err, errNotThere) || fruitless == fruitlessTries:
			return fmt.Errorf("download %s: %w", filepath.Base(path), err)
		}
	}
}

// resume appends the rest of the file, and returns the checksum of the whole.
func (s *session) resume(ctx context.Context, from remoteFile, file *os.File) (string, error) {
	digest := from.newHash()
	if _, err := file.Seek(0, io.SeekStart); err != nil {
		return "", err
	}
	have, err := io.Copy(digest, file)
	if err != nil || have > 0 && have >= from.size && (from.size > 0 || hexSum(digest) == from.sum) {
		return hexSum(digest), err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stall := time.AfterFunc(stallTimeout, func() { cancel(errors.New("the download stalled")) })
	defer stall.Stop()
	response, err := request(ctx, from, have)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusPartialContent { // it starts over
		digest, have = from.newHash(), 0
		if _, err := file.Seek(0, io.SeekStart); err != nil {
			return "", err
		}
		if err := file.Truncate(0); err != nil {
			return "", err
		}
	}
	total := max(from.size, have+response.ContentLength)
	_, err = io.Copy(io.MultiWriter(file, digest, meter(func(n int64) {
		stall.Reset(stallTimeout)
		have += n
		s.Progress("downloading "+filepath.Base(file.Name()), have, total)
	})), response.Body)
	return hexSum(digest), err
}

func (f remoteFile) newHash() hash.Hash {
	if len(f.sum) != 2*sha1.Size {
		return sha256.New()
	}
	digest := sha1.New()
	fmt.Fprintf(digest, "blob %d\x00", f.size)
	return digest
}

func hexSum(digest hash.Hash) string { return hex.EncodeToString(digest.Sum(nil)) }

// fetch reads something small, that a source which is there sends at once.
func fetch(ctx context.Context, from remoteFile) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, answerTimeout)
	defer cancel()
	response, err := request(ctx, from, 0)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	return io.ReadAll(io.LimitReader(response.Body, 16<<20))
}

// request gets a file from an offset on. net/http keeps the token from other hosts.
func request(ctx context.Context, from remoteFile, offset int64) (*http.Response, error) {
	get, err := http.NewRequestWithContext(ctx, http.MethodGet, from.url, nil)
	if err != nil {
		return nil, err
	}
	if from.token != "" {
		get.Header.Set("Authorization", "Bearer "+from.token)
	}
	if offset > 0 {
		get.Header.Set("Range", fmt.Sprintf("bytes=%d-", offset))
	}
	response, err := http.DefaultClient.Do(get)
	if failed, ok := errors.AsType[*url.Error](err); ok { // its own text has signed addresses in it
		return nil, fmt.Errorf("%w (%s: %w)", errUnreachable, get.URL.Host, failed.Err)
	}
	if err != nil || response.StatusCode < http.StatusMultipleChoices {
		return response, err
	}
	_ = response.Body.Close()
	switch response.StatusCode {
	case http.StatusRequestedRangeNotSatisfiable:
		if offset > 0 {
			return request(ctx, from, 0)
		}
	case http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound:
		return nil, fmt.Errorf("%w (HTTP %d)", errNotThere, response.StatusCode)
	}
	return nil, fmt.Errorf("%s answered HTTP %d", get.URL.Host, response.StatusCode)
}

// A meter is told how many bytes pass.
type meter func(int64)

func (m meter) Write(p []byte) (int, error) {
	m(int64(len(p)))
	return len(p), nil
}
