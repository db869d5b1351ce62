package main

import (
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
)

// corpus is a scratch copy of the files to index.
type corpus struct {
	dir    string
	files  []string
	bytes  int64
	random *rand.Rand
}

func copyCorpus(source, dir string, extensions []string) (*corpus, error) {
	c := &corpus{dir: dir, random: rand.New(rand.NewPCG(1, 1))}
	tree := os.DirFS(source)
	err := fs.WalkDir(tree, ".", func(name string, item fs.DirEntry, err error) error {
		if err != nil || !item.Type().IsRegular() || !slices.Contains(extensions, filepath.Ext(name)) {
			return err
		}
		data, err := fs.ReadFile(tree, name)
		if err != nil {
			return err
		}
		c.files, c.bytes = append(c.files, name), c.bytes+int64(len(data))
		target := filepath.Join(dir, name)
		return errors.Join(os.MkdirAll(filepath.Dir(target), 0o700), os.WriteFile(target, data, 0o600))
	})
	if err == nil && len(c.files) == 0 {
		err = fmt.Errorf("no %v files in %s; check -source and -ext", extensions, source)
	}
	return c, err
}

// edit adds a line to a file picked at random, the same ones in every run.
func (c *corpus) edit() error {
	f, err := os.OpenFile(filepath.Join(c.dir, c.files[c.random.IntN(len(c.files))]), os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	_, err = f.WriteString("\n")
	return errors.Join(err, f.Close())
}

// linkInto makes a copy out of hard links.
func (c *corpus) linkInto(dir string) error {
	for _, name := range c.files {
		target := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(target), 0o700), os.Link(filepath.Join(c.dir, name), target)); err != nil {
			return err
		}
	}
	return nil
}

// sizeOf sums up the files in a folder, in megabytes; a missing one has none.
func sizeOf(dir string) float64 {
	var total int64
	_ = filepath.Walk(dir, func(_ string, info fs.FileInfo, err error) error {
		if err == nil && !info.IsDir() {
			total += info.Size()
		}
		return err
	})
	return megabytes(total)
}
