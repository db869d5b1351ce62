package retrieval

import (
	"math"
	"path"
	"strings"

	"darn/index"
)

// relate works out the signals that set a candidate beside other files.
func (s *search) relate() error {
	branches, all := map[string]float64{}, 0.0
	for file, f := range s.files {
		if f.Branches > 0 && !s.evidence[file].excluded {
			branches[path.Ext(f.Path)] += float64(f.Branches)
			all += float64(f.Branches)
		}
	}
	topTitle := 0.0
	for _, c := range s.candidates {
		c.languageShare = ratio(branches[path.Ext(c.Path)], all)
		c.ownTest = one(!c.test) * s.testMatch[subjectOf(c.Path)]
		for _, other := range s.candidates {
			if other != c && folderOf(other.Path) == folderOf(c.Path) {
				c.neighbour = max(c.neighbour, other.rough)
			}
		}
		for t := range c.inBase.all {
			c.titleInName += s.terms[t].in(inTitle) * s.terms[t].pathIDF
		}
		topTitle = max(topTitle, c.titleInName)
		for i, t := range s.terms {
			t.inCandidates += one(c.role == role{}) * c.gains[i]
		}
	}
	for _, c := range s.candidates {
		c.titleInName = math.Sqrt(ratio(c.titleInName, topTitle))
	}
	if s.brevity == 1 {
		return nil // a few words are about one place, and must be answered soonest
	}
	return s.findUses()
}

// findUses credits a file whose name the likeliest files have in them, as an
// import would be. A fix often lies one layer below what a report describes.
func (s *search) findUses() error {
	const sharpness, common = 9, 1500
	likelihood, total := make([]float64, len(s.files)), 0.0
	for _, c := range s.candidates {
		likelihood[c.number] = math.Exp(sharpness * c.rough)
		total += likelihood[c.number]
	}
	for _, c := range s.candidates {
		name := wholeTerm(asIdentifier(stemOf(c.Path)))
		if c.role != (role{}) || s.x.Frequency(index.Body, name) > common {
			continue
		}
		list, err := s.postings(index.Body, name, 0)
		if err != nil {
			return err
		}
		rarity := idf(countFiles(list), s.fileCount)
		eachFile(list, func(file, count int) {
			c.used += one(file != c.number) * likelihood[file] / total * rarity * saturate(count, 1, 1)
		})
	}
	return nil
}

// subjectOf is the same for a file and its test, however they are named.
func subjectOf(file string) string {
	subject := strings.ToLower(strings.ReplaceAll(asIdentifier(stemOf(file)), "_", ""))
	for _, affix := range []string{"unittest", "tests", "test", "spec"} {
		subject = strings.TrimSuffix(strings.TrimPrefix(subject, affix), affix)
	}
	return subject
}

// asIdentifier makes one word of a file's name.
func asIdentifier(name string) string {
	return strings.ReplaceAll(strings.ReplaceAll(name, "-", "_"), ".", "_")
}
