package sheet

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"unicode/utf16"
)

// forms are files, each with its table as render gives it, or part of its error.
var forms = []struct{ name, content, want string }{
	{"bom.csv", "\ufeffa,b\r\n1,x\r\n", `a,b|1,"x"`},
	{"utf16.txt", wide("a\tb\r\n1\tZoë\r\n"), `a,b|1,"Zoë"`},
	{"cp1252.csv", "a;b\n1;Zo\xeb \x80\n", `a,b|1,"Zoë €"`},
	{"mac.csv", "a|b\r1|x\r", `a,b|1,"x"`},
	{"hint.csv", "sep=;\na;b,c\n1;x,y\n", `a,b,c|1,"x,y"`},
	{"title.csv", "Report\nMade,3 May 2024\n\na,b,c\n1,2,3\n,,\n4,5,6\n\nSource: us\n", `a,b,c|1,2,3|4,5,6`},
	{"index.csv", ",a\n0,x\n1,y\n", `column_1,a|0,"x"|1,"y"`},
	{"padded.csv", ",a,b,\n,1, \"x, y\",\n", `a,b|1,"x, y"`},
	{"twice.csv", "a,A,a_2\n1,2,3\n", `a,A_3,a_2|1,2,3`},
	{"years.csv", "land,2020,2021\nx,1,2\n", `land,2020,2021|"x",1,2`},
	{"bare.csv", "x,1.5\ny,2.5\n", `column_1,column_2|"x",1.5|"y",2.5`},
	{"joined.csv", "a,b\n1,2\na,b\n3,4\nTotal,6\n", `a,b|1,2|3,4`},
	{"single.csv", "price\n1,5\n2,25\n", `price|1.5|2.25`},
	{"prose.csv", "name\nAnn\nLee, Bo\nKim\n", `name|"Ann"|"Lee, Bo"|"Kim"`},
	{"inch.csv", "a,b\n5\" disk,\"x,y\"\n", `a,b|"5\" disk","x,y"`},
	{"inch.csv", "a,b\n5\" disk,\"x\ny\"\n", `error: a quotation mark in row 2 is not closed`},
	{"comma.csv", "a;b\n1.234,5;1.234\n", `a,b|1234.5,1234`},
	{"marks.csv", "a;b;c;d\n1 234,5;1'234.5;12,34,567;1,234.5\n", `a,b,c,d|1234.5,1234.5,1234567,1234.5`},
	{"signs.csv", "a,b,c,d,e,f\n($5.50),−3,7-,12.5%,1.5E-3,-$2\n", `a,b,c,d,e,f|-5.5,-3,-7,0.125,0.0015,-2`},
	{"codes.csv", "a,b,c,d,e,f\n007,+4915112345678,123456789012345678901,12E3,1.2.10,9007199254740993\n",
		`a,b,c,d,e,f|"007","+4915112345678","123456789012345678901","12E3","1.2.10",9007199254740993`},
	{"money.csv", "a,b\n$1,x\n€2,y\n", `a,b|"$1","x"|"€2","y"`},
	{"missing.csv", "land,n\nNA,NA\nDE,1\n", `land,n|"NA",<nil>|"DE",1`},
	{"days.csv", "a,b\n1/2/24,3/4/2024 1:05 PM\n1/13/99,\n", `a,b|"2024-01-02","2024-03-04 13:05:00"|"1999-01-13",<nil>`},
	{"named.csv", "a,b,c\n05-Jan-24,\"March 3, 2024\",2024-01-02T03:04:05Z\n", `a,b,c|"2024-01-05","2024-03-03","2024-01-02 03:04:05Z"`},
	{"wrapped.json", `{"n": 1, "items": [{"a": 1.234, "b": {"c": "x\"}"}}, {"d": [1, 2], "a": 1e3}]}`, `a,b.c,d|1.234,"x\"}",<nil>|1000,<nil>,"[1,2]"`},
	{"fenced.csv", "```csv\na,b\n１２,x\n```\n", `a,b|12,"x"`},
	{"units.csv", "a,b\n,kg\nx,2\n", `a,b|"x",2`},
	{"odd.json", "[\n {\"a\": 1, \"a\": 2, \"b\": {}, \"c\": \"\\u0000\\u00e9\", \"d\": true}\n]", "a,c,d|2,\"\ufffdé\",true"},
	{"python.jsonl", `{"a": NaN, "b": "NaN\" NaN"}`, `a,b|<nil>,"NaN\" NaN"`},

	{"doubt.csv", "a;b\n1.234;x\n", `error: "1.234" (row 2, column "a") has a decimal mark or a thousands mark`},
	{"doubt.csv", "a,b\n\"1,234\",x\n", `error: "1,234" (row 2, column "a")`},
	{"open.csv", "a,b\n1,2\n3,\"x\n4,y\n", `error: a quotation mark in row 3 is not closed`},
	{"empty.csv", "\n", `error: it holds no rows`},
	{"cut.jsonl", "{\"a\": 1}\n{\"a\": 2}\n{\"a\": }\n", `error: line 3 is not valid JSON`},
	{"short.jsonl", "{\"a\": 1}\n{\"a\": 2\n", `error: line 2 is not valid JSON`},
	{"list.json", `[1, 2]`, `error: record 1 is not an object`},
	{"old.xls", "\xd0\xcf\x11\xe0", `error: old .xls file`},
	{"cut.xlsx", "PK\x03\x04", `error: is damaged`},
}

func TestForms(t *testing.T) {
	for _, form := range forms {
		tables, err := Read(t.Context(), form.name, []byte(form.content), Options{})
		if part, refused := strings.CutPrefix(form.want, "error: "); refused {
			if err == nil || !strings.Contains(err.Error(), part) {
				t.Errorf("%s: got %v, want %s", form.name, err, form.want)
			}
		} else if err != nil {
			t.Errorf("%s: %v", form.name, err)
		} else if got := render(tables[0]); got != form.want {
			t.Errorf("%s:\n got %s\nwant %s", form.name, got, form.want)
		}
	}
}

func TestOptionsSettleDoubts(t *testing.T) {
	for options, want := range map[Options]string{
		{Decimal: "comma", Dates: "dmy"}:               `a,b|1234,"2024-02-01"`,
		{Decimal: "point", Dates: "mdy"}:               `a,b|1.234,"2024-01-02"`,
		{HeaderRow: NoHeader}:                          `column_1,column_2|"a","b"|"1.234","1/2/2024"`,
		{HeaderRow: 2, Decimal: "point", Dates: "mdy"}: `1.234,1/2/2024`,
	} {
		tables, err := Read(t.Context(), "a.csv", []byte("a;b\n1.234;1/2/2024\n"), options)
		if err != nil || render(tables[0]) != want {
			t.Errorf("%+v: %v, want %s", options, err, want)
		}
	}
}

func TestCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, name := range []string{"a.csv", "a.json"} {
		if _, err := Read(ctx, name, []byte(`{"a": 1}`), Options{}); !errors.Is(err, context.Canceled) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestWhatIsWrittenReadsBack(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"=", "+", "-", "@", `"`, ",", ";", "\n", "\t", "<", "&", "é", "_x000D_", "w", "1"}
	for range 100 {
		var want [][]any
		for range 1 + random.IntN(5) {
			text := []string{pieces[random.IntN(4)]}
			for range random.IntN(6) {
				text = append(text, pieces[random.IntN(len(pieces))])
			}
			want = append(want, []any{strings.Join(text, "") + "w", random.Int64() - 1<<62, random.NormFloat64() * 1000, random.IntN(2) == 0})
		}
		for _, name := range []string{"a.csv", "a.jsonl", "a.xlsx"} {
			content := written(t, name, want)
			tables, err := Read(t.Context(), name, content, Options{})
			if err != nil || tables[0].Err != nil || !reflect.DeepEqual(values(tables[0]), want) {
				t.Fatalf("%s: %v, from %q", name, err, content)
			}
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, form := range forms {
		f.Add(form.content)
	}
	f.Add(`<row r="1"><c r="A1" t="inlineStr"><is><t>a</t></is></c></row><row><c s="0"><v>1</v></c></row><mergeCell ref="A1:A2"/>`)
	f.Add(`<t>0</c></row>`) // tags that close nothing
	f.Fuzz(func(t *testing.T, content string) {
		for _, name := range []string{"a.csv", "a.json"} {
			if tables, err := Read(t.Context(), name, []byte(content), Options{}); err == nil && tables[0].Err == nil {
				if render(tables[0]); len(tables[0].Columns) == 0 {
					t.Errorf("%s has no columns", name)
				}
			}
		}
		grid := worksheet{book: &workbook{formats: []format{{date: true}}}}
		if grid.read(t.Context(), strings.NewReader(content)) == nil {
			_, _ = layOut(grid.rows, 0, false) // it must not panic
		}
	})
}

func written(t *testing.T, name string, rows [][]any) []byte {
	t.Helper()
	w, err := NewWriter(name)
	if err != nil {
		t.Fatal(err)
	}
	err = w.Header([]string{"text", "whole", "real", "truth"})
	for _, row := range rows {
		err = errors.Join(err, w.Row(row))
	}
	content, last := w.Finish()
	if err = errors.Join(err, last); err != nil {
		t.Fatal(err)
	}
	return content
}

func values(t *Table) (rows [][]any) {
	for n := range t.Len() {
		rows = append(rows, nil)
		for i := range t.Columns {
			rows[n] = append(rows[n], t.Value(n, i))
		}
	}
	return rows
}

func render(t *Table) string {
	var names []string
	for _, c := range t.Columns {
		names = append(names, c.Name)
	}
	lines := []string{strings.Join(names, ",")}
	for _, row := range values(t) {
		var cells []string
		for _, value := range row {
			cells = append(cells, fmt.Sprintf("%#v", value))
		}
		lines = append(lines, strings.Join(cells, ","))
	}
	return strings.Join(lines, "|")
}

func wide(text string) string {
	var out []byte
	for _, unit := range utf16.Encode([]rune("\ufeff" + text)) {
		out = append(out, byte(unit), byte(unit>>8))
	}
	return string(out)
}
