package lookup

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"darn/index"
	"darn/workspace"
)

func write(t *testing.T, file, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(file, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}

// Whatever has just happened to the files, a kept index answers as a new one does.
func TestLiveIsNeverStale(t *testing.T) {
	root, outside, random := t.TempDir(), t.TempDir(), rand.New(rand.NewPCG(9, 1))
	write(t, filepath.Join(root, ".git/HEAD"), "ref: refs/heads/main\n")
	live := NewLive(root)
	defer live.Close()
	name := func() string { return string(rune('a' + random.IntN(3))) }
	folder := func() string { return filepath.Join(root, name(), name()) }
	for step := range 80 {
		file, code := filepath.Join(folder(), name()+".py"), fmt.Sprintf("def step%03d(): pass\n", step)
		switch random.IntN(10) { // a rename or removal of what is not there changes nothing, which is a case too
		case 0:
			_ = os.Rename(folder(), folder())
		case 1:
			_ = os.RemoveAll(folder())
		case 2:
			_ = os.MkdirAll(folder(), 0o755)
		case 3:
			write(t, filepath.Join(root, ".gitignore"), name()+".py\n")
		case 4:
			write(t, filepath.Join(root, ".git/info/exclude"), "/"+name()+"/\n")
		case 5:
			write(t, filepath.Join(outside, "moved/a.py"), code)
			_ = os.Rename(filepath.Join(outside, "moved"), folder())
		default:
			write(t, file, code)
		}
		got, err := live.Symbols(t.Context(), SymbolsRequest{})
		if want := freshSymbols(t, root); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("step %d: got %v, %v; want %v", step, got, err, want)
		}
	}
}

func freshSymbols(t *testing.T, root string) Answer {
	ws, err := workspace.Open(root)
	if err != nil {
		t.Fatal(err)
	}
	x, err := index.Open(t.Context(), ws, index.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer x.Close()
	answer, err := Symbols(t.Context(), x, index.Filter{}, "")
	if err != nil {
		t.Fatal(err)
	}
	return answer
}

func TestLiveMasksANewSecret(t *testing.T) {
	const value = "plum-orchard-4821-kettle"
	root := t.TempDir()
	write(t, filepath.Join(root, "db.py"), "def connect(): return dial('"+value+"')\n")
	live := NewLive(root)
	defer live.Close()
	shows := func() bool {
		answer, err := live.Search(t.Context(), SearchRequest{Query: "dial", Regex: true})
		if err != nil || len(answer.Results) != 1 {
			t.Fatal(answer, err)
		}
		return strings.Contains(answer.Results[0].Snippet, value)
	}
	if !shows() {
		t.Fatal("the value is masked before it is a secret")
	}
	if write(t, filepath.Join(root, ".env"), "DB_PASSWORD="+value+"\n"); shows() {
		t.Error("the value shows after it became a secret")
	}
}
