package retrieval

import (
	"math"
	"path"
	"strings"
)

// relate works out the signals that set a candidate beside other files.
func (s *search) relate() {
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
