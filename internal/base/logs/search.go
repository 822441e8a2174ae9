package logs

import "bytes"

// overlap is longer than anything that is searched for, which may be written in two pieces.
const overlap = 256

// Search has found called once, for the first line from now on in which find finds something.
func (l *Log) Search(find func(text []byte) string, found func(line int, what string)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	// lines counts those that ended before pending, which is the end of the open line.
	lines, isOver := bytes.Count(l.head, []byte("\n")), false
	var pending []byte
	l.watchers = append(l.watchers, func(written []byte) {
		if isOver {
			return
		}
		text := append(pending, written...)
		if find(text) != "" {
			for line := range bytes.Lines(text) {
				lines++
				if what := find(line); what != "" {
					isOver = true
					found(lines, what)
					return
				}
			}
		}
		lines += bytes.Count(text, []byte("\n"))
		pending = bytes.Clone(text[max(bytes.LastIndexByte(text, '\n')+1, len(text)-overlap):])
	})
}
