package judge

import (
	"net/http"
	"strings"
	"time"

	"github.com/handsoff-e2e/handsoff/framework/internal/base/pointer"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/framework/internal/ledger/policy"
)

// script writes a ledger by hand, for orders of events that a real cluster shows only by chance.
type script struct {
	*history.History
	revision uint64
}

const testCheck = "scope/created"

func newScript(allow ...policy.Allow) *script {
	s := &script{History: history.New()}
	s.add(ledger.Entry{Header: &ledger.Header{
		Operator: "op", Neighbours: []string{"other"}, Checks: []ledger.Check{{ID: testCheck}, {ID: CheckBystanders}},
		Policy: policy.Policy{Watches: []policy.Watch{{Kind: "ConfigMap"}}, Allow: allow},
	}})
	s.add(ledger.Entry{Tracked: &ledger.Tracked{Resource: configMap(""), Kind: "ConfigMap"}})
	s.add(ledger.Entry{Phase: &ledger.Phase{Name: ledger.PhaseStart}})
	return s
}

func configMap(name string) ledger.Ref {
	return ledger.Ref{Resource: "configmaps", Namespace: "ns", Name: name}
}

func (s *script) add(entry ledger.Entry) int {
	entry.Seq, entry.At = s.Last.Seq+1, s.Last.At+time.Millisecond
	s.Add(entry)
	return entry.Seq
}

// store records the object's next version, which is the last one with a change applied.
func (s *script) store(ref ledger.Ref, change func(*ledger.Version)) uint64 {
	version := ledger.Version{Object: ref, UID: ref.Name, Bytes: 500}
	if latest := s.Object(ref).Latest(); latest != nil {
		version = *latest.Version
		version.Bytes = latest.Bytes
	}
	s.revision++
	version.ResourceVersion, version.Changes, version.Managers = s.revision, nil, nil
	change(&version)
	s.add(ledger.Entry{Version: &version})
	return s.revision
}

func (s *script) step(action ledger.Action, ref ledger.Ref, change func(*ledger.Version)) {
	step := ledger.Step{Action: action, Object: ref, Began: s.Last.Seq}
	if change != nil {
		step.ResourceVersion = s.store(ref, change)
	}
	s.add(ledger.Entry{Step: &step})
}

// copy makes a copy whose token is its name.
func (s *script) copy(name string, role ledger.Role) ledger.Ref {
	s.add(ledger.Entry{Copy: &ledger.Copy{Token: name, Check: testCheck, Role: role, Object: configMap(name)}})
	s.step(ledger.Create, configMap(name), matching(role != ledger.Decoy))
	return configMap(name)
}

func matching(matches bool) func(*ledger.Version) {
	return func(v *ledger.Version) {
		if v.Matches, v.Why = nil, "label is absent"; matches {
			v.Matches, v.Why = []int{0}, ""
		}
	}
}

func changing(op ledger.Op, path pointer.Pointer) func(*ledger.Version) {
	return func(v *ledger.Version) { v.Changes = []ledger.Change{{Op: op, Path: path}} }
}

// write records a request that succeeds. With no change, it changes nothing.
func (s *script) write(request ledger.Request, change func(*ledger.Version)) {
	status := http.StatusOK
	if request.Verb == "create" {
		status = http.StatusCreated
	}
	seq := s.send(request)
	if change != nil {
		s.store(request.Object, change)
	}
	s.answer(seq, status, request.Object)
}

func (s *script) send(request ledger.Request) int {
	if request.Write = true; request.Operator == "" {
		request.Operator = "op"
	}
	request.Manager = request.Operator
	return s.add(ledger.Entry{Request: &request})
}

func (s *script) answer(request, status int, ref ledger.Ref) {
	response := ledger.Response{Request: request, Status: status}
	if latest := s.Object(ref).Latest(); latest != nil && response.OK() {
		response.Objects = []ledger.Item{{Namespace: ref.Namespace, Name: ref.Name, ResourceVersion: latest.ResourceVersion}}
	}
	s.add(ledger.Entry{Response: &response})
}

func patch(ref ledger.Ref) ledger.Request {
	return ledger.Request{Verb: "patch", Object: ref, Bytes: 60}
}

// finish gives each check its evidence, and ends the run.
func (s *script) finish() Judgement {
	for _, check := range s.Checks {
		s.add(ledger.Entry{Evidence: &ledger.Evidence{Check: check.ID}})
		s.add(ledger.Entry{Remark: &ledger.Remark{Check: check.ID, Kind: ledger.Ended}})
	}
	s.add(ledger.Entry{Phase: &ledger.Phase{Name: ledger.PhaseJudge}})
	return Judge(s.History)
}

func (s *script) messages() string {
	var messages []string
	for _, finding := range Findings(s.History) {
		messages = append(messages, finding.Message)
	}
	return strings.Join(messages, "\n")
}
