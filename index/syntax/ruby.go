package syntax

import "bytes"

// withoutLongHeredocs turns "<<" into "<" before what could be a here-document's
// name of 256 bytes or more, on which Ruby's grammar aborts the process.
func withoutLongHeredocs(src []byte) []byte {
	const limit = 250
	var parts []span
	for at := 0; ; {
		n := bytes.Index(src[at:], []byte("<<"))
		if n < 0 {
			return blanked(src, parts...)
		}
		at += n + 1
		name := bytes.TrimLeft(src[at+1:], "-~")
		if len(name) < limit {
			continue
		}
		name = name[:limit]
		if bytes.ContainsAny(name[:1], "'\"`") && bytes.IndexByte(name[1:], name[0]) < 0 || len(lastWord(name)) == limit {
			parts = append(parts, span{at, at + 1})
		}
	}
}
