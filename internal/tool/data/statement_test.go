package data

import "testing"

var statements = map[string]string{
	`SELECT "a ""b""", 'it''s; "x"' FROM [t;];`: "SELECT `a \"b\"`, 'it''s; \"x\"' FROM [t;]",
	"SELECT \"a`b\" -- \"; x":                   "SELECT `a``b`  ",
	"SELECT/*;*/à":                              "SELECT à",
	"SELECT 1; SELECT 2":                        "",
	" ; -- nothing":                             "",
}

func TestOneStatement(t *testing.T) {
	for sql, want := range statements {
		if got, err := oneStatement(sql); got != want || (err != nil) != (want == "") {
			t.Errorf("%s: got %q, %v; want %q", sql, got, err, want)
		}
	}
}

func FuzzStatement(f *testing.F) {
	for sql := range statements {
		f.Add(sql)
	}
	f.Fuzz(func(t *testing.T, sql string) {
		_, _ = oneStatement(sql) // it must not panic
		if sql != "" && nextToken(sql) == "" {
			t.Errorf("no progress on %q", sql)
		}
	})
}
