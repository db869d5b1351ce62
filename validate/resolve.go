package validate

import (
	"path"
	"slices"
	"strings"
)

// ResolvePath returns the existing files that a model may mean by a path: the
// file itself if there is one, or else those that the path names with folders
// doubled, dropped or invented, or in the wrong case. One candidate is safe to
// use for an edit; several are the caller's to refuse. A file that is meant to
// be new needs no resolving.
func ResolvePath(named string, files []string) (candidates []string) {
	if slices.Contains(files, named) {
		return []string{named}
	}
	named = path.Clean(strings.ReplaceAll(strings.Trim(named, " \t`'\"*"), `\`, "/"))
	wanted := strings.Split(named, "/")
	best := 0
	for _, file := range files {
		if !strings.EqualFold(path.Base(file), path.Base(named)) {
			continue
		}
		score := likeness(wanted, strings.Split(file, "/"))
		if score > best {
			best, candidates = score, nil
		}
		if score == best {
			candidates = append(candidates, file)
		}
	}
	return candidates
}

// likeness ranks by the path elements shared at the end, then by being the very path, then by case.
func likeness(wanted, file []string) int {
	shared, sameCase := 0, 1
	for shared < min(len(wanted), len(file)) {
		a, b := wanted[len(wanted)-1-shared], file[len(file)-1-shared]
		if !strings.EqualFold(a, b) {
			break
		}
		if a != b {
			sameCase = 0
		}
		shared++
	}
	if shared == len(wanted) && shared == len(file) {
		return 4*shared + 2 + sameCase
	}
	return 4*shared + sameCase
}
