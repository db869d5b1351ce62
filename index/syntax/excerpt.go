package syntax

// excerpt is a source file with parts cut out, so that the parser has less to
// read. Offsets in it lead back to the source, where names and lines are read.
type excerpt struct {
	src    []byte
	text   []byte
	pieces []piece
	done   int // the source before this offset has been copied or cut
	recent int // the piece that answered the last look-up
}

// piece is a run of the text that is also a run of the source.
type piece struct {
	at, from  int32 // where it starts in the text, and in the source
	afterBody bool  // the inside of a pair of brackets was cut just before it
}

func newExcerpt(src []byte) *excerpt {
	return &excerpt{src: src, text: make([]byte, 0, len(src)/4), pieces: make([]piece, 1, 1+len(src)/128)}
}

// wholeFile is the excerpt that leaves out nothing.
func wholeFile(src []byte) *excerpt {
	return &excerpt{src: src, text: src, pieces: []piece{{}}, done: len(src)}
}

func (e *excerpt) copyTo(offset int) *excerpt {
	e.text = append(e.text, e.src[e.done:offset]...)
	e.done = offset
	return e
}

func (e *excerpt) cut(start, end int) {
	e.copyTo(start)
	e.done = end
	e.pieces = append(e.pieces, piece{at: int32(len(e.text)), from: int32(end)})
}

// cutBody cuts the inside of the brackets that span start to end.
func (e *excerpt) cutBody(start, end int) {
	e.cut(start+1, end-1)
	e.pieces[len(e.pieces)-1].afterBody = true
}

// replace puts one byte for a part of the source, and lets it end where that ended.
func (e *excerpt) replace(start, end int, with byte) {
	e.cut(start, end-1)
	e.text = append(e.text, with)
	e.done = end
}

// inSource maps a range of the text to the source.
func (e *excerpt) inSource(start, end int) span {
	if end <= start {
		return span{e.offset(start), e.offset(start)}
	}
	return span{e.offset(start), e.offset(end-1) + 1}
}

func (e *excerpt) offset(at int) int {
	p := e.pieceAt(at)
	return int(p.from) + at - int(p.at)
}

// endsCutBody reports whether the byte at an offset of the text closes a body that was cut.
func (e *excerpt) endsCutBody(at int) bool {
	p := e.pieceAt(at)
	return p.afterBody && int(p.at) == at
}

// pieceAt searches from the last answer, since a walk asks for nearby offsets.
func (e *excerpt) pieceAt(at int) piece {
	for int(e.pieces[e.recent].at) > at {
		e.recent--
	}
	for e.recent+1 < len(e.pieces) && int(e.pieces[e.recent+1].at) <= at {
		e.recent++
	}
	return e.pieces[e.recent]
}
