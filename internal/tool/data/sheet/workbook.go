package sheet

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"
)

// maxPart is the size in bytes of the largest part of a workbook, unpacked.
const maxPart = 1 << 30

// workbook is an XLSX file, less its sheets' cells. Excelize will not do here: its
// streamed rows are text with no types, formats or merged cells, and end without an
// error at damaged XML, and its other calls hold a whole sheet in memory as a tree.
type workbook struct {
	Properties struct {
		From1904 bool `xml:"date1904,attr"`
	} `xml:"workbookPr"`
	Sheets []struct {
		Name  string `xml:"name,attr"`
		State string `xml:"state,attr"`
		ID    string `xml:"id,attr"`
	} `xml:"sheets>sheet"`

	archive *zip.Reader
	parts   map[string]string // by ID, and by kind
	strings []string
	formats []format // by style
}

// richText is a string, whole or in runs. Its phonetic guide is left out.
type richText struct {
	Text string   `xml:"t"`
	Runs []string `xml:"r>t"`
}

func readWorkbook(ctx context.Context, content []byte, options Options) (tables []*Table, err error) {
	book, err := openWorkbook(content)
	if err != nil {
		return nil, fmt.Errorf("it is no XLSX workbook, or is damaged (%w); save it again as .xlsx or CSV", err)
	}
	var names, hidden []string
	for _, s := range book.Sheets {
		names = append(names, strconv.Quote(s.Name))
		if options.Sheet != "" && !strings.EqualFold(tidy(s.Name), tidy(options.Sheet)) {
			continue
		}
		if options.Sheet == "" && s.State != "" && s.State != "visible" {
			hidden = append(hidden, strconv.Quote(s.Name))
			continue
		}
		table, err := book.table(ctx, book.parts[s.ID], options)
		if errors.Is(err, errNoRows) {
			continue
		} else if err != nil {
			table = &Table{Err: err}
		}
		table.Sheet, tables = s.Name, append(tables, table)
	}
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case len(tables) == 0:
		return nil, fmt.Errorf("no rows were found; its sheets are %s", strings.Join(names, ", "))
	case len(hidden) > 0:
		tables[0].note("Left out the hidden sheets %s.", strings.Join(hidden, ", "))
	}
	if len(tables) == 1 && options.Sheet == "" {
		tables[0].Sheet = ""
	}
	return tables, nil
}

func openWorkbook(content []byte) (book *workbook, err error) {
	book = &workbook{parts: map[string]string{}}
	if book.archive, err = zip.NewReader(bytes.NewReader(content), int64(len(content))); err != nil {
		return nil, err
	}
	var links struct {
		All []struct {
			ID     string `xml:"Id,attr"`
			Type   string `xml:",attr"`
			Target string `xml:",attr"`
		} `xml:"Relationship"`
	}
	if err := book.decode("xl/workbook.xml", book); err != nil {
		return nil, err
	}
	if err := book.decode("xl/_rels/workbook.xml.rels", &links); err != nil {
		return nil, err
	}
	for _, link := range links.All {
		part, fromRoot := strings.CutPrefix(link.Target, "/")
		if !fromRoot {
			part = path.Join("xl", part)
		}
		book.parts[link.ID], book.parts[path.Base(link.Type)] = part, part
	}
	var shared struct {
		All []richText `xml:"si"`
	}
	var looks styles
	for kind, into := range map[string]any{"sharedStrings": &shared, "styles": &looks} {
		if part := book.parts[kind]; part != "" {
			if err := book.decode(part, into); err != nil {
				return nil, err
			}
		}
	}
	for _, s := range shared.All {
		book.strings = append(book.strings, unescape(s.Text+strings.Join(s.Runs, "")))
	}
	book.formats = looks.formats()
	return book, nil
}

func (b *workbook) open(part string) (io.ReadCloser, error) {
	at := slices.IndexFunc(b.archive.File, func(f *zip.File) bool { return strings.EqualFold(f.Name, part) })
	if at < 0 {
		return nil, fmt.Errorf("%s: %w", part, fs.ErrNotExist)
	}
	if b.archive.File[at].UncompressedSize64 > maxPart {
		return nil, fmt.Errorf("%s unpacks to over %d MiB", part, maxPart>>20)
	}
	return b.archive.File[at].Open()
}

func (b *workbook) decode(part string, into any) error {
	file, err := b.open(part)
	if err != nil {
		return err
	}
	defer file.Close()
	return xml.NewDecoder(file).Decode(into)
}

func (b *workbook) table(ctx context.Context, part string, options Options) (*Table, error) {
	file, err := b.open(part)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	grid := worksheet{book: b}
	if err := grid.read(ctx, file); err != nil {
		return nil, err
	}
	t, err := layOut(grid.rows, options.HeaderRow, false)
	if err != nil {
		return nil, err
	}
	t.from1904 = b.Properties.From1904
	if grid.uncomputed > 0 {
		t.note("%d formulas have no saved result, and count as missing; a spreadsheet program stores them when it saves the file.", grid.uncomputed)
	}
	return t, t.findTypes(ctx, options, true)
}

// unescape reads _x000D_, which is how a workbook spells what XML cannot hold.
func unescape(text string) string {
	var out strings.Builder
	for {
		before, after, found := strings.Cut(text, "_x")
		if !found || len(after) < len("000D_") {
			return strings.ReplaceAll(out.String()+text, "\r\n", "\n")
		}
		out.WriteString(before)
		if code, err := strconv.ParseUint(after[:4], 16, 16); err == nil && after[4] == '_' && code != 0 {
			out.WriteRune(rune(code))
			text = after[5:]
		} else {
			out.WriteString("_x")
			text = after
		}
	}
}
