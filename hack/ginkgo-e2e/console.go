//go:build linux

package main

import (
	"bytes"
	"io"
	"regexp"
)

// tailBytes is less than the 10,000 at which TestGrid's parser cuts a text.
const tailBytes = 8 << 10

var (
	colour = regexp.MustCompile(`\x1b\[[0-9;]*m`)
	// stackHeading opens a goroutine in one of Ginkgo's progress reports, and an empty line ends it.
	stackHeading = regexp.MustCompile(`^ +goroutine \d+ \[.*\]\n$`)
)

// console passes output on, and keeps its end for the report.
type console struct {
	out io.Writer
	// aborted is true once Ginkgo's stack traces, 300 lines for each process, only say that it was interrupted.
	aborted func() bool

	last, line []byte
	inStack    bool
}

func (c *console) Write(p []byte) (int, error) {
	c.last = append(c.last, p...)
	c.last = c.last[max(0, len(c.last)-tailBytes):]
	if !c.aborted() {
		c.show(p)
		return len(p), nil
	}
	for piece := range bytes.Lines(p) {
		if c.line = append(c.line, piece...); bytes.HasSuffix(piece, []byte("\n")) {
			c.endLine()
		}
	}
	return len(p), nil
}

func (c *console) endLine() {
	switch {
	case stackHeading.Match(c.line):
		c.inStack = true
	case c.inStack && len(bytes.TrimSpace(c.line)) == 0:
		c.inStack = false
	case !c.inStack || !bytes.HasPrefix(c.line, []byte("    ")):
		c.inStack = false
		c.show(c.line)
	}
	c.line = nil
}

// show ignores errors, as the run must go on to its cleanup when nobody reads any more.
func (c *console) show(text []byte) { _, _ = c.out.Write(text) }

// end shows what is left, and returns the end of all output.
func (c *console) end() string {
	c.endLine()
	return string(colour.ReplaceAll(c.last, nil))
}
