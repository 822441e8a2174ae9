package test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

// tutorialBlock matches what a reader applies, and what a reader types with its output.
var tutorialBlock = regexp.MustCompile("(?ms)^```(diff|console)\n(.*?)^```")

// varying matches what differs between runs: the names of copies, times, sizes, and which decoy was written first.
var varying = regexp.MustCompile(`\w{7}/blog-decoy-\w+|\d+\.\d+ ?s\b|\d+ B\b|why excluded  label sites.example/managed is .*`)

// conflict matches a first try that lost its race with the harness, which gives each decoy a status.
var conflict = regexp.MustCompile(`.* -> 409 .*\n`)

func TestTheTutorialIsTrue(t *testing.T) {
	t.Parallel()
	r := prepare(t, "")
	page, err := os.ReadFile("../docs/tutorial.md")
	r.Expect(err).To(Succeed())
	example := filepath.Join(cloneForTutorial(t), "examples/sites")

	blocks := tutorialBlock.FindAllStringSubmatch(string(page), -1)
	r.Expect(blocks).NotTo(BeEmpty())
	for _, block := range blocks {
		language, text := block[1], block[2]
		script, shown := "git apply --recount", ""
		if language == "console" {
			script, shown = splitSession(text)
		}
		var printed, progress strings.Builder
		shell := exec.Command("sh", "-c", script)
		shell.Dir, shell.Env = example, r.Env
		shell.Stdin, shell.Stdout, shell.Stderr = strings.NewReader(text), &printed, &progress
		r.Expect(shell.Run()).To(Succeed(), "%s\n%s%s", text, &progress, &printed)
		r.Expect(normalised(printed.String())).To(MatchRegexp(patternOf(shown)), "%s\n%s%s", text, &progress, &printed)
	}
	r.Eventually(r.leftovers, "30s").Should(BeEmpty(), "left behind")
}

// cloneForTutorial copies the files that the tutorial uses, so that it changes none of the checkout's.
func cloneForTutorial(t *testing.T) string {
	g, clone := NewWithT(t), t.TempDir()
	for _, folder := range []string{"examples/sites", "kubetest-config"} {
		g.Expect(os.CopyFS(filepath.Join(clone, folder), os.DirFS(filepath.Join("..", folder)))).To(Succeed())
	}
	for _, file := range []string{"go.mod", "go.sum"} {
		content, err := os.ReadFile(filepath.Join("..", file))
		g.Expect(err).To(Succeed())
		g.Expect(os.WriteFile(filepath.Join(clone, file), content, 0o644)).To(Succeed())
	}
	// git apply reads paths differently below the root of a repository.
	g.Expect(exec.Command("git", "init", clone).Run()).To(Succeed())
	return clone
}

func splitSession(session string) (script, shown string) {
	for line := range strings.Lines(session) {
		if command, isTyped := strings.CutPrefix(line, "$ "); isTyped {
			script += command
		} else {
			shown += line
		}
	}
	return script, shown
}

func normalised(output string) string {
	output = strings.ReplaceAll(conflict.ReplaceAllString(output, ""), "tried to write", "wrote")
	return varying.ReplaceAllString(output, "_")
}

// patternOf lets a line of three dots stand for any lines.
func patternOf(shown string) string {
	pattern := `\A`
	for line := range strings.Lines(normalised(shown)) {
		if line == "...\n" {
			pattern += `(.*\n)*`
		} else {
			pattern += regexp.QuoteMeta(line)
		}
	}
	return pattern + `\z`
}
