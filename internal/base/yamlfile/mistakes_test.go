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
	head + data + "\td: hunter2\n":             "f.yaml: not valid YAML: line 8: found a tab character",
	head + data + "  a: hunter2\n":             `f.yaml:9: key "a" is already set on line 6`,
	head + head:                                `f.yaml:5: key "apiVersion" is already set on line 1; check for lost indentation or a missing ---`,
	head + data + "    d: hunter2\n":           "f.yaml: not valid YAML: line 9: mapping values are not allowed",
	head + data + "  d: \"hunter2\n  e: f\n":   "f.yaml: not valid YAML: line 9: found unexpected end of stream",
	head + data + "  d: *hunter2\n":            "f.yaml: not valid YAML: unknown anchor 'hu...'",
	head + data + "  d: {{ .Values.d }}\n":     "f.yaml:9: a key must be a single value; if this is a template, render it",
	head + data + "\u00a0\u00a0d: hunter2\n":   "f.yaml:9: this line is indented with a no-break space",
	head + data + "  d: caf\xe9\n":             "f.yaml: this is not text in UTF-8, or in UTF-16 with a byte order mark",
	head + data + "  \x1b[33md\x1b[0m: e\n":    "f.yaml: not valid YAML: control characters are not allowed",
	head + data + "  <<: hunter2\n":            "f.yaml:9: << merges a mapping",
	head + data + "spec: !!int hunter2\n":      "f.yaml:9: this value is not what its tag !!int says",
	head + data + "spec: .nan\n":               "f.yaml:9: this number has no JSON form",
	head + "data:\nkey: hunter2\n":             `f.yaml:6: key "key" has lost its indentation; it belongs under "data" on line 5`,
	head + "  labels:\n    a: b\n  tier: db\n": `f.yaml:7: key "tier" has lost its indentation; it belongs under "labels" on line 5`,
	head + "  lables: {a: b}\n":                `f.yaml:5: metadata: unknown key "lables"; did you mean "labels"?`,
	head + "  labels: [a=b]\n":                 `f.yaml:5: metadata.labels: expected lines of "key: value"`,
	strings.ReplaceAll(head, "  ", ""):         `f.yaml:4: key "name" has lost its indentation; it belongs under "metadata" on line 3`,
	listOf(asItem(head) + "- kind: Pod\n"):     "f.yaml:7: not a Kubernetes object: it has no apiVersion",
	listOf("- " + head):                        `f.yaml:7: key "kind" is already set on line 4; check for lost indentation`,
	"apiVersion: v1\nitems:\n" + asItem(head):  "f.yaml:1: this list has no kind; kubectl prints that last, so the file may be cut short",
	"apiVersion: v1\nkind: List\nitem: []\n":   "f.yaml:1: a List has its objects under items",
	"NAME READY\nweb 1/1\n":                    "f.yaml:1: not a Kubernetes object, but plain text",
	"<!DOCTYPE html>\n<p>a: b</p>\n":           "f.yaml: not valid YAML: line 2: mapping values are not allowed",
	"\x1f\x8b\x08\x00":                         "f.yaml: this is not text in UTF-8",

	// Text that was copied from a web page's table, and UTF-16 with no mark.
	strings.ReplaceAll(strings.ReplaceAll(listOf(asItem(head)), "  ", ""), "\n", " | |\n\n"): "f.yaml: not valid YAML: line 3: did not find expected comment",
	wide(head, unicode.LittleEndian)[2:]:                                                     "f.yaml: not valid YAML: control characters are not allowed",

	"{\n\"kind\": \"Pod\"\n\"data\": \"hunter2\"}":      "f.json:3: not valid JSON: invalid character",
	"{\n\"kind\": \"List\",\n\"items\": [\n{\"a\": 1},": "f.json: not valid JSON: unexpected EOF",
	strings.Replace(cleanJSON, `"name"`, `"tier"`, 1):   `f.json: metadata: unknown key "tier"`,
}

func TestAMistakeIsNamedWithItsFileAndCauseAndNoValue(t *testing.T) {
	t.Chdir(t.TempDir())
	for text, message := range mistakes {
		t.Run(message, func(t *testing.T) {
			_, err := objectsOf(text)
			NewWithT(t).Expect(err).To(MatchError(And(HavePrefix(message), Not(ContainSubstring("hunter2")))))
		})
	}
}

func TestAMistakeFarDownInALargeDumpHasItsLine(t *testing.T) {
	t.Chdir(t.TempDir())
	for mistake, message := range map[string]string{
		asItem(head+data+"    d: e\n") + bulky: "f.yaml: not valid YAML: line 25: mapping values are not allowed",
		"- kind: Pod\n" + bulky:                "f.yaml:17: not a Kubernetes object",
		"apiVersion: v1\n":                     `f.yaml:17: key "apiVersion" is already set on line 1`,
	} {
		_, err := objectsOf(listOf(bulky + bulky + mistake))
		NewWithT(t).Expect(err).To(MatchError(HavePrefix(message)))
	}
}

func TestWhatIsPastALimitIsRefused(t *testing.T) {
	t.Chdir(t.TempDir())
	for text, message := range map[string]string{
		laughs("x", 30):                       "f.yaml:12: aliases expand to more than 10,000,000 values",
		laughs(strings.Repeat("x", 1<<16), 4): "f.yaml:9: aliases expand to more than 256 MiB",
		head + "a: &a {b: *a}":                "f.yaml:5: values nest more than 200 levels deep",
		head + "a: &a {<<: *a}":               "f.yaml:5: values nest more than 200 levels deep",
		head + "a: " + nested(maxDepth, ""):   "f.yaml:5: values nest more than 200 levels deep",
		head + "a: " + nested(100_000, ""):    "f.yaml: not valid YAML: line 5: exceeded max depth",
		`{"a": ` + nested(maxDepth, "") + "}": "f.json: values nest more than 200 levels deep",
		`{"a": ` + nested(100_000, "") + "}":  "f.json:1: not valid JSON: invalid character '[' exceeded max depth",

		head + "a: &a " + nested(maxDepth/2, "") + "\nb: " + nested(maxDepth/2, "*a"): "f.yaml:6: values nest more than 200 levels deep",
	} {
		_, err := objectsOf(text)
		NewWithT(t).Expect(err).To(MatchError(HavePrefix(message)))
	}
}

func TestWhatIsWithinTheLimitsIsRead(t *testing.T) {
	t.Chdir(t.TempDir())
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
