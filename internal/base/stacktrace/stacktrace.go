// Package stacktrace finds a crash's message and its innermost frames in a log. It knows those of Go, Python, Java and Node.js.
package stacktrace

import (
	"regexp"
	"slices"
	"strings"
)

const framesKept = 3

// Trace has no Frames if the text held no stack.
type Trace struct {
	Message string
	// Frames are each a function and its place, the innermost first.
	Frames []string
}

// IsWhole is false while more of the log could add to it.
func (t Trace) IsWhole() bool { return len(t.Frames) == framesKept }

// Place tells one crash from another.
func (t Trace) Place() string {
	if len(t.Frames) == 0 {
		return ""
	}
	return t.Frames[0]
}

// Function is the innermost, which stays the same when lines move.
func (t Trace) Function() string {
	function, _, _ := strings.Cut(t.Place(), " ")
	return function
}

type language struct {
	// message has the words in its last group. frame has the groups function and place.
	message, frame *regexp.Regexp
	innermostLast  bool
}

var (
	// Recovered matches the line with which Kubernetes' libraries, or net/http, log a panic and go on.
	Recovered = regexp.MustCompile(`Observed a panic|http2?: panic serving|panic: .* \[recovered\]"`)

	languages = []language{{
		message: regexp.MustCompile(`(?m)(?:"panic": ?"|panic="|panic serving \S+ |Observed a panic(?: in reconciler)?: "?|panic: |fatal error: )([^"\n]+)`),
		frame:   regexp.MustCompile(`(?m)^[ \t]*(?P<function>\w[\w./-]*\.\S+?|panic)(?:\([^()]*\))?\n\s+(?P<place>\S+\.go:\d+)`),
	}, {
		message: regexp.MustCompile(`(?s)Traceback \(most recent call last\):.*\n(\w[^\n]*(?:Error|Exception)[^\n]*)`),
		frame:   regexp.MustCompile(`File (?P<place>"[^"]+", line \d+), in (?P<function>\S+)`), innermostLast: true,
	}, {
		message: regexp.MustCompile(`(?m)^(\S[^\n]*(?:Error|Exception)[^\n]*)\n\s+at `),
		frame:   regexp.MustCompile(`(?m)^\s+at (?P<function>[^\s(]+) ?\((?P<place>[^)]+)\)`),
	}}

	// unescape undoes what a structured log does to a stack.
	unescape = strings.NewReplacer(`\n`, "\n", `\t`, "\t")
	// source is a pod's name before each line.
	source = regexp.MustCompile(`(?m)^\[[^\]\n]*\] `)
	// plumbing is a frame that passes a panic on.
	plumbing = regexp.MustCompile(`^(panic |runtime\.|k8s\.io/apimachinery/pkg/util/runtime\.)`)
)

// Parse takes the end of a log, or a log from a panic's line on.
func Parse(text string) Trace {
	text = unescape.Replace(source.ReplaceAllString(text, ""))
	for _, each := range languages {
		if at := each.message.FindStringSubmatchIndex(text); at != nil {
			return Trace{Message: strings.TrimSpace(text[at[2]:at[3]]), Frames: each.frames(text[at[0]:])}
		}
	}
	return Trace{}
}

func (l language) frames(text string) (frames []string) {
	for _, match := range l.frame.FindAllStringSubmatch(text, -1) {
		frames = append(frames, match[l.frame.SubexpIndex("function")]+" at "+match[l.frame.SubexpIndex("place")])
	}
	if l.innermostLast {
		slices.Reverse(frames)
	}
	// The frames before Go's own are those of a handler.
	if i := slices.IndexFunc(frames, func(frame string) bool {
		return strings.HasPrefix(frame, "panic ") || strings.HasPrefix(frame, "runtime.gopanic")
	}); i >= 0 {
		frames = frames[i:]
	}
	frames = slices.DeleteFunc(frames, plumbing.MatchString)
	return frames[:min(len(frames), framesKept)]
}
