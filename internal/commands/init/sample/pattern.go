package sample

import (
	"regexp"
	"regexp/syntax"
	"strings"
)

// matching returns preferred if the pattern takes it, and else a short text that it does.
func matching(pattern, preferred string) string {
	parsed, err := syntax.Parse(pattern, syntax.Perl)
	if matches, _ := regexp.MatchString(pattern, preferred); matches || err != nil {
		return preferred
	}
	return spell(parsed)
}

func spell(pattern *syntax.Regexp) (text string) {
	switch pattern.Op {
	case syntax.OpLiteral:
		return string(pattern.Rune)
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return "a"
	case syntax.OpCharClass:
		return pick(pattern.Rune)
	case syntax.OpCapture, syntax.OpPlus, syntax.OpAlternate:
		return spell(pattern.Sub[0])
	case syntax.OpRepeat:
		return strings.Repeat(spell(pattern.Sub[0]), pattern.Min)
	case syntax.OpConcat:
		for _, part := range pattern.Sub {
			text += spell(part)
		}
	}
	return text
}

// pick takes pairs of a first and a last character, and prefers one that reads well.
func pick(ranges []rune) string {
	for _, char := range "a1A" {
		for i := 0; i+1 < len(ranges); i += 2 {
			if ranges[i] <= char && char <= ranges[i+1] {
				return string(char)
			}
		}
	}
	return string(ranges[:min(1, len(ranges))])
}
