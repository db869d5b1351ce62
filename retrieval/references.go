package retrieval

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"darn/index/terms"
)

// reference is something in a query that may name a file: a path, with the
// line that follows it, or a module such as pkg.util.text.
type reference struct {
	path string // with forward slashes
	line int
}

// findReferences reads paths as any compiler, stack trace or link writes them.
func findReferences(text string) (found []reference) {
	const most = 2000
	text = strings.NewReplacer(`\\`, "/", `\`, "/", "::", ".").Replace(text)
	for text != "" && len(found) < most {
		text = strings.TrimLeftFunc(text, func(r rune) bool { return !isPathRune(r) })
		rest := strings.TrimLeftFunc(text, isPathRune)
		word := strings.TrimRight(text[:len(text)-len(rest)], "./-")
		if strings.ContainsAny(word, "./") || strings.HasSuffix(word, "file") { // Makefile
			found = append(found, reference{word, lineAfter(rest)})
		}
		text = rest
	}
	return found
}

func isPathRune(r rune) bool { return terms.IsWordRune(r) || strings.ContainsRune("./-+", r) }

// lineAfter returns the line number with which text starts, or zero.
func lineAfter(text string) int {
	for _, lead := range []string{":", `", line `, ", line ", ":line ", " on line ", " line ", "#L", "(", ":[", ": line "} {
		if rest, ok := strings.CutPrefix(text, lead); ok {
			digits := rest[:len(rest)-len(strings.TrimLeft(rest, "0123456789"))]
			if line, err := strconv.Atoi(digits); err == nil {
				return line
			}
		}
	}
	return 0
}

// mark is a line that the query points at.
type mark struct {
	line     int
	strength float64 // 1 for the innermost frame of a stack
}

// locate finds the files that the references name. Another machine's folders
// mean nothing here, so a path counts by how much of its end matches.
func (s *search) locate() error {
	if len(s.references) == 0 {
		return nil
	}
	called := s.filesCalled()
	var stack []frame
	for _, ref := range s.references {
		parts := strings.Split(ref.path, "/")
		files, sure := s.longestMatch(parts, called[parts[len(parts)-1]], splitPath)
		for _, file := range files {
			e := &s.evidence[file]
			strength := sure / float64(len(files))
			if ref.line > 0 {
				stack = append(stack, frame{file, mark{ref.line, strength}})
			} else {
				e.pathNamed = max(e.pathNamed, strength)
				e.outright = e.outright || strength == 1
			}
		}
		if sure < 1 {
			s.locateModule(splitModule(ref.path), called)
		}
	}
	// Python prints the innermost frame last. Everything else prints it, or the first error, first.
	if len(stack) > 0 && path.Ext(s.files[stack[len(stack)-1].file].Path) == ".py" {
		slices.Reverse(stack)
	}
	s.markStack(stack)
	return nil
}

// frame is a mark in a file.
type frame struct {
	file int
	mark
}

// markStack takes frames with the innermost first.
func (s *search) markStack(stack []frame) {
	depth := 1.0
	for _, f := range stack {
		e := &s.evidence[f.file]
		e.inStack = max(e.inStack, f.strength)
		e.marks = append(e.marks, mark{f.line, f.strength / depth})
		e.outright = e.outright || len(stack) == 1 && f.strength == 1
		depth += f.strength
	}
}

// locateModule takes the longest start of a dotted name that is a module.
func (s *search) locateModule(parts []string, called map[string][]int) {
	for n := len(parts); n >= 2; n-- {
		files, sure := s.longestMatch(parts[:n], called[parts[n-1]], moduleOf)
		for _, file := range files {
			s.evidence[file].moduleNamed = max(s.evidence[file].moduleNamed, sure/float64(len(files)))
		}
		if sure == 1 {
			return
		}
	}
}

// filesCalled lists, for each part of a reference, the files of that name or stem.
func (s *search) filesCalled() map[string][]int {
	called := map[string][]int{}
	for _, ref := range s.references {
		for _, name := range append(splitModule(ref.path), path.Base(ref.path)) {
			called[name] = nil
		}
	}
	for file, f := range s.files {
		base, stem := baseOf(f.Path), stemOf(f.Path)
		if list, ok := called[base]; ok {
			called[base] = append(list, file)
		}
		if list, ok := called[stem]; ok && stem != base {
			called[stem] = append(list, file)
		}
	}
	return called
}

// longestMatch picks the files whose paths end most like parts. It is unsure
// when only the last part matches and the folders before it differ.
func (s *search) longestMatch(parts []string, files []int, split func(string) []string) (best []int, sure float64) {
	parts = slices.DeleteFunc(slices.Clone(parts), func(part string) bool { return part == "." || part == ".." })
	longest := 1 // twice the matching parts, and one more if they are the file's whole path
	for _, file := range files {
		own := split(s.files[file].Path)
		n := 0
		for n < min(len(parts), len(own)) && parts[len(parts)-1-n] == own[len(own)-1-n] {
			n++
		}
		length := 2 * n
		if n == len(own) {
			length++
		}
		if length > longest {
			best, longest = best[:0], length
		}
		if length == longest {
			best = append(best, file)
		}
	}
	switch {
	case len(best) == 0:
		return nil, 0
	case longest == 2 && len(parts) > 1:
		return best, 0.2
	}
	return best, 1
}

func splitPath(file string) []string { return strings.Split(file, "/") }

func splitModule(name string) []string {
	return strings.FieldsFunc(name, func(r rune) bool { return r == '/' || r == '.' })
}

// moduleOf names a file as an import would.
func moduleOf(file string) []string {
	parts := splitPath(strings.TrimSuffix(file, path.Ext(file)))
	if len(parts) > 1 && standsForFolder(parts[len(parts)-1]) {
		return parts[:len(parts)-1]
	}
	return parts
}

// stemOf is the last part of moduleOf, without the cost of the others.
func stemOf(file string) string {
	base := baseOf(file)
	stem := strings.TrimSuffix(base, path.Ext(base))
	if standsForFolder(stem) && base != file {
		return baseOf(file[:len(file)-len(base)-1])
	}
	return stem
}

func baseOf(file string) string { return file[strings.LastIndexByte(file, '/')+1:] }

func folderOf(file string) string { return file[:strings.LastIndexByte(file, '/')+1] }

func standsForFolder(stem string) bool { return stem == "__init__" || stem == "index" || stem == "mod" }
