package retrieval

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"darn/index"
)

// maxTerms is how many of a query's terms are looked up. Each has a bit in a termSet.
const maxTerms = 48

// evidence is what one pass over the index tells of a file.
type evidence struct {
	excluded bool // by a filter

	text, names, path, symbols float64
	inFolder, inBase           termSet

	pathNamed, moduleNamed, inStack float64
	outright                        bool // the query names this file and no other by that name
	marks                           []mark
	mentioned                       []mentioned
	suspicion                       float64 // the best of its lines', from a failing run
}

type posting struct{ file, doc, count int32 }

func (s *search) applyFilter() error {
	if s.filter == (index.Filter{}) {
		return nil
	}
	symbols := map[string]bool{}
	if s.Kind != "" {
		found, err := s.x.Symbols(s.filter)
		if err != nil {
			return err
		}
		for _, symbol := range found {
			symbols[symbol.Path] = true
		}
	}
	for file, f := range s.files {
		s.evidence[file].excluded = !s.filter.MatchesFile(f.Path) || s.Kind != "" && !symbols[f.Path]
	}
	return nil
}

// matchTerms reads the postings of the terms that tell most, and scores every
// file's text and defined names by BM25.
func (s *search) matchTerms() error {
	s.chooseTerms()
	files, length := 0.0, 0.0
	for file, f := range s.files {
		if !s.evidence[file].excluded {
			files, length = files+1, length+float64(f.Length)
		}
	}
	s.fileCount, s.meanLength = files, max(length/files, 1)
	for _, t := range s.terms {
		var err error
		if t.inBody, err = s.postings(index.Body, t.text, t.docs); err != nil {
			return err
		}
		if t.inNames, err = s.postings(index.Name, t.text, 0); err != nil {
			return err
		}
		t.idf, t.nameIDF = idf(countFiles(t.inBody), files), idf(countFiles(t.inNames), files)
		s.mass += t.weight * t.idf
		eachFile(t.inBody, func(file, count int) { s.evidence[file].text += t.weight * s.fileGain(t, file, count) })
		eachFile(t.inNames, func(file, count int) { s.evidence[file].names += t.weight * t.nameIDF * saturate(count, 1, 1) })
	}
	return nil
}

func (s *search) chooseTerms() {
	const (
		considered = 400
		costly     = 5000 // postings, of a term that is also in a tenth of all documents
	)
	for _, t := range s.terms {
		t.weight = emphasis(t.count)
	}
	slices.SortStableFunc(s.terms, func(a, b *term) int { return cmp.Compare(b.weight, a.weight) })
	s.terms = s.terms[:min(len(s.terms), considered)]
	all := s.x.Totals().Docs
	for _, t := range s.terms {
		t.docs = s.x.Frequency(index.Body, t.text)
		t.docIDF = idf(t.docs, float64(all))
	}
	s.terms = slices.DeleteFunc(s.terms, func(t *term) bool {
		return s.brevity < 1 && (t.docs == 0 && t.count[inTitle] == 0 || t.docs > max(costly, all/10))
	})
	slices.SortStableFunc(s.terms, func(a, b *term) int { return cmp.Compare(b.weight*b.docIDF, a.weight*a.docIDF) })
	s.terms = s.terms[:min(len(s.terms), maxTerms)]
	s.spotter = newSpotter(s.terms)
}

func (s *search) postings(field index.Field, text string, expected int) ([]posting, error) {
	list := make([]posting, 0, expected)
	err := s.x.Postings(field, text, func(file, doc, count int) {
		if !s.evidence[file].excluded {
			list = append(list, posting{int32(file), int32(doc), int32(count)})
		}
	})
	return list, err
}

// eachFile sums a term's postings by file.
func eachFile(list []posting, yield func(file, count int)) {
	count := 0
	for i, p := range list {
		count += int(p.count)
		if i+1 == len(list) || list[i+1].file != p.file {
			yield(int(p.file), count)
			count = 0
		}
	}
}

func countFiles(list []posting) (files int) {
	eachFile(list, func(int, int) { files++ })
	return files
}

func (s *search) fileGain(t *term, file, count int) float64 {
	return t.idf * saturate(count, 1.5, float64(s.files[file].Length)/s.meanLength)
}

// saturate is BM25's worth of a count, in a text of so many times the mean length.
func saturate(count int, k1, length float64) float64 {
	const b = 0.75
	return float64(count) / (float64(count) + k1*(1-b+b*length))
}

func idf(holding int, all float64) float64 {
	return math.Log(1 + (all-float64(holding)+0.5)/(float64(holding)+0.5))
}

// matchPaths looks for the terms in every path. Files come in the order of
// their paths, so each folder is split about once.
func (s *search) matchPaths() error {
	holding := make([]int, len(s.terms))
	folder, inFolder := "", termSet(0)
	s.filesIn = map[string]int{}
	for file, f := range s.files {
		e := &s.evidence[file]
		if e.excluded {
			continue
		}
		if dir := folderOf(f.Path); dir != folder {
			folder, inFolder = dir, s.termsIn(dir)
		}
		s.filesIn[folder]++
		e.inFolder, e.inBase = inFolder, s.termsIn(stemOf(f.Path))
		for t := range (e.inFolder | e.inBase).all {
			holding[t]++
		}
	}
	for i, t := range s.terms {
		t.pathIDF = idf(holding[i], s.fileCount)
	}
	for file := range s.evidence {
		e := &s.evidence[file]
		for t := range (e.inFolder | e.inBase).all {
			e.path += s.terms[t].weight * s.terms[t].pathIDF
		}
	}
	return nil
}

func (s *search) numberOf(path string) (int, bool) { return fileNumber(s.files, path) }

func fileNumber(files []index.File, path string) (int, bool) {
	return slices.BinarySearchFunc(files, path, func(f index.File, path string) int { return strings.Compare(f.Path, path) })
}
