package test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
)

const week = 7 * 24 * time.Hour

// clockCases are faults that only a moved clock shows, their correct twins, and operators that a moved clock could harm.
// Those exit if it does, which makes the run inconclusive.
func clockCases() caseTable {
	passesAWeek := func(s scenario, selection string) testCase {
		return testCase{scenario: s, args: only(selection), expect: func(r *run) { r.expectAWeekToHavePassed() }}
	}
	staysReal := func(s scenario, why string) testCase {
		s.limits = "window: 1s"
		return testCase{scenario: s, args: only("scope/created"), expect: func(r *run) {
			r.Expect(r.report.Clock).To(And(HaveField("Moved", false), HaveField("Obstacle", ContainSubstring(why))))
			r.Expect(r.output.String()).To(ContainSubstring("on the real clock"))
		}}
	}
	const created = "scope/created"
	return caseTable{
		"stamps decoys every 6 hours": {scenario: scenario{with: "sweeps-decoys"}, args: only(created), code: 1, expect: func(r *run) {
			fault{check: created, says: "is outside the filter"}.expectItsFamilyToFail(r)
			r.Expect(r.output.String()).To(MatchRegexp(`\+[67]h\d+m[\d.]+s  PATCH`))
		}},
		"stamps matches every 6 hours":        passesAWeek(scenario{with: "sweeps-matches"}, created),
		"notes a visit every 10 minutes":      failing(scenario{with: "keeps-a-diary"}, "size/growth", "size/growth", "grew"),
		"notes a visit every 6 hours":         failing(scenario{with: "keeps-a-log"}, "size/growth", "size/growth", "grew"),
		"keeps its last 100 visits":           passesAWeek(scenario{with: "keeps-a-short-diary"}, "size/growth"),
		"makes a child every hour":            endsIn(scenario{with: "piles-up-children"}, "size/growth", "warn", "on a timer and deleted none"),
		"loops once an object is 2 hours old": failing(scenario{with: "loops-when-old"}, "quiet/idle", "quiet/idle", "in a loop"),
		"patches in vain every hour":          endsIn(scenario{with: "patches-hourly"}, "quiet/idle", "warn", `about every [6-9]\d min, or 1\d0 times a week`),
		"polls every minute":                  endsIn(scenario{with: "polls"}, "quiet/idle", "pass", "^its writes stopped"),
		"spins":                               failing(scenario{with: "spins", limits: "window: 1s"}, "quiet/idle", "quiet/idle", "spins"),
		"spins on reads":                      failing(scenario{with: "spins-on-reads", limits: "window: 1s"}, "quiet/idle", "quiet/idle", "spins"),

		"sends two requests a second":    passesAWeek(scenario{with: "throttles-itself"}, ""),
		"lets each change rest for 20 s": passesAWeek(scenario{with: "lets-changes-rest"}, ""),
		"goes by creationTimestamp":      passesAWeek(scenario{with: "checks-the-age"}, "scope,quiet"),
		"renews a certificate every day": passesAWeek(scenario{with: "renews-certificates"}, "size/growth,quiet,restart"),
		"exits if it loses its Lease":    passesAWeek(scenario{with: "holds-a-lease"}, "quiet,restart"),
		"waits for a child process":      passesAWeek(scenario{with: "waits-for-a-child"}, "quiet/idle"),
		"has a neighbour with a Lease":   passesAWeek(scenario{more: "neighbours: [{name: other, command: [faulty, --with=holds-a-lease, --prefix=other]}]"}, created),
		"holds a Lease after an upgrade": passesAWeek(scenario{with: "holds-a-lease", operator: fromRelease1}, "upgrade"),

		"is told to keep the real clock": staysReal(scenario{operator: "clock: real"}, "the profile sets `clock: real`"),
	}
}

func (r *run) expectAWeekToHavePassed() {
	r.t.Helper()
	r.Expect(r.report.Clock).To(And(HaveField("Moved", true), HaveField("Obstacle", ""), HaveField("Seconds", BeNumerically(">", week.Seconds()))))
}

func TestTheClockMovesBehindALaunchScript(t *testing.T) {
	t.Parallel()
	for name, launch := range map[string]string{"that becomes the operator": "exec faulty", "that stays": "faulty"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := prepare(t, "name: faulty\noperator: {command: [./launch.sh]}\nwatches: [{sample: configmap.yaml, "+labelFilter+"}]", "--only=restart")
			r.write("launch.sh", fmt.Sprintf("#!/bin/sh\nsleep 0.2\n%s --with=checks-the-age,holds-a-lease %s\n", launch, labelFlag))
			r.finish(0).expectAWeekToHavePassed()
		})
	}
}

func TestTheClockStandsStillForAServerThatWillAnswer(t *testing.T) {
	t.Parallel()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Connection", "close")
		time.Sleep(300 * time.Millisecond)
	}))
	defer server.Close()
	s := scenario{with: "waits-for-a-server", operator: fmt.Sprintf("env: {FAULTY_SERVER: %q}", strings.TrimPrefix(server.URL, "http://"))}
	prepare(t, s.profile(), "--only=quiet/idle").finish(0).expectAWeekToHavePassed()
}
