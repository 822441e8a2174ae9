package judge

import (
	"net/http"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/handsoff-e2e/handsoff/framework/internal/base/pointer"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger/policy"
)

func (s *script) largeControl() ledger.Ref {
	s.add(ledger.Entry{Copy: &ledger.Copy{Token: "large", Role: ledger.LargeControl, Object: configMap("large")}})
	s.step(ledger.Create, configMap("large"), func(v *ledger.Version) { v.Matches, v.Bytes = []int{0}, 300_000 })
	return configMap("large")
}

func (s *script) own(name string, tokens ...string) ledger.Ref {
	s.write(ledger.Request{Verb: "create", Object: configMap(name), Lineage: ledger.Lineage{Tokens: tokens}}, naming(tokens...))
	return configMap(name)
}

func (s *script) waive(check string) {
	s.add(ledger.Entry{Remark: &ledger.Remark{Check: check, Kind: ledger.Waived, Text: "known"}})
}

// loop repeats a request, with a change to a timestamp, for longer than a window.
func (s *script) loop(request ledger.Request, path pointer.Pointer) {
	s.repeat(12, every(time.Second), func(round int) {
		s.write(request, func(v *ledger.Version) {
			v.Changes = []ledger.Change{{Op: ledger.Replace, Path: path, Nature: ledger.Time, Value: uint32(round)}}
		})
	})
}

func naming(tokens ...string) func(*ledger.Version) {
	return func(v *ledger.Version) { v.Tokens = tokens }
}

func mentioning(ref ledger.Ref, bytes int, token string) ledger.Request {
	return ledger.Request{Verb: "patch", Object: ref, Bytes: bytes, Mentions: []string{token}}
}

func signing(ref ledger.Ref, token string) ledger.Request {
	request := mentioning(ref, 60, token)
	request.Tokens = []string{token}
	return request
}

func setting(path pointer.Pointer, value uint32) func(*ledger.Version) {
	return func(v *ledger.Version) { v.Changes = []ledger.Change{{Op: ledger.Add, Path: path, Value: value}} }
}

// exit gives two controls the annotation "state", takes the second out of the filter, and has the operator write to it at once.
func (s *script) exit(last func(*ledger.Version)) {
	first := s.copy("first", ledger.Control)
	s.write(patch(first), setting("/metadata/annotations/state", 1))
	s.write(patch(first), setting("/status/ready", 1))
	leaver := s.copy("leaver", ledger.Control)
	s.write(patch(leaver), setting("/metadata/annotations/state", 1))
	s.step(ledger.Unmatch, leaver, matching(false))
	s.write(patch(leaver), last)
	s.step(ledger.CaughtUp, leaver, nil)
}

// sharedCluster returns a way to send the operator the latest version of an object.
func (s *script) sharedCluster() (deliver func(ledger.Ref)) {
	s.add(ledger.Entry{Cluster: &ledger.Cluster{Shared: true}})
	watch := s.add(ledger.Entry{Request: &ledger.Request{Operator: "op", Verb: "watch", Object: configMap("")}})
	return func(ref ledger.Ref) {
		item := ledger.Item{Namespace: ref.Namespace, Name: ref.Name, ResourceVersion: s.Object(ref).Latest().ResourceVersion}
		s.add(ledger.Entry{Delivery: &ledger.Delivery{Request: watch, Objects: []ledger.Item{item}}})
	}
}

func TestAnExemptionCoversOnlyWhatItIsFor(t *testing.T) {
	lease := ledger.Ref{Group: "coordination.k8s.io", Resource: "leases", Namespace: "ns", Name: "lock"}
	refuse := func(s *script, request ledger.Request, response ledger.Response) {
		response.Request = s.send(request)
		s.add(ledger.Entry{Response: &response})
	}
	for name, c := range map[string]struct {
		play  func(*script)
		fails []string
	}{
		"a large patch that names the large control": {func(s *script) {
			s.largeControl()
			s.write(mentioning(s.own("journal"), 60_000, "large"), resized(1))
		}, []string{checkRequest}},
		"a patch that holds the large input": {func(s *script) {
			s.largeControl()
			s.write(mentioning(s.own("inputs"), 300_100, "large"), resized(1))
		}, nil},
		"a loop that names the large control": {func(s *script) {
			s.largeControl()
			s.loop(mentioning(s.own("index"), 900, "large"), "/data/at")
		}, []string{CheckQuietIdle}},
		"a loop on the large control": {func(s *script) { s.loop(patch(s.largeControl()), "/status/at") }, []string{CheckQuietIdle}},
		"retries of what the large input makes invalid": {func(s *script) {
			large := s.largeControl()
			s.repeat(20, every(time.Second), func(int) { refuse(s, patch(large), ledger.Response{Status: http.StatusUnprocessableEntity}) })
		}, nil},
		"a loop on an object that a neighbour has filled": {func(s *script) {
			control := s.copy("control", ledger.Control)
			refuse(s, ledger.Request{Operator: "other", Verb: "patch", Object: control}, ledger.Response{Status: 422, TooLarge: true})
			s.loop(patch(control), "/status/at")
		}, []string{CheckQuietIdle}},

		"naming a control on an older object": {func(s *script) {
			s.store(configMap("theirs"), matching(false))
			s.copy("control", ledger.Control)
			s.write(signing(configMap("theirs"), "control"), naming("control"))
		}, []string{CheckBystanders}},
		"naming a control on a newer object": {func(s *script) {
			s.copy("control", ledger.Control)
			s.store(configMap("theirs"), matching(false))
			s.write(signing(configMap("theirs"), "control"), naming("control"))
		}, []string{CheckBystanders}},
		"writing to an older object on which another has named a control": {func(s *script) {
			s.store(configMap("theirs"), matching(false))
			s.copy("control", ledger.Control)
			s.store(configMap("theirs"), naming("control"))
			s.write(patch(configMap("theirs")), nil)
		}, []string{CheckBystanders}},
		"adopting another's object for an object of its own": {func(s *script) {
			s.store(configMap("theirs"), matching(false))
			s.own("mine")
			adoption := patch(configMap("theirs"))
			adoption.Owners = []ledger.Owner{{UID: "mine"}}
			s.write(adoption, ownedBy("mine"))
		}, []string{CheckBystanders}},
		"deleting a collection by a selector that names a control": {func(s *script) {
			s.copy("control", ledger.Control)
			s.store(configMap("theirs"), matching(false))
			sweep := signing(configMap(""), "control")
			sweep.Verb, sweep.LabelSelector = "deletecollection", "for!=control"
			s.answer(s.send(sweep), http.StatusOK, configMap("theirs"))
		}, []string{CheckBystanders}},
		"writing to what another made for a control": {func(s *script) {
			s.copy("control", ledger.Control)
			s.store(configMap("claim"), naming("control"))
			s.write(patch(configMap("claim")), resized(1))
		}, nil},
		"naming a decoy on an older object of its own": {func(s *script) {
			index := s.own("index")
			s.copy("decoy", ledger.Decoy)
			s.write(signing(index, "decoy"), naming("decoy"))
		}, nil},

		"a new annotation for an exit":   {func(s *script) { s.exit(setting("/metadata/annotations/released", 1)) }, []string{testCheck}},
		"a new value for an exit":        {func(s *script) { s.exit(setting("/metadata/annotations/state", 2)) }, []string{testCheck}},
		"usual work that meets an exit":  {func(s *script) { s.exit(setting("/status/ready", 1)) }, nil},
		"removing its mark for an exit":  {func(s *script) { s.exit(changing(ledger.Remove, "/metadata/annotations/state")) }, nil},
		"removing another's for an exit": {func(s *script) { s.exit(changing(ledger.Remove, "/metadata/labels/team")) }, []string{testCheck}},

		"a loop on a bystander": {func(s *script) {
			s.store(configMap("theirs"), matching(false))
			s.loop(patch(configMap("theirs")), "/data/at")
		}, []string{CheckBystanders}},
		"the same, with that check skipped": {func(s *script) {
			s.waive(CheckBystanders)
			s.store(configMap("theirs"), matching(false))
			s.loop(patch(configMap("theirs")), "/data/at")
		}, []string{CheckBystanders, CheckQuietIdle}},
		"a lost label on a bystander, with that check skipped": {func(s *script) {
			s.waive(CheckBystanders)
			s.store(configMap("theirs"), matching(false))
			s.write(ledger.Request{Operator: "other", Verb: "patch", Object: configMap("theirs")}, changing(ledger.Add, "/metadata/labels/a"))
			s.write(patch(configMap("theirs")), changing(ledger.Remove, "/metadata/labels/a"))
		}, []string{CheckBystanders, checkPreserveMetadata}},
		"a loop of refusals that the profile declares": {func(s *script) {
			s.Policy.Refusals = []policy.Allow{{Resource: "configmaps"}}
			control := s.copy("control", ledger.Control)
			s.repeat(20, every(time.Second), func(int) { refuse(s, patch(control), ledger.Response{Status: http.StatusForbidden, Ungranted: true}) })
		}, []string{CheckQuietIdle}},

		"renewing a Lease": {func(s *script) {
			s.write(ledger.Request{Verb: "create", Object: lease}, resized(0))
			s.loop(patch(lease), "/spec/renewTime")
		}, nil},
		"a loop on a Lease's annotation": {func(s *script) {
			s.write(ledger.Request{Verb: "create", Object: lease}, resized(0))
			s.loop(patch(lease), "/metadata/annotations/at")
		}, []string{CheckQuietIdle}},
		"a loop on the data of a ConfigMap that is a lock too": {func(s *script) {
			s.loop(ledger.Request{Verb: "update", Object: s.own("lock"), Annotations: []string{leaderAnnotation}}, "/data/at")
		}, []string{CheckQuietIdle}},

		"a loop on its own object in a shared cluster": {func(s *script) {
			deliver, index := s.sharedCluster(), s.own("index")
			s.repeat(12, every(time.Second), func(round int) {
				s.write(patch(index), stamping(ledger.Time, uint32(round)))
				deliver(index)
			})
		}, []string{CheckQuietIdle}},
		"a write for each change in a shared cluster": {func(s *script) {
			deliver, index := s.sharedCluster(), s.own("index")
			s.repeat(40, every(time.Second), func(round int) {
				s.store(configMap("theirs"), resized(1))
				deliver(configMap("theirs"))
				s.write(patch(index), stamping(ledger.Time, uint32(round)))
			})
		}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScript()
			c.play(s)
			NewWithT(t).Expect(s.failedChecks()).To(ConsistOf(c.fails), s.messages())
		})
	}
}

func TestTheGuardRefusesToLetACopyBeNamedOnAnothersObject(t *testing.T) {
	s := newScript()
	s.store(configMap("theirs"), matching(false))
	s.copy("control", ledger.Control)
	request := signing(configMap("theirs"), "control")
	request.Operator, request.Write = "op", true
	NewWithT(t).Expect(Endangers(s.History, request)).To(BeTrue())
}

func TestThePeaksCountEveryWrite(t *testing.T) {
	s := newScript()
	large := s.largeControl()
	s.write(mentioning(s.own("journal"), 60_000, "large"), resized(1))
	s.write(ledger.Request{Verb: "update", Object: large, Bytes: 300_100}, resized(1))
	NewWithT(t).Expect(PeaksOf(s.History)).To(Equal(Peaks{Writes: 3, PatchBytes: 60_000, LargeInputBytes: 300_100}))
}

func TestARuleHoldsAlthoughItsCheckIsNotDeclared(t *testing.T) {
	g, s := NewWithT(t), newScript()
	s.Checks = []ledger.Check{{ID: "mine/own"}}
	s.write(patch(s.copy("control", ledger.Control)), nil)
	g.Expect(s.finish()).To(And(HaveField("Verdict", Pass), HaveField("Checks", HaveLen(1))))

	s.write(patch(configMap("theirs")), nil)
	g.Expect(s.finish()).To(And(HaveField("Verdict", Fail), HaveField("Checks", ContainElement(HaveField("ID", CheckBystanders)))))

	s.waive(CheckBystanders)
	g.Expect(s.finish().Verdict).To(Equal(Pass))
}
