package yamlfile

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"slices"
	"sort"
	"strconv"
	"strings"
)

// byLine has the causes that the faulty line shows.
var byLine = []struct {
	shape *regexp.Regexp
	cause string
}{
	{regexp.MustCompile(`^ *\t`), "this line is indented with a tab; YAML needs spaces"},
	{regexp.MustCompile(`^ *-\t`), "this line has a tab after its dash; YAML needs a space"},
	{regexp.MustCompile("\u00a0"), noBreakSpace},
	{regexp.MustCompile("^```"), "this line is a Markdown fence, not YAML; remove it"},
	{regexp.MustCompile(`^(<{7}|={7}|>{7})`), "this line is a marker of a merge conflict; resolve that"},
	{regexp.MustCompile(`^ *\{\{`), unrendered},
}

const (
	noBreakSpace = "this line has a no-break space, as text copied from a web page may; YAML needs a plain one"
	unrendered   = "this line has {{, as a template does; render the template, or put the value in quotes"
)

var (
	parserMessage = regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)`)
	badAlias      = regexp.MustCompile(`^unknown anchor|alphabetic or numeric`)
	webPage       = regexp.MustCompile(`(?i)^\s*<(!doctype html|html)`)
)

// syntaxError never quotes the text, which may be a Secret's.
func syntaxError(path string, text []byte, err error) error {
	if mistake, isJSON := errors.AsType[jsonError](err); isJSON {
		switch at := (Position{path, mistake.line}); {
		case errors.Is(err, errTooDeep):
			return tooDeep(at)
		case errors.Is(err, io.ErrUnexpectedEOF):
			return at.Errorf("the JSON ends here before it is complete; the file is cut short, or lacks a closing bracket")
		case strings.Contains(err.Error(), "character '/'"):
			return at.Errorf("JSON has no comments; remove this one")
		default:
			return at.Errorf("not valid JSON: %v", err)
		}
	}
	if webPage.Match(text) {
		return Position{path, 1}.Errorf("this is a web page; save the raw file instead")
	}

	named, problem := splitMessage(err)
	if strings.HasPrefix(problem, errTooDeep.Error()) {
		return tooDeep(Position{path, max(named, 1)})
	}
	lines := slices.Collect(bytes.Lines(text))
	line := faultyLine(text, lines, named, problem)
	// A line with no colon is often only noticed on the next.
	for _, suspect := range []int{line, max(line-1, 0)} {
		for _, known := range byLine {
			if known.shape.Match(lines[suspect]) {
				return Position{path, suspect + 1}.Errorf("%s", known.cause)
			}
		}
	}
	at := Position{path, line + 1}
	// Here the parser's own message would quote the value.
	if badAlias.MatchString(problem) {
		return at.Errorf("a value that starts with * is an alias, and this one has no anchor; put a glob in quotes")
	}
	return at.Errorf("not valid YAML: %s; check the indentation, the colon and the quotes", problem)
}

func splitMessage(err error) (line int, problem string) {
	parts := parserMessage.FindStringSubmatch(err.Error())
	line, _ = strconv.Atoi(parts[1])
	return line, parts[2]
}

// searchedBytes bounds the text that is parsed again and again to find a line.
const searchedBytes = 1 << 20

// faultyLine returns the index of the first line with which the text has the problem.
// The parser names the start of the block around it, which may be far above.
func faultyLine(text []byte, lines [][]byte, named int, problem string) int {
	first := min(max(named-1, 0), len(lines)-1)
	// In a large file, what lies before the last item that starts above the line is left out.
	start := 0
	if len(text) > searchedBytes {
		for start = first; start > 0 && !bytes.HasPrefix(lines[start], []byte("- ")); {
			start--
		}
	}
	end := first
	for size := 0; end < len(lines) && size < searchedBytes; end++ {
		size += len(lines[end])
	}
	found := first + sort.Search(end-first, func(i int) bool {
		part := bytes.Join(lines[start:first+i+1], nil)
		if len(part) > 2*searchedBytes {
			return false
		}
		_, err := parseYAML(part)
		if err == nil {
			return false
		}
		_, again := splitMessage(err)
		return again == problem
	})
	if found == end {
		return first
	}
	return found
}
