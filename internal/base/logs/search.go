package logs

import "bytes"

// overlap is longer than anything that is searched for, which may be written in two pieces.
const overlap = 256

// search sees all of a log, also the part of a flood that is not kept.
type search struct {
	find  func(text []byte) string
	found func(line int, what string)
	// lines counts those that ended before pending, which is the end of the open line.
	lines   int
	pending []byte
}

// Search has found called once, for the first line from now on in which find finds something.
func (l *Log) Search(find func(text []byte) string, found func(line int, what string)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.search = &search{find: find, found: found, lines: bytes.Count(l.head, []byte("\n"))}
}

// scan reports whether the search is over.
func (s *search) scan(written []byte) bool {
	text := append(s.pending, written...)
	if s.find(text) != "" {
		for line := range bytes.Lines(text) {
			s.lines++
			if what := s.find(line); what != "" {
				s.found(s.lines, what)
				return true
			}
		}
	}
	s.lines += bytes.Count(text, []byte("\n"))
	s.pending = bytes.Clone(text[max(bytes.LastIndexByte(text, '\n')+1, len(text)-overlap):])
	return false
}
