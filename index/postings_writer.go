package index

import (
	"math/bits"
	"strconv"
	"sync"

	"github.com/blevesearch/bleve/v2/index/scorch"
	bleve "github.com/blevesearch/bleve_index_api"
	segment "github.com/blevesearch/scorch_segment_api/v2"
	zap "github.com/blevesearch/zapx/v17"

	"darn/index/terms"
)

// postingsWriter counts the terms of documents in flat arrays, and hands them
// to bleve already analysed. After write it is empty again.
type postingsWriter struct {
	ids    map[string]uint32
	terms  []string
	latest []uint32 // for each term, one past its last place in counts
	counts []termCount
	docs   []document

	// Bleve reads a field's terms from a map. These serve all documents in turn,
	// one to a size since clearing a map takes as long as it is big.
	maps        [fieldCount][33]bleve.TokenFrequencies
	frequencies map[uint32]*bleve.TokenFreq
}

type termCount struct{ term, count uint32 }

// add appends a document and returns the length of its body.
func (w *postingsWriter) add(name string, body [][]byte) (length int) {
	doc := document{number: len(w.docs)}
	doc.fields[Body], length = w.count(Body, body...)
	doc.fields[Name], _ = w.count(Name, []byte(name))
	w.docs = append(w.docs, doc)
	return length
}

func (w *postingsWriter) count(kind Field, texts ...[]byte) (f field, length int) {
	if w.ids == nil {
		w.ids = map[string]uint32{}
	}
	start := uint32(len(w.counts))
	tally := func(term []byte) {
		length++
		id, known := w.ids[string(term)]
		if !known {
			id = uint32(len(w.terms))
			w.terms, w.latest = append(w.terms, string(term)), append(w.latest, 0)
			w.ids[w.terms[id]] = id
		}
		if at := w.latest[id]; at > start {
			w.counts[at-1].count++
			return
		}
		w.counts = append(w.counts, termCount{id, 1})
		w.latest[id] = uint32(len(w.counts))
	}
	for _, text := range texts {
		terms.Each(text, tally)
	}
	return field{writer: w, kind: kind, start: start, end: uint32(len(w.counts))}, length
}

// write builds a bleve index of one segment in dir.
func (w *postingsWriter) write(dir string) error {
	defer func() {
		clear(w.ids)
		w.terms, w.latest, w.counts, w.docs = w.terms[:0], w.latest[:0], w.counts[:0], w.docs[:0]
	}()
	registerPlugin()
	builder, err := scorch.NewBuilder(map[string]any{
		"path": dir, "buildPathPrefix": dir, "batchSize": len(w.docs) + 1,
		"forceSegmentType": orderedSegments{}.Type(), "forceSegmentVersion": int(zap.Version),
	})
	if err != nil {
		return err
	}
	for i := range w.docs {
		if err := builder.Index(&w.docs[i]); err != nil {
			return err
		}
	}
	return builder.Close()
}

// tokenFrequencies is valid until the next call for the same kind of field.
func (w *postingsWriter) tokenFrequencies(f *field) bleve.TokenFrequencies {
	counts := w.counts[f.start:f.end]
	shared := &w.maps[f.kind][bits.Len(uint(len(counts)))]
	if *shared == nil {
		*shared = bleve.TokenFrequencies{}
	}
	clear(*shared)
	for _, c := range counts {
		(*shared)[w.terms[c.term]] = w.frequency(c.count)
	}
	return *shared
}

func (w *postingsWriter) frequency(count uint32) *bleve.TokenFreq {
	tf := w.frequencies[count]
	if tf == nil {
		if w.frequencies == nil {
			w.frequencies = map[uint32]*bleve.TokenFreq{}
		}
		tf = &bleve.TokenFreq{}
		tf.SetFrequency(int(count))
		w.frequencies[count] = tf
	}
	return tf
}

// orderedSegments is bleve's segment format, with documents numbered in the
// order they were added instead of at random. A posting's number then gives
// its file and document with no lookup.
type orderedSegments struct{ *zap.ZapPlugin }

var registerPlugin = sync.OnceFunc(func() {
	scorch.RegisterSegmentPlugin(orderedSegments{&zap.ZapPlugin{}}, false)
})

func (orderedSegments) Type() string { return "ordered-zap" }

func (p orderedSegments) New(docs []bleve.Document) (segment.Segment, uint64, error) {
	ordered := make([]bleve.Document, len(docs))
	for _, doc := range docs {
		ordered[doc.(*document).number] = doc
	}
	return p.ZapPlugin.New(ordered)
}

// document implements bleve.Document with nothing stored.
type document struct {
	number int
	fields [fieldCount]field
}

func (d *document) VisitFields(visit bleve.FieldVisitor) {
	visit(idField{})
	for i := range d.fields {
		visit(&d.fields[i])
	}
}

func (d *document) ID() string                               { return strconv.Itoa(d.number) }
func (*document) VisitComposite(bleve.CompositeFieldVisitor) {}
func (*document) HasComposite() bool                         { return false }
func (*document) AddIDField()                                {}
func (*document) Indexed() bool                              { return true }
func (*document) Size() int                                  { return 0 }
func (*document) NumPlainTextBytes() uint64                  { return 0 }
func (*document) StoredFieldsBytes() uint64                  { return 0 }

// field is a range of a writer's counts.
type field struct {
	emptyField
	writer     *postingsWriter
	kind       Field
	start, end uint32
}

func (f *field) Name() string                      { return f.kind.String() }
func (*field) Options() bleve.FieldIndexingOptions { return bleve.IndexField }
func (f *field) AnalyzedTokenFrequencies() bleve.TokenFrequencies {
	return f.writer.tokenFrequencies(f)
}

// idField is the stored identifier that bleve requires, left empty.
type idField struct{ emptyField }

func (idField) Name() string                                     { return "_id" }
func (idField) Options() bleve.FieldIndexingOptions              { return bleve.StoreField }
func (idField) AnalyzedTokenFrequencies() bleve.TokenFrequencies { return nil }

// emptyField has the methods of bleve.Field that mean nothing here. The
// length is among them: bleve would repeat it in every posting.
type emptyField struct{}

func (emptyField) Value() []byte             { return nil }
func (emptyField) ArrayPositions() []uint64  { return nil }
func (emptyField) EncodedFieldType() byte    { return 't' }
func (emptyField) Analyze()                  {}
func (emptyField) AnalyzedLength() int       { return 1 }
func (emptyField) NumPlainTextBytes() uint64 { return 0 }
