package data

import (
	"errors"
	"strings"
	"unicode"
)

// oneStatement refuses a second statement, which the driver would pass over.
// It also turns "names" into `names`: SQLite takes a mistyped name in double
// quotes for text, and would give a sum of 0 where it should give an error.
func oneStatement(sql string) (string, error) {
	var out strings.Builder
	ended := false
	for sql != "" {
		token := nextToken(sql)
		sql = sql[len(token):]
		switch {
		case strings.TrimSpace(token) == "" || strings.HasPrefix(token, "--") || strings.HasPrefix(token, "/*"):
			out.WriteByte(' ')
		case token == ";":
			ended = true
		case ended:
			return "", errors.New("send one statement at a time")
		case len(token) > 1 && token[0] == '"' && token[len(token)-1] == '"':
			out.WriteString("`" + strings.NewReplacer(`""`, `"`, "`", "``").Replace(token[1:len(token)-1]) + "`")
		default:
			out.WriteString(token)
		}
	}
	if strings.TrimSpace(out.String()) == "" || strings.ContainsRune(out.String(), 0) {
		return "", errors.New("sql holds no statement")
	}
	return out.String(), nil
}

// nextToken returns the comment, the quoted text or else the byte that sql starts with.
func nextToken(sql string) string {
	for _, pair := range [][2]string{{"--", "\n"}, {"/*", "*/"}, {"[", "]"}, {"'", "'"}, {"`", "`"}, {`"`, `"`}} {
		opening, closing := pair[0], pair[1]
		for end := len(opening); strings.HasPrefix(sql, opening); end++ {
			length := strings.Index(sql[end:], closing)
			if length < 0 {
				return sql
			}
			if end += length + len(closing); opening != closing || !strings.HasPrefix(sql[end:], closing) {
				return sql[:end]
			}
		}
	}
	return sql[:1]
}

func quote(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

// spell shows a name as a statement has to write it.
func spell(name string) string {
	if name == "" || unicode.IsDigit(rune(name[0])) || strings.ContainsFunc(name, isGap) || isReserved(name) {
		return quote(name)
	}
	return name
}

func isGap(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }

// isReserved knows the keywords that SQLite does not take as names.
func isReserved(name string) bool {
	const words = ` add all alter and as autoincrement between case cast check collate commit constraint create current_date
	 current_time current_timestamp default deferrable delete distinct drop else escape except exists foreign from group having in index
	 insert intersect into is isnull join limit not nothing notnull null on or order primary raise references returning select set table
	 then to transaction union unique update using values when where`
	for word := range strings.FieldsSeq(words) {
		if strings.EqualFold(word, name) {
			return true
		}
	}
	return false
}
