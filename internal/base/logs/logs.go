// Package logs keeps the output of a run's programs. It reaches the artifacts
// only masked, and late, so that secrets learnt after a line was printed count too.
package logs

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/dustin/go-humanize"

	"github.com/handsoff-e2e/handsoff/internal/base/redact"
)

// kept is how much stays of a log's beginning, and at least as much of its end.
const kept = 2 << 20

// Set is the logs of one run.
type Set struct {
	secrets *redact.Secrets
	mu      sync.Mutex
	logs    map[string]*Log
	// folders are those that Import has filled.
	folders []string
}

// NewSet returns a Set with no log.
func NewSet(secrets *redact.Secrets) *Set { return &Set{secrets: secrets, logs: map[string]*Log{}} }

// Open returns the log that is published as NAME.log.
func (s *Set) Open(name string) *Log { return s.open(name + ".log") }

func (s *Set) open(name string) *Log {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.logs[name] == nil {
		s.logs[name] = &Log{secrets: s.secrets}
	}
	return s.logs[name]
}

// Import adds each text file under dir, to be published in the folder prefix. Secrets in any other file could not be masked.
func (s *Set) Import(prefix, dir string) error {
	s.mu.Lock()
	s.folders = append(s.folders, prefix)
	s.mu.Unlock()
	files := os.DirFS(dir)
	return fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		file, err := files.Open(name)
		if err != nil {
			return err
		}
		defer file.Close()
		content := bufio.NewReader(file)
		if start, _ := content.Peek(content.Size()); len(start) == 0 || bytes.IndexByte(start, 0) >= 0 {
			return nil
		}
		_, err = io.Copy(s.open(path.Join(prefix, name)), content)
		return err
	})
}

// Publish writes each log as it stands into dir.
func (s *Set) Publish(dir string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	err := os.MkdirAll(dir, 0o755)
	for _, folder := range s.folders {
		// The files of an earlier run have other names, and would pile up.
		err = errors.Join(err, os.RemoveAll(filepath.Join(dir, folder)))
	}
	for name, log := range s.logs {
		file := filepath.Join(dir, name)
		err = errors.Join(err, os.MkdirAll(filepath.Dir(file), 0o755), os.WriteFile(file, log.masked(), 0o644))
	}
	return err
}

// Cuts says of each log that was a flood how much of it is missing.
func (s *Set) Cuts() (cuts []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, name := range slices.Sorted(maps.Keys(s.logs)) {
		log := s.logs[name]
		log.mu.Lock()
		if log.dropped > 0 {
			cuts = append(cuts, fmt.Sprintf("logs/%s leaves out about %s from its middle", name, humanize.IBytes(uint64(log.dropped))))
		}
		log.mu.Unlock()
	}
	return cuts
}

// Log is one program's output. Of a flood it keeps the beginning and the end.
type Log struct {
	secrets    *redact.Secrets
	mu         sync.Mutex
	head, tail []byte
	dropped    int
	// watchers see all of it, also the part of a flood that is not kept.
	watchers []func(written []byte)
	// shared is set if each line starts with its source.
	shared atomic.Bool
}

func (l *Log) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, watch := range l.watchers {
		watch(p)
	}
	room := min(len(p), kept-len(l.head))
	l.head, l.tail = append(l.head, p[:room]...), append(l.tail, p[room:]...)
	if excess := len(l.tail) - kept; excess > kept {
		l.tail, l.dropped = slices.Delete(l.tail, 0, excess), l.dropped+excess
	}
	return len(p), nil
}

// WriteLine adds a line of one of several programs that share the log.
func (l *Log) WriteLine(source string, line []byte) {
	l.shared.Store(true)
	fmt.Fprintf(l, "[%s] %s\n", source, line)
}

func (l *Log) masked() []byte { return l.mask(l.text()) }

// Unmasked returns the lines that Publish would write, for a search. Sources are blanked, as they would split a value.
func (l *Log) Unmasked() []byte { return l.withoutSources(l.text()) }

func (l *Log) text() []byte {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.dropped == 0 {
		return slices.Concat(l.head, l.tail)
	}
	// A secret that was cut in two would not be found, so the lines at the cut go whole.
	head := l.head[:bytes.LastIndexByte(l.head, '\n')+1]
	_, tail, _ := bytes.Cut(l.tail, []byte("\n"))
	omitted := l.dropped + len(l.head) - len(head) + len(l.tail) - len(tail)
	return slices.Concat(head, fmt.Appendf(nil, "[handsoff left out %d bytes here]\n", omitted), tail)
}

var sourcePrefix = regexp.MustCompile(`(?m)^\[[^\]\n]*\] `)

func (l *Log) withoutSources(text []byte) []byte {
	if !l.shared.Load() {
		return text
	}
	return sourcePrefix.ReplaceAllFunc(text, func(source []byte) []byte { return bytes.Repeat([]byte(" "), len(source)) })
}

// mask looks past the sources in a shared log, which would split a value that is folded over several lines.
func (l *Log) mask(text []byte) []byte {
	if !l.shared.Load() {
		return l.secrets.Mask(text)
	}
	masked := l.secrets.Mask(l.withoutSources(text))
	for _, source := range sourcePrefix.FindAllIndex(text, -1) {
		copy(masked[source[0]:], l.secrets.Mask(text[source[0]:source[1]]))
	}
	return masked
}
