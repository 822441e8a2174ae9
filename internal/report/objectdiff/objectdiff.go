// Package objectdiff compares two versions of an object as YAML, briefly enough for a person to read.
package objectdiff

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/pmezard/go-difflib/difflib"
	"sigs.k8s.io/yaml"
)

// Line is one line of a diff.
type Line struct {
	Kind Kind
	Text string
}

// Kind says which of the versions has a line.
type Kind string

// Omitted stands for lines that are not shown.
const (
	Same    Kind = "same"
	Added   Kind = "added"
	Removed Kind = "removed"
	Omitted Kind = "omitted"
)

const (
	context  = 2
	maxLines = 60
	maxWidth = 200
	// maxMatched bounds the search for common lines, whose time can grow with the cube of theirs.
	maxMatched = 500
)

// Between takes two objects as JSON, either of which may be absent. It returns nil if they look the same.
func Between(before, after json.RawMessage) []Line {
	old, current := yamlLines(before), yamlLines(after)
	// Most of a large object is the same, and this finds that in linear time.
	head, tail := 0, 0
	for head < min(len(old), len(current)) && old[head] == current[head] {
		head++
	}
	if head == len(old) && head == len(current) {
		return nil
	}
	for head+tail < min(len(old), len(current)) && old[len(old)-1-tail] == current[len(current)-1-tail] {
		tail++
	}
	head, tail = max(0, head-context), max(0, tail-context)

	lines := compare(old[head:len(old)-tail], current[head:len(current)-tail])
	if more := len(lines) - maxLines; more > 0 {
		lines = append(lines[:maxLines:maxLines], Line{Omitted, fmt.Sprintf("… %s more lines", humanize.Comma(int64(more)))})
	}
	for i := range lines {
		lines[i].Text = Clip(lines[i].Text, maxWidth)
	}
	return lines
}

func compare(old, current []string) (lines []Line) {
	add := func(kind Kind, texts ...string) {
		for _, text := range texts {
			lines = append(lines, Line{kind, text})
		}
	}
	if min(len(old), len(current)) > maxMatched {
		return compareAsSets(old, current)
	}
	for i, group := range difflib.NewMatcher(old, current).GetGroupedOpCodes(context) {
		if i > 0 {
			add(Omitted, "…")
		}
		for _, op := range group {
			if op.Tag == 'e' {
				add(Same, old[op.I1:op.I2]...)
				continue
			}
			add(Removed, old[op.I1:op.I2]...)
			add(Added, current[op.J1:op.J2]...)
		}
	}
	return lines
}

// compareAsSets lists the lines that one side has more often than the other, with no context.
func compareAsSets(old, current []string) []Line {
	only := func(kind Kind, side, other []string) (lines []Line) {
		unpaired := map[string]int{}
		for _, text := range other {
			unpaired[text]++
		}
		for _, text := range side {
			if unpaired[text]--; unpaired[text] < 0 {
				lines = append(lines, Line{kind, text})
			}
		}
		return lines
	}
	return slices.Concat(only(Removed, old, current), only(Added, current, old))
}

// yamlLines leaves out the resourceVersion, which differs between any two versions.
func yamlLines(object json.RawMessage) []string {
	if len(object) == 0 {
		return nil
	}
	text, err := yaml.JSONToYAML(object)
	if err != nil {
		// JSON admits some characters that YAML's parser does not.
		text, _ = json.MarshalIndent(object, "", " ")
	}
	return slices.DeleteFunc(strings.Split(strings.TrimSuffix(string(text), "\n"), "\n"), func(line string) bool {
		return strings.HasPrefix(line, `  resourceVersion: "`) || strings.HasPrefix(line, `  "resourceVersion": `)
	})
}

// Clip keeps about so many bytes of a text, from both of its ends.
func Clip(text string, width int) string {
	const worthCutting = 40
	if len(text) <= width+worthCutting {
		return text
	}
	head, tail := text[:width*2/3], text[len(text)-width/3:]
	return strings.ToValidUTF8(fmt.Sprintf("%s … %s more bytes … %s", head, humanize.Comma(int64(len(text)-len(head)-len(tail))), tail), "")
}
