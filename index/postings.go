package index

import (
	"errors"
	"fmt"
	"sort"

	"github.com/blevesearch/bleve/v2/index/scorch"
	segment "github.com/blevesearch/scorch_segment_api/v2"
)

// Field is the part of a document that a term was found in.
type Field int

// The fields.
const (
	Body Field = iota // all of its text
	Name              // the name that it defines
	fieldCount
)

func (f Field) String() string { return [fieldCount]string{"body", "name"}[f] }

// Postings calls yield for each document that has term, with how often. The
// documents of one file come together and in order; files come in any order.
func (x *Index) Postings(field Field, term string, yield func(file, doc, count int)) error {
	var list segment.PostingsList
	var iterator segment.PostingsIterator
	for _, s := range x.live {
		dictionary, err := s.postings.segment.Dictionary(field.String())
		if err == nil {
			list, err = dictionary.PostingsList([]byte(term), nil, list)
		}
		if err == nil && list.Count() > 0 {
			iterator = list.Iterator(true, false, false, iterator)
			err = eachLivePosting(iterator, s.spans, yield)
		}
		if err != nil {
			return fmt.Errorf("read the index: %w; run `darn index --reindex`", err)
		}
	}
	return nil
}

func eachLivePosting(iterator segment.PostingsIterator, spans []span, yield func(file, doc, count int)) error {
	for {
		posting, err := iterator.Next()
		if err != nil || posting == nil {
			return err
		}
		doc := uint32(posting.Number())
		if doc >= spans[0].end {
			skip := 1
			if len(spans) > 1 && doc >= spans[1].end {
				skip = sort.Search(len(spans), func(i int) bool { return spans[i].end > doc })
			}
			if spans = spans[skip:]; len(spans) == 0 {
				return nil
			}
		}
		if sp := spans[0]; doc >= sp.first {
			yield(int(sp.file), int(doc-sp.first), int(posting.Frequency()))
		}
	}
}

// Frequency counts the documents that have term, without reading its postings.
// Errors are left for Postings to report.
func (x *Index) Frequency(field Field, term string) (docs int) {
	var list segment.PostingsList
	for _, s := range x.live {
		dictionary, err := s.postings.segment.Dictionary(field.String())
		if err == nil {
			list, err = dictionary.PostingsList([]byte(term), s.dead, list)
		}
		if err == nil {
			docs += int(list.Count())
		}
	}
	return docs
}

// postingsReader is the one segment of a shard's bleve index.
type postingsReader struct{ segment segment.Segment }

func openPostings(dir string) (*postingsReader, error) {
	registerPlugin()
	engine, err := scorch.NewScorch(scorch.Name, map[string]any{"path": dir, "read_only": true, "bolt_timeout": "1s"}, nil)
	if err == nil {
		err = engine.Open()
	}
	if err != nil {
		return nil, err
	}
	defer engine.Close()
	reader, err := engine.Reader()
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	snapshot, ok := reader.(*scorch.IndexSnapshot)
	if !ok || len(snapshot.Segments()) != 1 {
		return nil, errors.New("the postings are not in one segment")
	}
	// The segment outlives the engine, whose goroutine and file lock are not needed.
	only := snapshot.Segments()[0].Segment()
	only.AddRef()
	return &postingsReader{only}, nil
}

func (p *postingsReader) docCount() uint64 { return p.segment.Count() }

func (p *postingsReader) close() error { return p.segment.DecRef() }
