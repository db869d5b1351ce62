package sheet

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

// Type is what all of a column's values are.
type Type string

// The types. A Date is ISO 8601 text.
const (
	Text    Type = "text"
	Integer Type = "integer"
	Real    Type = "real"
	Date    Type = "date"
	Boolean Type = "boolean"
)

// Column is a column of a Table.
type Column struct {
	Name string
	Type Type

	reading reading
	// doubt is the first row whose value depends on the reading, or -1.
	doubt int
}

// reading is a set of the two ways to read a number (decimal point, decimal
// comma) or a date (day first, month first).
type reading uint8

const (
	first reading = 1 << iota
	second
	either = first | second
)

// findTypes types the columns. Where a column could be read both ways, the
// options decide, and else the other columns. With pointIsUsual, 1.234 alone
// is no cause for doubt.
func (t *Table) findTypes(ctx context.Context, options Options, pointIsUsual bool) error {
	var numbers, dates reading // what the columns without doubt do
	for i := range t.Columns {
		if err := ctx.Err(); err != nil {
			return err
		}
		t.findType(i)
		if c := t.Columns[i]; c.reading != either && c.Type == Date {
			dates |= c.reading
		} else if c.reading != either {
			numbers |= c.reading
		}
	}
	given := map[string]reading{"point": first, "comma": second, "dmy": first, "mdy": second}
	for i := range t.Columns {
		c := &t.Columns[i]
		if c.reading != either || c.doubt < 0 {
			continue
		}
		r := t.rows[c.doubt]
		option, others, advice := given[options.Decimal], numbers, `has a decimal mark or a thousands mark; load it again with decimal "point" (1,234.5) or "comma" (1.234,5)`
		if c.Type == Date {
			option, others, advice = given[options.Dates], dates, `has the day or the month first; load it again with dates "dmy" or "mdy"`
		}
		switch {
		case option != 0:
			c.reading = option
		case others == first || others == second:
			c.reading = others
		case c.Type != Date && pointIsUsual && !strings.Contains(r.at(i).text, ","):
			c.reading = first
		default:
			return fmt.Errorf("nothing shows whether %q (row %d, column %q) %s. Ask the user if you cannot tell", r.at(i).text, r.number, c.Name, advice)
		}
	}
	for i, c := range t.Columns {
		if c.Type == Real && t.isWhole(i) {
			t.Columns[i].Type = Integer
		}
		if c.Type == Real {
			t.noteSerials(i)
		}
	}
	return nil
}

func (t *Table) findType(i int) {
	c := &t.Columns[i]
	c.Type, c.doubt = Text, -1
	if !slices.ContainsFunc(t.rows, func(r row) bool { return !isMissing(r.at(i).text) }) {
		return
	}
	unit, mixed := "", false
	number := func(c cell, comma bool) (float64, bool) {
		n, ok := parseNumber(c, comma)
		if ok && n.unit != "" {
			mixed, unit = mixed || unit != "" && unit != n.unit, n.unit
		}
		return n.value, ok && !mixed
	}
	date := func(c cell, monthFirst bool) (string, bool) { return parseDate(c.text, monthFirst) }
	truth := func(c cell, _ bool) (bool, bool) {
		return true, strings.EqualFold(c.text, "true") || strings.EqualFold(c.text, "false")
	}
	numbers, dates := try(t.rows, i, number), try(t.rows, i, date)
	switch {
	case numbers.fits != 0:
		c.Type, c.reading, c.doubt = Real, numbers.fits, numbers.doubt
		if unit == "%" {
			t.note("%q holds percentages as fractions: 5%% is 0.05.", c.Name)
		}
	case dates.fits != 0:
		c.Type, c.reading, c.doubt = Date, dates.fits, dates.doubt
	case try(t.rows, i, truth).fits != 0:
		c.Type = Boolean
	case t.mostly(i, isNumber):
		t.noteText(i, numbers.misfit, "numbers")
	case t.mostly(i, isDate):
		t.noteText(i, dates.misfit, "dates")
	}
}

// trial is how a column took to a parser: the readings that fit every row, the
// first row on which they differ, and the row that left none.
type trial struct {
	fits          reading
	doubt, misfit int
}

func try[V comparable](rows []row, column int, parse func(c cell, second bool) (V, bool)) trial {
	result := trial{fits: either, doubt: -1}
	for n, r := range rows {
		c := r.at(column)
		var values [2]V
		var fits reading
		for i, way := range []reading{first, second} {
			var ok bool
			if result.fits&way == 0 {
				continue
			}
			if values[i], ok = parse(c, way == second); ok {
				fits |= way
			}
		}
		switch {
		case fits == 0 && isMissing(c.text):
			continue
		case fits == 0:
			return trial{misfit: n}
		case fits == either && values[0] != values[1] && result.doubt < 0:
			result.doubt = n
		}
		result.fits = fits
	}
	return result
}

func (t *Table) isWhole(i int) bool {
	return !slices.ContainsFunc(t.rows, func(r row) bool {
		n, ok := parseNumber(r.at(i), t.Columns[i].reading == second)
		return ok && !n.isWhole
	})
}

func (t *Table) mostly(i int, is func(cell) bool) bool {
	const sampled = 200
	balance := 0
	for _, r := range t.rows[:min(sampled, len(t.rows))] {
		if c := r.at(i); is(c) {
			balance++
		} else if !isMissing(c.text) {
			balance--
		}
	}
	return balance > 0
}

// noteText warns of a column on which sums and sorting would quietly go wrong.
func (t *Table) noteText(i, misfit int, kind string) {
	r := t.rows[misfit]
	if kind == "numbers" && skipDigits(r.at(i).text) == "" {
		return // a column of codes, such as 01067
	}
	t.note("%q is text, not %s, since row %d holds %q, unlike the others.", t.Columns[i].Name, kind, r.number, r.at(i).text)
}

// isMissing knows what stands for no value among numbers, dates and truths.
// Among text it stays text: NA is also Namibia.
func isMissing(text string) bool {
	if len(text) > len("#DIV/0!") {
		return false
	}
	switch strings.ToLower(text) {
	case "", "-", "--", "–", "—", "?", ".", "na", "n/a", "n.a.", "nan", "nat", "null", "none", `\n`,
		"#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!":
		return true
	}
	return false
}
