package setup

import (
	"archive/tar"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/klauspost/compress/zstd"

	"darn/internal/llm"
	"darn/internal/proc"
)

// ollamaRelease is the version that darn is tested with.
const ollamaRelease = "https://github.com/ollama/ollama/releases/download/v0.24.0"

// installOllama puts Ollama in darn's own folder, which needs no root.
func (s *session) installOllama(ctx context.Context) error {
	dir := llm.InstallDir()
	if dir == "" {
		return fmt.Errorf("%w: there is no home folder to install Ollama in; set HOME", llm.ErrUnusable)
	}
	work, done, err := s.workFolder(ctx, "ollama")
	if err != nil {
		return err
	}
	defer func() { done(err == nil) }()
	s.Note("installing Ollama in %s", dir)
	if err = s.installRelease(ctx, ollamaRelease, work, dir); err != nil && ctx.Err() == nil {
		s.Note("could not get Ollama's own release: %v", err)
		err = s.installFromConda(ctx, dir)
	}
	if err != nil && ctx.Err() == nil {
		return fmt.Errorf("%w: could not install Ollama: %w; install it from https://ollama.com/download, or name a running server with --base-url", llm.ErrUnusable, err)
	}
	return ctx.Err()
}

func (s *session) installRelease(ctx context.Context, release, work, dir string) error {
	archive, ok := map[string]string{"linux": "ollama-linux-" + runtime.GOARCH + ".tar.zst", "darwin": "ollama-darwin.tgz"}[runtime.GOOS]
	if !ok {
		return errors.New("darn installs it only on Linux and macOS")
	}
	sums, err := fetch(ctx, remoteFile{url: release + "/sha256sum.txt"})
	if err != nil {
		return err
	}
	from := remoteFile{url: release + "/" + archive}
	for line := range strings.Lines(string(sums)) {
		if fields := strings.Fields(line); len(fields) == 2 && path.Base(strings.TrimPrefix(fields[1], "*")) == archive {
			from.sum = fields[0]
		}
	}
	if from.sum == "" {
		return fmt.Errorf("it has no %s", archive)
	}
	saved := filepath.Join(work, archive)
	if err := s.download(ctx, from, saved); err != nil {
		return err
	}
	// Unpacked aside, so that half an Ollama is never found.
	unpacked := dir + ".new"
	if err := errors.Join(os.RemoveAll(unpacked), os.MkdirAll(unpacked, 0o755), unpack(ctx, saved, unpacked)); err != nil {
		return errors.Join(err, os.RemoveAll(unpacked))
	}
	return errors.Join(os.RemoveAll(dir), os.Rename(unpacked, dir))
}

func unpack(ctx context.Context, archive, dir string) error {
	file, err := os.Open(archive)
	if err != nil {
		return err
	}
	defer file.Close()
	var content io.Reader
	if strings.HasSuffix(archive, ".zst") {
		content, err = zstd.NewReader(file, zstd.WithDecoderConcurrency(1))
	} else {
		content, err = gzip.NewReader(file)
	}
	if err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for entries := tar.NewReader(content); ctx.Err() == nil; {
		entry, err := entries.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = unpackEntry(root, entry, entries)
		}
		if err != nil {
			return fmt.Errorf("unpack %s: %w", filepath.Base(archive), err)
		}
	}
	return ctx.Err()
}

func unpackEntry(root *os.Root, entry *tar.Header, content io.Reader) error {
	if err := root.MkdirAll(path.Dir(path.Clean(entry.Name)), 0o755); err != nil {
		return err
	}
	switch entry.Typeflag {
	case tar.TypeSymlink:
		return root.Symlink(entry.Linkname, entry.Name)
	case tar.TypeLink:
		return root.Link(entry.Linkname, entry.Name)
	case tar.TypeReg:
		file, err := root.OpenFile(entry.Name, os.O_CREATE|os.O_WRONLY|os.O_TRUNC, entry.FileInfo().Mode().Perm())
		if err != nil {
			return err
		}
		_, err = io.Copy(file, content)
		return errors.Join(err, file.Close())
	}
	return nil
}

func (s *session) installFromConda(ctx context.Context, dir string) error {
	spec := "ollama"
	if _, err := exec.LookPath("nvidia-smi"); err != nil && runtime.GOOS == "linux" {
		spec = "ollama=*=cpu*" // the others bring gigabytes of GPU libraries
	}
	for _, program := range []string{"micromamba", "mamba", "conda"} {
		if _, err := exec.LookPath(program); err != nil {
			continue
		}
		s.Note("installing conda-forge's Ollama with %s", program)
		if err := os.RemoveAll(dir); err != nil {
			return err
		}
		result, err := proc.Host(ctx, proc.HostCommand{
			Args:    []string{program, "create", "--yes", "--quiet", "--prefix", dir, "--override-channels", "--channel", "conda-forge", spec},
			Timeout: time.Hour,
		})
		if err == nil && result.Exit != 0 {
			err = fmt.Errorf("%s failed: %s", program, strings.TrimSpace(result.Output[max(0, len(result.Output)-500):]))
		}
		if err != nil {
			return errors.Join(err, os.RemoveAll(dir))
		}
		return nil
	}
	return errors.New("there is no micromamba, mamba or conda to get conda-forge's build with")
}
