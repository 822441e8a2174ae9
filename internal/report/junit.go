package report

import (
	"cmp"
	"encoding/xml"
	"slices"
	"strings"
	"time"

	"github.com/handsoff-e2e/handsoff/internal/judge"
)

type junitSuites struct {
	XMLName xml.Name   `xml:"testsuites"`
	Suite   junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name      string      `xml:"name,attr"`
	Tests     int         `xml:"tests,attr"`
	Failures  int         `xml:"failures,attr"`
	Errors    int         `xml:"errors,attr"`
	Skipped   int         `xml:"skipped,attr"`
	Time      float64     `xml:"time,attr"`
	Timestamp string      `xml:"timestamp,attr"`
	Cases     []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name       string           `xml:"name,attr"`
	Class      string           `xml:"classname,attr"`
	Time       float64          `xml:"time,attr"`
	Properties *[]junitProperty `xml:"properties>property"`
	Failure    *junitMessage    `xml:"failure"`
	Skipped    *junitMessage    `xml:"skipped"`
	SystemOut  string           `xml:"system-out,omitempty"`
}

// junitProperty is a number, which TestGrid can plot.
type junitProperty struct {
	Name  string `xml:"name,attr"`
	Value int    `xml:"value,attr"`
}

type junitMessage struct {
	Message string `xml:"message,attr"`
	Type    string `xml:"type,attr,omitempty"`
	Text    string `xml:",chardata"`
}

// runCase carries what belongs to no check, so that a run which is not a pass is never all green.
const runCase = "handsoff/run"

func (r Report) junit() ([]byte, error) {
	suite := junitSuite{Name: "handsoff", Time: r.Seconds, Timestamp: r.Started.Format(time.RFC3339)}
	run := Check{ID: runCase, Verdict: judge.Pass, Summary: r.Cluster, Seconds: r.Seconds, Began: true}
	for _, each := range slices.Concat(r.ReachLines(), r.StaleLines()) {
		run.Notes = append(run.Notes, each.Label+": "+each.Text)
	}
	run.Notes = append(run.Notes, r.Notes...)
	if r.Reason != "" {
		run.Verdict, run.Summary = cmp.Or(r.ReasonIs, judge.Error), r.Reason
	}
	for _, check := range slices.Concat([]Check{run}, r.Chores, r.Checks) {
		testCase := r.junitCase(check)
		if suite.Tests++; testCase.Failure != nil {
			suite.Failures++
		} else if testCase.Skipped != nil {
			suite.Skipped++
		}
		suite.Cases = append(suite.Cases, testCase)
	}
	body, err := xml.MarshalIndent(junitSuites{Suite: suite}, "", "  ")
	return []byte(xml.Header + string(body) + "\n"), err
}

// properties say how close a case came to its limits. A run that never started has none, as its zeros would bend a plot.
func (r Report) properties(id string) *[]junitProperty {
	if r.Peaks.Writes == 0 {
		return nil
	}
	patch, update := junitProperty{"patchBytes", r.Peaks.PatchBytes}, junitProperty{"updateBytes", r.Peaks.UpdateBytes}
	annotations := junitProperty{"annotationBytes", r.Peaks.AnnotationBytes}
	return map[string]*[]junitProperty{
		runCase:            {{"writes", r.Peaks.Writes}, patch, update, annotations},
		"size/request":     {patch, update},
		"size/annotations": {annotations},
	}[id]
}

func (r Report) junitCase(check Check) junitCase {
	summary := Printable(check.Summary)
	headline, _, _ := strings.Cut(summary, "\n")
	testCase := junitCase{
		Name: check.ID, Class: "handsoff", Time: check.Seconds, Properties: r.properties(check.ID), SystemOut: Printable(strings.Join(check.Notes, "\n")),
	}
	for _, exception := range check.Exceptions {
		testCase.SystemOut = strings.TrimSpace(testCase.SystemOut + "\nexception, " + Printable(exception.String()))
	}
	testCase.SystemOut = strings.TrimSpace(testCase.SystemOut + "\n" + r.Accepted(check))
	if check.Summary == r.Reason && !strings.HasPrefix(check.ID, "handsoff/") {
		// The whole text, which may quote a log, stands with the run and the step.
		summary = headline
	}
	// A broken cluster then shows as two red cases, and not as a wall of them.
	if check.Verdict == judge.Error && !check.Began {
		check.Verdict, headline, summary = judge.Skip, "not run: "+headline, "not run: "+headline
	}

	// Spyglass shows the text of a <failure>, and not of an <error>.
	switch verdict := string(check.Verdict); check.Verdict {
	case judge.Fail:
		testCase.Failure = &junitMessage{Message: headline, Type: verdict, Text: r.Failure(check)}
	case judge.Inconclusive, judge.Error:
		testCase.Failure = &junitMessage{Message: verdict + ": " + headline, Type: verdict, Text: verdict + ": " + summary}
	case judge.Skip:
		testCase.Skipped = &junitMessage{Message: headline, Text: summary}
	case judge.Pass, judge.Warn:
		testCase.SystemOut = strings.TrimSpace(verdict + ": " + summary + "\n" + testCase.SystemOut)
	}
	return testCase
}
