package workspace

import (
	"slices"
	"time"
)

// stamps chooses modification times. Python's bytecode cache, among others,
// knows a source by its size and whole-second time, so two contents of one
// path must never share both.
type stamps map[string][]stamp

type stamp struct{ size, second int64 }

// anySize stands for contents that darn has not seen.
const anySize = -1

// saw records a content that stood at name.
func (s stamps) saw(name string, size int64, modified time.Time) {
	if len(s[name]) == 0 {
		// Other contents may have passed here earlier in that second and, if
		// the last run set the time ahead, in any second up to it.
		for second := min(time.Now().Unix(), modified.Unix()); second <= modified.Unix() && len(s[name]) < 600; second++ {
			s[name] = append(s[name], stamp{anySize, second})
		}
	}
	s[name] = append(s[name], stamp{size, modified.Unix()})
}

// next returns now, or the first later second that no content of this size has had.
func (s stamps) next(name string, size int64, now time.Time) time.Time {
	for slices.Contains(s[name], stamp{size, now.Unix()}) || slices.Contains(s[name], stamp{anySize, now.Unix()}) {
		now = time.Unix(now.Unix()+1, 0)
	}
	s[name] = append(s[name], stamp{size, now.Unix()})
	return now
}
