package sheet

import (
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"
)

type number struct {
	value   float64
	whole   int64 // exact, if isWhole
	isWhole bool
	unit    string // a currency's sign, or %
}

func isNumber(c cell) bool {
	_, withPoint := parseNumber(c, false)
	_, withComma := parseNumber(c, true)
	return withPoint || withComma
}

// parseNumber reads a number as a spreadsheet shows it. Codes are not numbers:
// those with a leading zero, telephone numbers, and digits beyond 64 bits.
func parseNumber(c cell, comma bool) (n number, ok bool) {
	if strings.Contains(c.text, "\xef\xbc") { // how full-width digits begin
		c.text = width.Fold.String(c.text)
	}
	body, negative, unit := undress(c.text)
	plain, ok := plainDigits(body, comma && !c.exact)
	const shortestPhone = 9
	if !ok || c.text[0] == '+' && len(plain) >= shortestPhone && !strings.Contains(plain, ".") {
		return n, false
	}
	if negative {
		plain = "-" + plain
	}
	var err error
	if n.unit = unit; unit == "%" {
		plain += "e-2"
	}
	if !strings.ContainsAny(plain, ".eE") {
		n.whole, err = strconv.ParseInt(plain, 10, 64)
		n.value, n.isWhole = float64(n.whole), true
		return n, err == nil
	}
	n.value, err = strconv.ParseFloat(plain, 64)
	n.whole, n.isWhole = int64(n.value), n.value == math.Trunc(n.value) && math.Abs(n.value) < 1<<53
	return n, err == nil
}

// undress takes off the sign and the unit, on either side, as in -$5, 5 €, (5) and 5-.
func undress(text string) (body string, negative bool, unit string) {
	if text == "" || isDigit(text[0]) && isDigit(text[len(text)-1]) {
		return text, false, ""
	}
	signed := false
	take := func(r rune, leading bool) bool {
		switch {
		case !signed && (r == '-' || r == '−' || r == '–' && leading || r == '+' && leading):
			signed, negative = true, r != '+'
		case unit == "" && (unicode.Is(unicode.Sc, r) || r == '%' && !leading):
			unit = string(r)
		default:
			return unicode.IsSpace(r)
		}
		return true
	}
	trim := func(text string) string {
		text = strings.TrimLeftFunc(text, func(r rune) bool { return take(r, true) })
		return strings.TrimRightFunc(text, func(r rune) bool { return take(r, false) })
	}
	if text = trim(text); !signed && strings.HasPrefix(text, "(") && strings.HasSuffix(text, ")") {
		signed, negative = true, true
		text = trim(text[1 : len(text)-1])
	}
	return text, negative, unit
}

// plainDigits returns an unsigned number with a decimal point and no thousands marks.
func plainDigits(text string, comma bool) (string, bool) {
	mark, thousands := ".", ",'’ \u00a0\u202f\u2009"
	if comma {
		mark, thousands = ",", ".'’ \u00a0\u202f\u2009"
	}
	whole, fraction, hasMark := strings.Cut(text, mark)
	if len(whole) > 1 && whole[0] == '0' || whole == "" && (fraction == "" || !isDigit(fraction[0])) {
		return "", false
	}
	rest := skipDigits(whole)
	if separator, _ := utf8.DecodeRuneInString(rest); rest != "" && strings.ContainsRune(thousands, separator) {
		groups := strings.Split(whole, string(separator))
		if !areGroups(groups, separator == ',') {
			return "", false
		}
		whole, rest = strings.Join(groups, ""), ""
	} else if !hasMark {
		// Without a sign in its exponent, 1E5 is as likely a code.
		return text, rest == "" || rest != whole && isExponent(rest) && !isDigit(rest[1])
	}
	if exponent := skipDigits(fraction); rest != "" || exponent != "" && !isExponent(exponent) || hasMark && fraction == "" {
		return "", false
	}
	switch {
	case !hasMark:
		return whole, true
	case !comma && len(whole)+1+len(fraction) == len(text):
		return text, true
	}
	return whole + "." + fraction, true
}

// areGroups accepts thousands and, with lakhs, India's 12,34,567.
func areGroups(groups []string, lakhs bool) bool {
	last, inner := len(groups)-1, 3
	if lakhs && last > 1 && len(groups[1]) == 2 {
		inner = 2
	}
	for i, group := range groups {
		size := len(group)
		if skipDigits(group) != "" || size == 0 || i == last && size != 3 || i < last && (size > inner || i > 0 && size < inner) {
			return false
		}
	}
	return true
}

func isExponent(text string) bool {
	if len(text) < 2 || text[0] != 'e' && text[0] != 'E' {
		return false
	}
	_, err := strconv.Atoi(text[1:])
	return err == nil
}

func isDigit(b byte) bool { return '0' <= b && b <= '9' }

func skipDigits(text string) string {
	for text != "" && isDigit(text[0]) {
		text = text[1:]
	}
	return text
}
