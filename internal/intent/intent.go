// Package intent reads what a task's words ask for. It only loosens or
// tightens guards; the model still reads the whole task.
package intent

import (
	"path"
	"slices"
	"strings"
	"unicode"
)

// Task is the wording of a task.
type Task struct {
	text  string
	words []string // lower case, in order
	names map[string]bool
	files map[string]bool // whatever could be a file's name
}

// Read splits text into words and names.
func Read(text string) Task {
	task := Task{text: text, names: map[string]bool{}, files: map[string]bool{}}
	for _, name := range Identifiers(text) {
		task.names[name] = true
		task.words = append(task.words, strings.ToLower(name))
	}
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("`'\"(),:;\\/", r) }) {
		task.files[strings.TrimRight(word, ".?!")] = true
	}
	return task
}

// Identifiers lists the words of code or prose, in order.
func Identifiers(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// Names reports whether the task holds this identifier, in this spelling.
func (t Task) Names(identifier string) bool { return t.names[identifier] }

// NamesCode is Names, except for a word that only opens the task, as "Add"
// does in "Add a flag".
func (t Task) NamesCode(identifier string) bool {
	names := Identifiers(t.text)
	return len(names) > 1 && slices.Contains(names[1:], identifier) && !among(identifier, "a an the to in of it is")
}

// NamesTests reports whether the task holds the name of a test function.
func (t Task) NamesTests() bool {
	names := Identifiers(strings.NewReplacer(".py", "_py ", ".go", "_go ").Replace(t.text))
	return slices.ContainsFunc(names, func(name string) bool {
		isFile := strings.HasSuffix(name, "_py") || strings.HasSuffix(name, "_go")
		return !isFile && len(name) > 5 && (strings.HasPrefix(name, "test_") || strings.HasPrefix(name, "Test") && unicode.IsUpper(rune(name[4])))
	})
}

// Quotes reports whether the task holds this text.
func (t Task) Quotes(text string) bool { return strings.Contains(t.text, text) }

// NamesFile reports whether the task holds the file's name.
func (t Task) NamesFile(file string) bool {
	name := path.Base(file)
	stem := strings.TrimSuffix(name, path.Ext(name))
	return t.files[name] || len(stem) > 3 && stem == strings.ToUpper(stem) && t.files[stem] // README
}

// CodeNames lists the words that are written like names from the code.
func (t Task) CodeNames() []string {
	const short, most = 8, 40
	var names []string
	for i, name := range Identifiers(t.text) {
		marked := strings.Contains(name, "_") || name[1:] != strings.ToLower(name[1:]) || t.Quotes("`"+name) || t.Quotes(name+"(")
		if (marked || i > 0 && (name != t.words[i] || len(t.words) <= short)) && !slices.Contains(names, name) {
			if names = append(names, name); len(names) == most {
				break
			}
		}
	}
	return names
}

// Says reports whether any of the space-separated words occurs, in any case.
// A word that ends in * matches whatever starts with it.
func (t Task) Says(words string) bool {
	return slices.ContainsFunc(t.words, func(word string) bool { return among(word, words) })
}

const (
	removeWords  = "remov* delet* drop* strip* eliminat* inline* rid"
	reshapeWords = "renam* replac* mov* refactor* rewrit* simplif* split* merg* extract* convert*"
	buildWords   = "add* creat* new implement* write generat* run execut* install*"
	faultWords   = "fix* fail* broken break* bug* repair* wrong* crash* incorrect* red"
	changeWords  = removeWords + " " + reshapeWords + " " + buildWords + " fix repair make chang* updat* set edit* correct use"
)

// Removes reports whether the task asks for something to go away.
func (t Task) Removes() bool { return t.Says(removeWords) }

// Reshapes reports whether the task may take names or lines out of a file.
func (t Task) Reshapes() bool { return t.Removes() || t.Says(reshapeWords) }

// Builds reports whether the task asks for something new to be made or run.
func (t Task) Builds() bool { return t.order(buildWords) >= 0 }

// AsksToRun reports whether the task orders a command to be run, as in
// "create it and run it". The checks run anyway.
func (t Task) AsksToRun() bool {
	at := t.order("run execute")
	return at >= 0 && !slices.ContainsFunc(t.words[at:min(len(t.words), at+4)], func(w string) bool { return among(w, "tests checks") })
}

// order finds the first of these verbs that is used as an order, unlike the
// "add" of "fix add", or returns -1.
func (t Task) order(verbs string) int {
	for i, word := range t.words {
		if !among(word, verbs) {
			continue
		}
		capital := strings.ToUpper(word[:1]) + word[1:]
		if i == 0 || among(t.words[i-1], "and then please also you we") || t.Quotes(". "+capital+" ") || t.Quotes("\n"+capital+" ") {
			return i
		}
	}
	return -1
}

// Mends reports whether the task is about something that does not work.
func (t Task) Mends() bool {
	return t.Says(faultWords) || t.reportsError() || t.Says("make get") && t.Says("pass* green compil*")
}

// reportsError tells an error that happens from one that is wanted, as in "return
// an error" or "a custom error message".
func (t Task) reportsError() bool {
	for i, word := range t.words {
		wanted := slices.ContainsFunc(t.words[max(0, i-3):i], func(w string) bool { return among(w, "return raise throw custom wrap log") }) ||
			i+1 < len(t.words) && among(t.words[i+1], "message* handl* type* code* class*")
		if among(word, "error*") && !wanted {
			return true
		}
	}
	return false
}

// EditsChecks reports whether the task asks to change tests or the checks'
// configuration: "update the test", but not "fix the tests" or "without
// changing the tests".
func (t Task) EditsChecks() bool {
	const (
		reach    = 5 // words from a verb to its object
		verbs    = removeWords + " " + reshapeWords + " updat* chang* edit* adjust* adapt* modif* skip* disabl* correct"
		objects  = "test* spec specs assert* expect* makefile linter conftest pyproject"
		breaks   = "so until because since when that to make without"
		negation = "without not never t no nor avoid"
	)
	for i, word := range t.words {
		if !among(word, verbs) || slices.ContainsFunc(t.words[max(0, i-3):i], func(w string) bool { return among(w, negation) }) {
			continue
		}
		for _, next := range t.words[i+1 : min(len(t.words), i+1+reach)] {
			if among(next, breaks) {
				break
			}
			if among(next, objects) {
				return true
			}
		}
	}
	return false
}

// IsQuestion reports whether the task asks to be told, and not for a change.
func (t Task) IsQuestion() bool {
	const (
		asking  = "what which where who why how when is are does explain describe summarise summarize"
		listing = "list show find tell count"
		links   = "and then please also"
	)
	if len(t.words) < 2 {
		return false
	}
	first, marked := t.words[0], t.Quotes("?")
	// "When x is empty, return nil" and "Show a spinner" ask for changes.
	asks := among(first, asking) && (marked || !among(first, "when where"))
	lists := among(first, listing) && (marked || among(t.words[1], "all me every where which how"))
	if !asks && !lists || !marked && t.Says("should instead must") {
		return false
	}
	for i, word := range t.words[1:] {
		if among(word, changeWords) && among(t.words[i], links) {
			return false
		}
	}
	_, after, _ := strings.Cut(t.text, "?")
	return !Read(after).Says(changeWords)
}

func among(word, list string) bool {
	for entry := range strings.FieldsSeq(list) {
		if stem, open := strings.CutSuffix(entry, "*"); word == stem || open && strings.HasPrefix(word, stem) {
			return true
		}
	}
	return false
}
