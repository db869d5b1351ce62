package syntax

import (
	"regexp"
	"sync"
)

var protobufHead = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:(message|enum|service|rpc)\s+(\w+)\s*[{(]|(\w+)\s*=\s*-?\d)`)
})

// addProtobufDefinitions reads statements and not a tree, because the grammar
// knows proto3 alone, and finds nothing in a file of proto2 or of an edition.
func addProtobufDefinitions(f *file) {
	l := &lexer{src: f.src, dialect: javaDialect} // whose comments and strings are the same
	f.readProtobuf(l, span{0, len(f.src)}, "", "", 0)
}

func (f *file) readProtobuf(l *lexer, in span, parent, parentKeyword string, depth int) {
	kinds := map[string]string{"message": "type", "enum": "type", "service": "interface", "rpc": "method", "": "constant"}
	for at := in.start; at < in.end && depth < maxDepth; {
		if isSpace(f.src[at]) || l.isComment(at) {
			at = l.token(at)
			continue
		}
		head, end := l.protobufStatement(at)
		m := protobufHead().FindSubmatch(f.src[at:min(head+1, end)])
		if m != nil && (m[1] != nil || parentKeyword == "enum") {
			keyword, name := string(m[1]), oneLine(m[2])+oneLine(m[3])
			f.found = append(f.found, definition{
				name: name, parent: parent, kind: kinds[keyword], span: span{at, end}, signature: oneLine(f.src[at:head]),
			})
			f.readProtobuf(l, span{head + 1, end - 1}, dotted(parent, name), keyword, depth+1)
		}
		at = end
	}
}

// protobufStatement returns where the head of the statement at i ends, and where all of it does.
func (l *lexer) protobufStatement(i int) (head, end int) {
	for inOptions := false; i < len(l.src); i = l.token(i) {
		switch c := l.src[i]; {
		case c == '[' || c == ']':
			inOptions = c == '['
		case c == ';':
			return i, i + 1
		case c == '{' && !inOptions:
			return i, l.block(i)
		}
	}
	return i, i
}
