package redact

import "sort"

// span is the bytes from start up to end.
type span struct{ start, end int }

// view is a text with some of its pieces replaced, and the way back to where each byte came from.
type view struct {
	text  []byte
	edits []edit
}

// edit is one replacement. It is small, as a log may have a million.
type edit struct{ start, end, sourceStart, sourceEnd int32 }

// replace appends what stands for a piece of the source.
func (v *view) replace(source span, with []byte) {
	start := len(v.text)
	v.text = append(v.text, with...)
	v.edits = append(v.edits, edit{int32(start), int32(len(v.text)), int32(source.start), int32(source.end)})
}

// sourceOf returns the piece of the source that a span of the view came from.
func (v *view) sourceOf(s span) span {
	return span{v.sourceOfByte(s.start).start, v.sourceOfByte(s.end - 1).end}
}

func (v *view) sourceOfByte(at int) span {
	after := sort.Search(len(v.edits), func(i int) bool { return int(v.edits[i].start) > at })
	if after > 0 {
		last := v.edits[after-1]
		if at < int(last.end) {
			return span{int(last.sourceStart), int(last.sourceEnd)}
		}
		at += int(last.sourceEnd - last.end)
	}
	return span{at, at + 1}
}

// squeeze takes out what a printer may change without any escape: white space, which YAML
// folds and indents, doubled quotes, and case. Asterisks count as one, however many there are.
func squeeze(source []byte) view {
	v := view{text: make([]byte, 0, len(source))}
	var previous byte
	for at := 0; at < len(source); at++ {
		start := at
		for at < len(source) && isFiller(source[at], previous) {
			at++
		}
		if at > start {
			v.replace(span{start, at}, nil)
		}
		if at < len(source) {
			previous = source[at]
			v.text = append(v.text, lower(previous))
		}
	}
	return v
}

func isFiller(char, previous byte) bool {
	return char <= '*' && (char == ' ' || '\t' <= char && char <= '\r' || char == previous && (char == '\'' || char == '"' || char == '*'))
}

func lower(char byte) byte {
	if 'A' <= char && char <= 'Z' {
		return char + 'a' - 'A'
	}
	return char
}
