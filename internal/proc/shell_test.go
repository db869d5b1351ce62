//go:build unix

package proc

import (
	"errors"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// These lines are only ever read, never run.
const destructiveLines = `
sudo apt install x
/usr/bin/sudo ls
echo y | doas make install
rm -rf .
rm -fr ./
rm -r *
rm -rf ./* .[!.]*
rm --recursive --force ..
rm /srv/code/app -Rf
rm -rf -- ../app/
rm -rf /
rm -rf /*
rm -rf /etc
rm -rf ~
rm -rf ~/*
rm -rf "$HOME"
rm -rf "${PWD:?}"/*
rm -rf $(pwd)
rm -rf "$(git rev-parse --show-toplevel)"
rm -rf .git
rm -rf .darn
\rm -rf .
r''m -rf .
d=.; rm -rf $d
export D=/srv/code; rm -rf "$D/app"
cd .. && rm -rf app
cd && rm -rf *
(cd build); rm -rf *
make || { echo no; rm -rf .; }
echo $(rm -rf .)
if true; then (rm -rf .); fi
env -i A=1 rm -rf .
env -C .. rm -rf app
env -S 'rm -rf .'
nice -n 5 nohup timeout -s KILL 5 rm -rf .
time command rm -rf .
sh -c 'rm -rf .'
bash -lc "cd /srv && sh -c \"rm -rf code\""
eval "rm -rf ."
bash <<< 'rm -rf .'
echo 'sudo ls' | sh
ls | xargs rm -rf
echo . | xargs -n 1 rm -rf
xargs -I {} sudo kill {}
find . -delete
find -mindepth 1 -type f -exec rm {} +
find . -name x -exec sudo ls \;
git reset --hard HEAD~1
git -C . -c a=b clean -fdx
git checkout -- .
git restore .
git stash clear
git push -f
mkfs.ext4 /dev/sdz1
dd if=/dev/zero of=/dev/sdz
chmod -R 777 /
reboot
`

const ordinaryLines = `
rm -rf build node_modules ./dist/* *.pyc
rm -rf "$TMPDIR/x" "$UNSET" ""
rm -rf /tmp/x ../app2
rm -f *.o
cd build && rm -rf *
cd "$(mktemp -d)" && rm -rf *
d=$(mktemp -d); rm -rf "$d"
(cd build && rm -rf *)
echo "sudo rm -rf /"
grep -r sudo .
command -v sudo
pytest -k sudo
git commit -m 'git reset --hard'
git clean -n
git reset HEAD a.go
git checkout -b topic
git restore --staged .
find . -name '*.pyc' -delete
find . -name __pycache__ | xargs rm -rf
find build -delete
chmod -R u+w .
dd if=/dev/zero of=/dev/null count=1
echo 'unclosed
`

func TestRefuse(t *testing.T) {
	t.Setenv("HOME", "/home/user")
	more := []string{"ls\nrm -rf .\n'unclosed", "sh <<EOF\nsudo ls\nEOF", strings.Repeat("x", 128<<10)}
	for _, line := range append(strings.Split(strings.TrimSpace(destructiveLines), "\n"), more...) {
		if err := Refuse(line, "/srv/code/app"); !errors.Is(err, ErrRefused) {
			t.Errorf("%.80s: got %v, want a refusal", line, err)
		}
	}
	for _, line := range append(strings.Split(ordinaryLines, "\n"), "cat >notes <<EOF\nsudo ls\nEOF") {
		if err := Refuse(line, "/srv/code/app"); err != nil {
			t.Errorf("%s: %v", line, err)
		}
	}
}

func TestSimple(t *testing.T) {
	for line, want := range map[string][]string{
		"ls -l":                   {"ls", "-l"},
		" ls  'a b' \"*\" c\\ d;": {"ls", "a b", "*", "c d"},
		"git diff HEAD~1 '' # x":  {"git", "diff", "HEAD~1", ""},
	} {
		if got, ok := Simple(line); !ok || !slices.Equal(got, want) {
			t.Errorf("%q: got %q, %v", line, got, ok)
		}
	}
	for _, line := range []string{
		"", "ls && touch m", "ls $(touch m)", "ls `touch m`", "ls > m", "ls\ntouch m", "ls; touch m", "ls | tee m", "ls &", "! ls", "(ls)",
		"ls <(touch m)", `ls "$(touch m)"`, "ls $X", "PATH=. ls", "ls *", "ls {a,b}", "ls ~", `ls $'\'; touch m #'`, "ls <<EOF\nEOF", "ls '", "ls #\\\ntouch m",
	} {
		if got, ok := Simple(line); ok {
			t.Errorf("%q: taken for the simple command %q", line, got)
		}
	}
}

// Whatever Simple accepts, and whatever Quote makes, the real shell reads the same way.
func TestSimpleAndQuoteAgreeWithTheShell(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []rune("ab  ''\"\"\\\\$#=~*!-é\t\n}]")
	script, want := "", ""
	for range 5000 {
		var text []rune
		for range random.IntN(8) {
			text = append(text, pieces[random.IntN(len(pieces))])
		}
		script += Quote("printf", "<%s>", string(text)) + "\n"
		want += "<" + string(text) + ">"
		line := "printf '<%s>' x " + string(text)
		if argv, ok := Simple(line); ok {
			script += line + "\n"
			want += "<" + strings.Join(argv[2:], "><") + ">"
		}
	}
	shell := exec.Command("sh")
	shell.Dir, shell.Stdin = t.TempDir(), strings.NewReader(script)
	got, err := shell.CombinedOutput()
	if err != nil || string(got) != want {
		same := 0
		for same < min(len(got), len(want)) && got[same] == want[same] {
			same++
		}
		t.Errorf("%v: the shell gives %.40q, want %.40q", err, got[max(same-10, 0):], want[max(same-10, 0):])
	}
}

func FuzzShellReading(f *testing.F) {
	for line := range strings.Lines(destructiveLines + ordinaryLines) {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, line string) {
		if err := Refuse(line, "/srv/code/app"); err != nil && !errors.Is(err, ErrRefused) {
			t.Fatal(err)
		}
		if argv, ok := Simple(line); ok {
			if again, ok := Simple(Quote(append([]string{"x"}, argv...)...)); ok && !slices.Equal(again[1:], argv) {
				t.Fatalf("%q became %q", argv, again)
			}
		}
	})
}
