package retrieval

import (
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"

	"darn/index/terms"
)

// maxText is how many bytes of a query are read, half from each end: a report
// starts with its point, and a log ends with it.
const maxText = 128 << 10

// zone is the kind of text that a word stands in.
type zone int

const (
	inTitle zone = iota
	inProse
	inQuotes // `code` within prose
	inCode
	zoneCount
)

// request is a query's text, taken apart.
type request struct {
	terms      []*term    // in order of appearance; matchTerms keeps the best
	names      []*mention // likewise
	references []reference
	// brevity runs from 1 for a few words to 0 for a report.
	brevity float64
	// onlyName is set when the query is one name, perhaps with its owner's before it.
	onlyName string
	// isTrace is set when the query is a program's output, rather than a report that quotes some.
	isTrace bool
	// A short query may ask for the kinds of file that otherwise rank low.
	wantsTests, wantsProse bool

	termOf map[string]*term
	nameOf map[string]*mention
	words  int
}

// term is a search term of the query.
type term struct {
	text     string
	count    [zoneCount]float64 // fading with the distance from the start
	weight   float64
	position int // among the terms that are looked up

	docs            int     // that hold it
	idf, docIDF     float64 // among files, and among documents
	nameIDF         float64
	pathIDF         float64
	inBody, inNames []posting
	inCandidates    float64 // the sum of their gains
}

// in is how present the term is in a zone, up to 1.
func (t *term) in(z zone) float64 { return min(t.count[z], 1) }

// mention is a word of the query that may be the name of a definition.
type mention struct {
	name       string
	qualifiers []string // what stood before it, as Index does in Index.Close
	count      [zoneCount]float64
	codeLike   bool // written as no ordinary word is
}

func readRequest(text string) *request {
	if len(text) > maxText {
		text = text[:maxText/2] + "\n" + text[len(text)-maxText/2:]
	}
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(ansi.Strip(text))
	r := &request{termOf: map[string]*term{}, nameOf: map[string]*mention{}}
	text = withoutComments(text)
	r.references = findReferences(text)
	offset, fenced, setUp := 0, false, false
	for line := range strings.Lines(text) {
		trimmed := strings.TrimSpace(line)
		fade := 0.4 + 0.6/(1+float64(offset)/1500)
		if !fenced && len(r.terms) > 0 && isHeading(trimmed) {
			setUp = isAboutSetUp(trimmed)
		}
		if setUp || isVersionLine(trimmed) && len(r.terms) > 0 {
			fade = 0.1
		} else {
			offset += len(line)
		}
		switch {
		case strings.HasPrefix(trimmed, "```") && strings.Count(trimmed, "```") == 1, strings.HasPrefix(trimmed, "~~~"):
			fenced = !fenced
		case fenced:
			r.add(trimmed, inCode, fade)
		case len(r.terms) > 0 && isFormLine(trimmed):
		case len(r.terms) == 0:
			r.addTitle(trimmed)
		case looksLikeCode(line):
			r.add(trimmed, inCode, fade)
		default:
			r.addProse(trimmed, inProse, fade)
		}
	}
	r.judgeShape(strings.TrimSpace(text))
	return r
}

func (r *request) judgeShape(text string) {
	const few, many = 12, 40 // words
	r.brevity = min(max(math.Log(many/float64(r.words+1))/math.Log(many/float64(few)), 0), 1)
	if parts := terms.Words(text); len(parts) > 0 && !strings.ContainsAny(text, " \t\n/") {
		r.onlyName = parts[len(parts)-1]
	}
	places := 0
	for _, ref := range r.references {
		places += min(ref.line, 1)
	}
	r.isTrace = 4*places > strings.Count(text, "\n") && 25*places >= r.words
	says := func(words string) bool {
		return r.brevity == 1 && slices.ContainsFunc(termsOf(words), func(t string) bool { return r.termOf[t] != nil })
	}
	r.wantsTests = says("test") && !says("fail fix pass broken")
	r.wantsProse = says("readme changelog docs documentation example tutorial licence license dockerfile makefile")
}

// addTitle reads the first line, or of a long one its start.
func (r *request) addTitle(line string) {
	const length = 200
	if rest, ok := strings.CutPrefix(strings.TrimLeft(line, "#* "), "Title"); ok && rest != line[len("Title"):] &&
		(rest == "" || strings.ContainsAny(rest[:min(2, len(rest))], ":*")) {
		line = rest // a form's label
	}
	if len(line) > length {
		cut := strings.LastIndexByte(line[:length], ' ') + 1
		defer r.addProse(line[cut:], inProse, 1)
		line = line[:cut]
	}
	r.addProse(line, inTitle, 1)
}

func (r *request) addProse(line string, z zone, fade float64) {
	for i, part := range strings.Split(line, "`") {
		if i%2 == 1 {
			r.add(part, inQuotes, fade)
		}
		if i%2 == 0 || z == inTitle {
			r.add(part, z, fade)
		}
	}
}

// add counts the words of text. Of an address or a long path only the end says
// anything about the code.
func (r *request) add(text string, z zone, fade float64) {
	for field := range strings.FieldsSeq(text) {
		if at := strings.Index(field, "://"); at >= 0 || strings.Count(field, "/")+strings.Count(field, `\`) > 3 {
			field = field[strings.LastIndexAny(strings.TrimRight(field, `/\`), `/\`)+1:]
		}
		qualifier := ""
		for field != "" {
			start := strings.IndexFunc(field, terms.IsWordRune)
			if start < 0 {
				break
			}
			if gap := field[:start]; gap != "." && gap != "::" && gap != "#" && gap != "->" {
				qualifier = ""
			}
			field = field[start:]
			word := field[:len(field)-len(strings.TrimLeftFunc(field, terms.IsWordRune))]
			field = field[len(word):]
			r.addTerms(word, z, fade)
			r.addName(word, qualifier, z, fade, strings.HasPrefix(field, "("))
			qualifier = word
		}
	}
}

func (r *request) addTerms(word string, z zone, fade float64) {
	found := termsOf(word)
	for _, text := range found {
		t := r.termOf[text]
		if t == nil {
			t = &term{text: text}
			r.termOf[text], r.terms = t, append(r.terms, t)
		}
		t.count[z] += fade
	}
	r.words += min(len(found), 1)
}

func (r *request) addName(word, qualifier string, z zone, fade float64, called bool) {
	m := r.nameOf[word]
	if m == nil {
		m = &mention{name: word}
		r.nameOf[word], r.names = m, append(r.names, m)
	}
	m.count[z] += fade
	m.codeLike = m.codeLike || called || qualifier != "" || z == inQuotes ||
		strings.ContainsRune(word, '_') || strings.ContainsFunc(word[1:], unicode.IsUpper)
	if qualifier != "" && !slices.Contains(m.qualifiers, qualifier) {
		m.qualifiers = append(m.qualifiers, qualifier)
	}
}

// emphasis turns counts into a weight that grows ever more slowly.
func emphasis(count [zoneCount]float64) float64 {
	sum := 5*count[inTitle] + count[inProse] + 2*count[inQuotes] + 0.5*count[inCode]
	return 5 * sum / (sum + 4)
}

func termsOf(text string) (found []string) {
	terms.Each([]byte(text), func(term []byte) { found = append(found, string(term)) })
	return found
}
