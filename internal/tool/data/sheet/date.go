package sheet

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
)

func isDate(c cell) bool {
	_, dayFirst := parseDate(c.text, false)
	_, monthFirst := parseDate(c.text, true)
	return dayFirst || monthFirst
}

// parseDate returns a date, with its time if it has one, in the ISO form that SQL sorts and reads.
func parseDate(text string, monthFirst bool) (string, bool) {
	if len(text) < len("1/2/24") || len(text) > len("30 September 2024, 12:00:00.000000000 +00:00") {
		return "", false
	}
	if len(text) == len(time.DateOnly) && text[4] == '-' {
		if _, err := time.Parse(time.DateOnly, text); err == nil {
			return text, true
		}
	}
	day, clock := text, ""
	if before, _, hasClock := strings.Cut(text, ":"); hasClock {
		gap := strings.LastIndexAny(before, " T")
		if gap < 0 {
			return "", false
		}
		day, clock = text[:gap], text[gap+1:]
	}
	date, ok := parseDay(day, monthFirst)
	if !ok || clock == "" {
		return date, ok
	}
	clock = strings.ToUpper(strings.Join(strings.Fields(clock), ""))
	for _, layout := range []string{"15:04:05", "15:04", "3:04:05PM", "3:04PM", "15:04:05Z07:00", "15:04:05Z0700", "15:04:05Z07", "15:04Z07:00"} {
		if at, err := time.Parse(layout, clock); err == nil && strings.Contains(layout, "Z") {
			return date + at.Format(" 15:04:05.999999999Z07:00"), true
		} else if err == nil {
			return date + at.Format(" 15:04:05.999999999"), true
		}
	}
	return "", false
}

func parseDay(text string, monthFirst bool) (string, bool) {
	parts := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune("-/., ", r) })
	if len(parts) != 3 {
		return "", false
	}
	day, month, year := parts[0], parts[1], parts[2]
	dotted := strings.Count(text, ".") == 2
	switch {
	case len(day) == 4 && isDigit(day[0]) && isDigit(day[3]):
		year, day = day, year
	case monthNamed(day) > 0:
		day, month = month, day
	case monthNamed(month) > 0:
	case !dotted && strings.Count(text, "/") != 2 && strings.Count(text, "-") != 2:
		return "", false
	case len(year) == 2 && !strings.Contains(text, "/") && len(text) != len("01.02.24"): // a version, or a code
		return "", false
	case monthFirst && !dotted: // nobody who writes dots puts the month first
		day, month = month, day
	}
	y, m, d := digitsOf(year), max(monthNamed(month), digitsOf(month)), digitsOf(day)
	if y < 0 || len(year) != 2 && len(year) != 4 || len(month) > 2 && isDigit(month[0]) || len(day) > 2 {
		return "", false
	}
	const firstOld = 30 // as Excel reads a year of two digits
	if len(year) == 2 && y < firstOld {
		y += 2000
	} else if len(year) == 2 {
		y += 1900
	}
	date := time.Date(y, time.Month(m), d, 0, 0, 0, 0, time.UTC)
	return date.Format(time.DateOnly), date.Day() == d && int(date.Month()) == m
}

// dateName matches the names that columns of dates have, such as due, OrderDate and paid_on.
var dateName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i:date|datum|fecha|timestamp|birth|expir|deadline)|(?i:(^|[ _.-])(day|time|due|born|dob|start|end|created|modified|at|on))$|[a-z](At|On|Day|Time)$`)
})

// noteSerials points out numbers that may be dates which have lost their format.
// Nothing in the file proves it, so they stay numbers.
func (t *Table) noteSerials(i int) {
	const earliest, latest = 7000, 73100 // about 1920 and 2100
	if !dateName().MatchString(t.Columns[i].Name) {
		return
	}
	example := 0
	for _, r := range t.rows {
		if n, ok := parseNumber(r.at(i), t.Columns[i].reading == second); ok {
			if n.unit != "" || n.value < earliest || n.value > latest {
				return
			}
			example = cmp.Or(example, int(n.value))
		}
	}
	zero := dayZero(t.from1904)
	t.note("%q holds numbers that may be a spreadsheet's dates: %d would be %s. For those, use date('%s', %[1]q || ' days').",
		t.Columns[i].Name, example, zero.AddDate(0, 0, example).Format(time.DateOnly), zero.Format(time.DateOnly))
}

// digitsOf returns -1 for what is not a number.
func digitsOf(text string) int {
	if skipDigits(text) != "" {
		return -1
	}
	n, _ := strconv.Atoi(text) // too many digits make no date either
	return n
}

// monthNamed knows the English names, whole or cut to three letters or more.
func monthNamed(word string) int {
	for month := time.January; month <= time.December && len(word) >= 3; month++ {
		if name := month.String(); len(word) <= len(name) && strings.EqualFold(word, name[:len(word)]) {
			return int(month)
		}
	}
	return 0
}
