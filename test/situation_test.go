package test

import (
	. "github.com/onsi/gomega"
)

// situation is a run of one check, which gets the verdict with a summary that matches. No other check may fail.
func situation(s scenario, check, verdict, summary string) testCase {
	c := testCase{scenario: s, args: only(check)}
	var failing []string
	if verdict == "fail" {
		c.code, failing = 1, []string{check}
	}
	c.expect = func(r *run) {
		r.Expect(r.report.with("fail")).To(ConsistOf(failing))
		r.Expect(r.report.with(verdict)).To(ContainElement(check))
		r.Expect(r.report.check(check).Summary).To(MatchRegexp(summary))
	}
	return c
}

// failing is a run of some checks, of which only the family of check fails, with a finding that matches says.
func failing(s scenario, selection, check, says string) testCase {
	planted := fault{scenario: s, check: check, says: says}
	return testCase{scenario: s, args: only(selection), code: 1, expect: planted.expectItsFamilyToFail}
}

// passing is a run of some checks, all of which are exercised and pass.
func passing(s scenario, selection string, checks ...string) testCase {
	return testCase{scenario: s, args: only(selection), expect: func(r *run) {
		r.Expect(r.report.with("pass")).To(ConsistOf(checks))
	}}
}
