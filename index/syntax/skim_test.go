package syntax

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// TestSkimOnRealCode holds the short cut to the symbols of a full parse. It reads
// a sample of Go's and Python's own libraries, or every file in the folders that
// DARN_SKIM_FOLDERS lists.
func TestSkimOnRealCode(t *testing.T) {
	folders, every := filepath.SplitList(os.Getenv("DARN_SKIM_FOLDERS")), 1
	if len(folders) == 0 {
		folders, every = libraries(t), 50
	}
	type tally struct{ files, skimmed, broken, brokenDiffer int }
	tallies := map[string]*tally{}
	for i, path := range skimmable(t, folders) {
		if i%every != 0 {
			continue
		}
		src, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		lang := languageOf(path)
		want, err := fullSymbols(path, src)
		if err != nil {
			continue // too big to parse in full
		}
		if tallies[lang.name] == nil {
			tallies[lang.name] = &tally{}
		}
		n := tallies[lang.name]
		n.files++
		if complete, _ := newFile(path, lang, src).collect(lang.skim(lang.codeOf(src))); complete {
			n.skimmed++
		}
		got, err := Symbols(path, src)
		same := err == nil && slices.Equal(got, want)
		// Where the grammar fails on a body, the full parse is the one that loses symbols.
		if len(Errors(path, src)) > 0 {
			n.broken++
			if !same {
				n.brokenDiffer++
			}
		} else if !same {
			t.Errorf("%s: %s", path, firstDifference(got, want))
		}
	}
	for name, n := range tallies {
		t.Logf("%s: %d files, %d by the short cut; the grammar fails on %d, of which %d differ",
			name, n.files, n.skimmed, n.broken, n.brokenDiffer)
		if name == "go" && n.skimmed < n.files*9/10 {
			t.Errorf("only %d of %d Go files took the short cut", n.skimmed, n.files)
		}
	}
}

func fullSymbols(path string, src []byte) ([]Symbol, error) {
	f := newFile(path, languageOf(path), src)
	if err := f.read(nil); err != nil {
		return nil, err
	}
	return f.symbols(), nil
}

func firstDifference(got, want []Symbol) string {
	i := 0
	for i < len(got) && i < len(want) && got[i] == want[i] {
		i++
	}
	return "skimmed\n" + describe(got[i:min(i+1, len(got))]) + "in full\n" + describe(want[i:min(i+1, len(want))])
}

func libraries(t testing.TB) []string {
	t.Helper()
	var folders []string
	for _, command := range [][]string{
		{"go", "list", "-f", "{{.Root}}/src", "fmt"},
		{"python3", "-c", "import sysconfig; print(sysconfig.get_path('stdlib'))"},
	} {
		if out, err := exec.CommandContext(t.Context(), command[0], command[1:]...).Output(); err == nil {
			folders = append(folders, strings.TrimSpace(string(out)))
		}
	}
	return folders
}

func skimmable(t testing.TB, folders []string) []string {
	t.Helper()
	var paths []string
	for _, folder := range folders {
		err := filepath.WalkDir(folder+"/", func(path string, entry fs.DirEntry, err error) error {
			if lang := languageOf(path); err == nil && entry.Type().IsRegular() && lang != nil && lang.skim != nil {
				paths = append(paths, path)
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	return paths
}
