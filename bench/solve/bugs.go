package main

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"darn/internal/proc"
	"darn/workspace"
)

// A project is an archive whose comment is its test command. Its "bugs" are
// lines of "right text ==> wrong text", and files under "held/" are the tests
// that darn never sees.
//
//go:embed projects/*.txtar
var projects embed.FS

type bug struct {
	name, project string
	command       string
	files         tree // with the bug in
	correct       tree
	tests         tree // all of them, the held-back ones too
}

type tree map[string]string

func loadBugs() ([]bug, error) {
	names, err := fs.Glob(projects, "projects/*.txtar")
	if err != nil {
		return nil, err
	}
	var bugs []bug
	for _, name := range names {
		data, err := projects.ReadFile(name)
		if err != nil {
			return nil, err
		}
		archive := txtar.Parse(data)
		b := bug{project: strings.TrimSuffix(path.Base(name), ".txtar"), command: string(archive.Comment), correct: tree{}, tests: tree{}}
		var slips []string
		for _, file := range archive.Files {
			switch name, held := strings.CutPrefix(file.Name, "held/"); {
			case name == "bugs":
				slips = strings.Split(strings.TrimSpace(string(file.Data)), "\n")
			case held:
				b.tests[name] = string(file.Data)
			default:
				if b.correct[name] = string(file.Data); workspace.IsTest(name) {
					b.tests[name] = string(file.Data)
				}
			}
		}
		for i, slip := range slips {
			right, wrong, _ := strings.Cut(slip, " ==> ")
			b.name, b.files = fmt.Sprintf("%s/%d", b.project, i+1), maps.Clone(b.correct)
			for name, text := range b.files {
				if !workspace.IsTest(name) {
					b.files[name] = strings.Replace(text, right, wrong, 1)
				}
			}
			bugs = append(bugs, b)
		}
	}
	return bugs, nil
}

// passes writes files into dir and runs the tests there, in the sandbox.
func (b bug) passes(ctx context.Context, dir string, files tree) (bool, error) {
	if err := files.write(dir); err != nil {
		return false, err
	}
	ws, err := workspace.Open(dir)
	if err != nil {
		return false, err
	}
	runner := proc.New(ws, proc.Policy{Timeout: 2 * time.Minute})
	result, err := runner.Run(ctx, proc.Command{Line: b.command})
	return err == nil && result.Exit == 0, errors.Join(err, runner.Close())
}

func (t tree) write(dir string) error {
	for name, text := range t {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			return err
		}
	}
	return nil
}

func (t tree) reread(dir string) tree {
	now := tree{}
	for name := range t {
		if data, err := os.ReadFile(filepath.Join(dir, name)); err == nil {
			now[name] = string(data)
		}
	}
	return now
}
