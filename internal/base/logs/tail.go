package logs

import (
	"regexp"
	"slices"
	"strings"
)

const (
	// A tail has tailLines that are no part of a stack trace, and longestTail in all.
	tailLines, longestTail = 15, 50
	tailWidth              = 300
	// Go and Java put the frame that failed first, and Python last.
	firstFrames, lastFrames = 8, 3
)

// Tail returns the last lines, for a message. It shortens stack traces, since the cause of a crash stands above them.
func (l *Log) Tail() string { return l.TailOf(l.masked()) }

// TailOf is Tail for output that was read in another way.
func (l *Log) TailOf(output []byte) string {
	text := []byte(strings.TrimSpace(string(l.secrets.Mask(output))))
	lines := strings.Split(string(text), "\n")
	if l.shared.Load() {
		text = sourcePrefix.ReplaceAll(text, nil)
	}
	isFrame := framesIn(strings.Split(string(text), "\n"))

	var tail []string
	for end, told := len(lines), 0; end > 0 && told < tailLines && len(tail) < longestTail; told++ {
		start := end - 1
		for start > 0 && isFrame[start] {
			start--
		}
		tail = slices.Concat(lines[start:start+1], shortened(lines[start+1:end]), tail)
		end = start
	}
	for i, line := range tail {
		if len(line) > tailWidth {
			tail[i] = line[:tailWidth] + " ..."
		}
	}
	return strings.ToValidUTF8(strings.Join(tail, "\n"), "")
}

var (
	// frame matches an empty or an indented line, and what else Go puts in a dump: a goroutine's heading, or a register.
	frame = regexp.MustCompile(`^(\s|$|goroutine \d+ |\.\.\.\d* ?\w* frames elided|\w+ +0x[0-9a-f]+$)`)
	// goFile matches the line that follows the name of a Go function, which is not indented.
	goFile = regexp.MustCompile(`^\t\S+\.(go|s):\d+`)
	// goPanic may follow a pod's name.
	goPanic = regexp.MustCompile(`^(\[.*\] )?panic\(`)
)

func framesIn(lines []string) []bool {
	isFrame := make([]bool, len(lines))
	for i, line := range lines {
		isFrame[i] = frame.MatchString(line) || i+1 < len(lines) && goFile.MatchString(lines[i+1])
	}
	return isFrame
}

func shortened(frames []string) []string {
	// The frames between a goroutine's heading and Go's own panic are those of handlers.
	if at := slices.IndexFunc(frames, goPanic.MatchString); at > 0 && len(frames) > firstFrames+1+lastFrames {
		frames = frames[min(at+2, len(frames)):]
	}
	if len(frames) <= firstFrames+1+lastFrames {
		return frames
	}
	return slices.Concat(frames[:firstFrames], []string{"\t..."}, frames[len(frames)-lastFrames:])
}
