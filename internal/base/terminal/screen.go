// Package terminal gives a person colour and a live status line, and anything else the plain lines.
package terminal

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// statusVariable tells a child process that its parent draws a status line.
	statusVariable = "HANDSOFF_INTERNAL_STATUS"
	// statusMark starts a line that is a status. No other can have it, as control characters are dropped from progress.
	statusMark = "\r"

	frameInterval = 125 * time.Millisecond
	spinner       = `|/-\`
	defaultWidth  = 80
)

// SetStatus replaces the text of the status line, in a process whose standard error is a Screen's.
func SetStatus(text string) {
	if os.Getenv(statusVariable) != "" {
		fmt.Fprintln(os.Stderr, statusMark+text)
	}
}

// Screen stands between a child process and this one's output.
type Screen struct {
	// Stdout takes the results, and Stderr the progress. Each is the file itself if that is no terminal.
	Stdout, Stderr io.Writer

	terminal *os.File
	began    time.Time
	writers  []*lineWriter

	mu sync.Mutex
	// live ends with the first result.
	live   bool
	status string
	// drawn is the length of the status line that the cursor stands on, or 0.
	drawn int
}

// Open returns a Screen, which must be closed once the child has ended.
func Open(stdout, stderr *os.File) *Screen {
	s := &Screen{Stdout: stdout, Stderr: stderr, terminal: stderr, began: time.Now()}
	if isCapable(stdout) {
		s.Stdout = s.writer(stdout, func(line string) string {
			s.live = false
			return paintResult(line)
		})
	}
	if isCapable(stderr) {
		s.Stderr = s.writer(stderr, paintProgress)
	}
	// A pager or tee would print over the status line.
	if s.live = len(s.writers) == 2 && os.Setenv(statusVariable, "1") == nil; s.live {
		go s.animate()
	}
	return s
}

// Close removes the status line, and prints what is left of an unfinished line.
func (s *Screen) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.live = false
	s.erase()
	for _, each := range s.writers {
		_, _ = each.unfinished.WriteTo(each.out) // There is nowhere else to say so.
	}
}

func isCapable(file *os.File) bool {
	_, err := unix.IoctlGetWinsize(int(file.Fd()), unix.TIOCGWINSZ)
	return err == nil && os.Getenv("TERM") != "dumb"
}

func (s *Screen) animate() {
	for live := true; live; {
		time.Sleep(frameInterval)
		s.mu.Lock()
		s.draw()
		live = s.live
		s.mu.Unlock()
	}
}

// draw needs no escape sequence, so that NO_COLOR leaves none at all.
func (s *Screen) draw() {
	if !s.live || !s.inForeground() {
		s.drawn = 0
		return
	}
	elapsed := time.Since(s.began)
	frame := spinner[int(elapsed/frameInterval)%len(spinner)]
	line := fmt.Sprintf("%-*s", s.drawn, fmt.Sprintf("[%5.1fs] %c %s", elapsed.Seconds(), frame, s.status))
	// A line that wraps could not be redrawn, and the terminal may echo ^C behind it.
	s.drawn = max(0, min(len(line), s.width()-len("^C")))
	fmt.Fprint(s.terminal, "\r"+line[:s.drawn])
}

func (s *Screen) erase() {
	if s.drawn > 0 {
		fmt.Fprintf(s.terminal, "\r%*s\r", s.width(), "")
		s.drawn = 0
	}
}

// width leaves out the last column, at which some terminals wrap.
func (s *Screen) width() int {
	columns := defaultWidth
	if size, err := unix.IoctlGetWinsize(int(s.terminal.Fd()), unix.TIOCGWINSZ); err == nil && size.Col > 0 {
		columns = int(size.Col)
	}
	return columns - 1
}

// inForeground keeps a job in the background from drawing over the shell's prompt.
func (s *Screen) inForeground() bool {
	group, err := unix.IoctlGetInt(int(s.terminal.Fd()), unix.TIOCGPGRP)
	return err != nil || group == unix.Getpgrp()
}

// lineWriter prints whole lines above the status line.
type lineWriter struct {
	screen     *Screen
	out        *os.File
	paint      func(line string) string
	unfinished bytes.Buffer
}

func (s *Screen) writer(out *os.File, paint func(string) string) *lineWriter {
	w := &lineWriter{screen: s, out: out, paint: paint}
	s.writers = append(s.writers, w)
	return w
}

// Write never fails, since a terminal that is gone must not keep the child from cleaning up.
func (w *lineWriter) Write(p []byte) (int, error) {
	s := w.screen
	s.mu.Lock()
	defer s.mu.Unlock()
	w.unfinished.Write(p)
	for line := range strings.Lines(string(w.unfinished.Next(bytes.LastIndexByte(w.unfinished.Bytes(), '\n') + 1))) {
		line = strings.TrimSuffix(line, "\n")
		if status, isStatus := strings.CutPrefix(line, statusMark); isStatus {
			s.status = status
			continue
		}
		s.erase()
		fmt.Fprintln(w.out, w.paint(line))
	}
	s.draw()
	return len(p), nil
}
