package main

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// made is the folder of the files that a group makes, and the next one removes.
const made = "made"

// fixtures are the files that the scripted model works on. The Makefile is
// there so that checks are detected, as in a project with no settings.
var fixtures = map[string]string{
	"calc.py":   "def add(a, b):\n    return a - b\n",
	"page.html": `<title>Page</title><input aria-label="Name"><button>Send</button>`,
	"Makefile":  "test:\n\t@grep -q 'a + b' calc.py\n",
}

// create makes the workspace unless an earlier run has: a git repository of the
// fixtures and as many copies of Go's own source files as it takes.
func (s *site) create() error {
	if _, err := os.Stat(filepath.Join(s.root, ".git", "logs", "HEAD")); err == nil {
		return nil
	}
	log.Printf("Making %s", s.root)
	goRoot, err := output(exec.Command("go", "env", "GOROOT"))
	if err != nil {
		return err
	}
	source, left := os.DirFS(filepath.Join(strings.TrimSpace(goRoot), "src")), s.size-len(fixtures)
	for number := 1; left > 0 && err == nil; number++ {
		err = fs.WalkDir(source, ".", func(name string, _ fs.DirEntry, err error) error {
			if err != nil || left == 0 || !strings.HasSuffix(name, ".go") || strings.Contains(name, "testdata/") {
				return err
			}
			text, err := fs.ReadFile(source, name)
			left--
			return errors.Join(err, s.write(fmt.Sprintf("copy%d/%s", number, name), text))
		})
	}
	if err = errors.Join(err, s.reset()); err != nil {
		return err
	}
	_, err = output(s.command("sh", "-c", "git init -q && git add . && git -c gc.auto=0 -c maintenance.auto=false -c user.name=bench -c user.email=bench@localhost commit -qm Start"))
	return err
}

// reset takes back what the last group did.
func (s *site) reset() (err error) {
	for _, name := range []string{made, ".env", ".darn/runs", ".darn/chats"} {
		err = errors.Join(err, os.RemoveAll(filepath.Join(s.root, name)))
	}
	for name, text := range fixtures {
		err = errors.Join(err, s.write(name, []byte(text)))
	}
	return err
}

// mend makes the checks pass, so that a turn which saves a file is kept.
func (s *site) mend() (string, error) {
	return "", s.write("calc.py", []byte(strings.Replace(fixtures["calc.py"], "-", "+", 1)))
}

// writeTables saves the same rows as CSV and as JSON Lines.
func (s *site) writeTables() (string, error) {
	csv, lines := bytes.NewBufferString("id,count,price,day,city,note\n"), new(bytes.Buffer)
	random, cities := rand.New(rand.NewPCG(1, 1)), []string{"Oslo", "Lima", "Accra", "Hanoi"}
	for id := range s.rows {
		day := time.Date(2020, 1, 1+random.IntN(1500), 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
		row := []any{id, random.IntN(100), 1000 * random.Float64(), day, cities[random.IntN(len(cities))], random.IntN(1e6)}
		fmt.Fprintf(csv, "%d,%d,%.2f,%s,%s,order %d\n", row...)
		fmt.Fprintf(lines, `{"id":%d,"count":%d,"price":%.2f,"day":%q,"city":%q,"note":"order %d"}`+"\n", row...)
	}
	return "", errors.Join(s.write(made+"/t.csv", csv.Bytes()), s.write(made+"/t.jsonl", lines.Bytes()))
}

func (s *site) write(name string, text []byte) error {
	file := filepath.Join(s.root, name)
	return errors.Join(os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, text, 0o600))
}
