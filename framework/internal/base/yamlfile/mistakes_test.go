package yamlfile

import (
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"

	. "github.com/onsi/gomega"
	"golang.org/x/text/encoding/unicode"
)

// laughs nests aliases so that each line is ten times the one before.
func laughs(first string, lines int) string {
	text := head + "a0: &a0 " + first + "\n"
	for i := 1; i <= lines; i++ {
		text += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i, strings.Repeat(fmt.Sprintf("*a%d,", i-1), 10))
	}
	return text
}

func nested(depth int, inner string) string {
	return strings.Repeat("[", depth) + inner + strings.Repeat("]", depth)
}

const data = "data:\n  a: hunter2\n  b: hunter2\n  c: hunter2\n"

var mistakes = map[string]string{
	head + data + "\td: hunter2\n":                 "9: this line is indented with a tab",
	head + data + "  d:\n  \te: hunter2\n":         "10: this line is indented with a tab",
	head + data + "  a: hunter2\n":                 `9: key "a" is already set on line 6`,
	head + head:                                    `5: key "apiVersion" is already set on line 1; check for lost indentation or a missing ---`,
	head + data + " d: hunter2\n":                  "9: not valid YAML: did not find expected key; check the indentation",
	head + data + "  - hunter2\n":                  "9: not valid YAML: did not find expected key; check the indentation",
	head + data + "    d: hunter2\n":               "9: not valid YAML: mapping values are not allowed",
	head + data + "  d:hunter2\n  e: f\n":          "9: not valid YAML: could not find expected ':'",
	head + data + "  d: \"hunter2\n  e: f\n":       "9: not valid YAML: found unexpected end of stream",
	head + data + "  d: [hunter2\n  e: f\n":        "9: not valid YAML: did not find expected ',' or ']'",
	head + data + "  d: *hunter2\n":                "9: a value that starts with * is an alias",
	head + data + "  d: {{ .Values.d }}\n":         "9: this line has {{, as a template does",
	head + data + "\u00a0\u00a0d: hunter2\n":       "9: this line has a no-break space",
	head + data + "<<<<<<< HEAD\n  d: e\n":         "9: this line is a marker of a merge conflict",
	head + data + "  d: caf\xe9\n":                 "9: this line is not text in UTF-8 or UTF-16",
	head + data + "  \x1b[33md\x1b[0m: e\n":        "9: this line has a terminal's colour codes",
	head + data + "  <<: hunter2\n":                "9: << merges a mapping",
	head + data + "spec: !!int hunter2\n":          "9: this value is not what its tag !!int says",
	head + data + "spec: .nan\n":                   "9: this number has no JSON form",
	head + "data:\nkey: hunter2\n":                 `6: key "key" has lost its indentation; it belongs under "data" on line 5`,
	head + "  labels:\n    a: b\n  tier: db\n":     `7: key "tier" has lost its indentation; it belongs under "labels" on line 5`,
	head + "  lables: {a: b}\n":                    `5: metadata: unknown key "lables"; did you mean "labels"?`,
	head + "  labels: [a=b]\n":                     `5: metadata.labels: expected lines of "key: value"`,
	strings.ReplaceAll(head, "  ", ""):             `4: key "name" has lost its indentation; it belongs under "metadata" on line 3`,
	listOf(asItem(head) + asItem(head+"\ta: b\n")): "11: this line is indented with a tab",
	listOf(asItem(head) + "- kind: Pod\n"):         "7: not a Kubernetes object: it has no apiVersion",
	listOf("- " + head):                            `7: key "kind" is already set on line 4; check for lost indentation`,
	"apiVersion: v1\nitems:\n" + asItem(head):      "1: this list has no kind; kubectl prints that last, so the file may be cut short",
	"apiVersion: v1\nkind: List\nitem: []\n":       "1: a List has its objects under items",
	"NAME READY\nweb 1/1\n":                        "1: not a Kubernetes object, but plain text",
	"<!DOCTYPE html>\n<p>a: b</p>\n":               "1: this is a web page",
	"\x1f\x8b\x08\x00":                             "1: this line has a control character",

	strings.ReplaceAll(strings.ReplaceAll(listOf(asItem(head)), "  ", ""), "\n", " | |\n\n"): `1: the lines carry " | |"`,

	"// a note\n" + cleanJSON:                           "1: JSON has no comments",
	"{\n\"kind\": \"Pod\",\n\"kind\": \"Pod\"}":         `3: key "kind" is already set on line 2`,
	"{\n\"kind\": \"Pod\"\n\"data\": \"hunter2\"}":      "3: not valid JSON",
	"{\n\"kind\": \"List\",\n\"items\": [\n{\"a\": 1},": "4: the JSON ends here before it is complete",

	wide(head, unicode.LittleEndian, unicode.UseBOM) + "\n": " this file starts as UTF-16, and is cut short",
}

func TestAMistakeIsNamedWithItsLineAndCauseAndNoValue(t *testing.T) {
	for text, message := range mistakes {
		t.Run(message, func(t *testing.T) {
			_, err := objectsOf(text)
			NewWithT(t).Expect(err).To(MatchError(And(HavePrefix("f.yaml:"+message), Not(ContainSubstring("hunter2")))))
		})
	}
}

func TestAMistakeFarDownInALargeDumpHasItsLine(t *testing.T) {
	item := asItem(head + "data:\n  bulk: " + strings.Repeat("x", searchedBytes/2) + "\n")
	_, err := objectsOf(listOf(strings.Repeat(item, 3) + asItem(head+data+" d: e\n") + item))
	NewWithT(t).Expect(err).To(MatchError(HavePrefix("f.yaml:29: not valid YAML: did not find expected key")))
}

func TestWhatIsPastALimitIsRefused(t *testing.T) {
	for text, message := range map[string]string{
		laughs("x", 30):                       "12: aliases expand to more than 10,000,000 values",
		laughs(strings.Repeat("x", 1<<16), 4): "9: aliases expand to more than 256 MiB",
		head + "a: &a {b: *a}":                "5: this alias stands inside its own anchor",
		head + "a: &a {<<: *a}":               "5: this alias stands inside its own anchor",
		head + "a: " + nested(maxDepth, ""):   "5: values nest more than 200 levels deep",
		head + "a: " + nested(100_000, ""):    "5: values nest more than 200 levels deep",
		`{"a": ` + nested(100_000, "") + "}":  "1: values nest more than 200 levels deep",

		head + "a: &a " + nested(maxDepth/2, "") + "\nb: " + nested(maxDepth/2, "*a"): "6: values nest more than 200 levels deep",
	} {
		_, err := objectsOf(text)
		NewWithT(t).Expect(err).To(MatchError(HavePrefix("f.yaml:" + message)))
	}
}

func TestWhatIsWithinTheLimitsIsRead(t *testing.T) {
	for _, text := range []string{laughs("x", 4), head + "a: " + nested(maxDepth-1, "")} {
		NewWithT(t).Expect(objectsOf(text)).To(HaveLen(1))
	}
}

func TestWhatIsNoPlainFileIsRefusedUnread(t *testing.T) {
	g := NewWithT(t)
	t.Chdir(t.TempDir())
	g.Expect(os.Mkdir("folder", 0o755)).To(Succeed())
	g.Expect(syscall.Mkfifo("folder/pipe.yaml", 0o644)).To(Succeed())
	g.Expect(os.Symlink("circle", "circle")).To(Succeed())
	g.Expect(os.WriteFile("huge", nil, 0o644)).To(Succeed())
	g.Expect(os.Truncate("huge", maxFileBytes+1)).To(Succeed())

	for path, message := range map[string]string{
		"folder":   "folder/pipe.yaml: this is a pipe, a socket or a device",
		os.DevNull: os.DevNull + ": this is a pipe, a socket or a device",
		"circle":   "circle: too many levels of symbolic links",
		"huge":     "huge: this file is larger than 1.0 GiB",
	} {
		_, err := Objects(path)
		g.Expect(err).To(And(MatchError(HavePrefix(message)), Satisfy(IsError)))
	}
	_, err := Documents("folder")
	g.Expect(err).To(MatchError("folder: this is a folder, and a file is needed"))
}
