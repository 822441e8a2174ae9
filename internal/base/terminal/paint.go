package terminal

import (
	"os"
	"regexp"
)

// A style is the parameters of an SGR escape sequence.
type style string

const (
	red    style = "1;31"
	green  style = "1;32"
	yellow style = "1;33"
	faint  style = "2"
)

var verdictStyles = map[string]style{
	"PASS": green, "FAIL": red, "ERROR": red, "WARN": yellow, "INCONCLUSIVE": yellow, "NO VERDICT": yellow, "SKIP": faint, "NOTE": faint,
	"KNOWN": yellow, "GONE": yellow, "UNUSED": yellow, "WAIVED": faint, "EXCEPTION": faint,
}

// An operator's own words are indented in a summary, so these never match them.
var (
	verdict   = regexp.MustCompile(`^(handsoff: )?(NO VERDICT|[A-Z]+)([ :].*)`)
	timestamp = regexp.MustCompile(`^\[ *[\d.]+s\]`)
)

func (s style) apply(text string) string {
	if s == "" || os.Getenv("NO_COLOR") != "" {
		return text
	}
	return "\x1b[" + string(s) + "m" + text + "\x1b[0m"
}

func paintResult(line string) string {
	parts := verdict.FindStringSubmatch(line)
	if parts == nil {
		return line
	}
	return parts[1] + verdictStyles[parts[2]].apply(parts[2]) + parts[3]
}

func paintProgress(line string) string { return timestamp.ReplaceAllStringFunc(line, faint.apply) }
