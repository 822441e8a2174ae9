package judge

import (
	"cmp"

	"github.com/handsoff-e2e/handsoff/internal/base/pointer"
	"github.com/handsoff-e2e/handsoff/internal/judge/rule"
	"github.com/handsoff-e2e/handsoff/internal/ledger/policy"
)

// This file decides which findings have one cause.

func areaOf(field string) string {
	if pointer.Pointer(field).Within("/status") {
		return "/status"
	}
	return field
}

// group is the findings with one Act, on fields that are written together.
type group struct {
	signatures map[policy.Signature]bool
	findings   []*rule.Finding
}

// place is where a signature stands, for the purpose of grouping.
type place struct {
	policy.Act
	area string
}

func placeOf(s policy.Signature) place {
	if s.SpansKinds() {
		return place{Act: policy.Act{Rule: s.Rule}}
	}
	at := placeOfAct(s)
	at.area = cmp.Or(at.area, areaOf(s.Field))
	return at
}

// placeOfAct leaves the field out. What is no write, as a panic is none, goes by its detail.
func placeOfAct(s policy.Signature) place {
	if s.Verb == "" && s.Field == "" {
		return place{s.Act, s.Detail}
	}
	return place{Act: s.Act}
}

// acrossRules is where the same write to the same field stands, whichever rule it breaks. One leak breaks several.
func acrossRules(s policy.Signature) (at place, isOneField bool) {
	at = place{s.Act, s.Field}
	at.Rule = string(s.Role) + " " + string(s.Target)
	// A write that is out of scope is wrong whatever it does, so its fix is another.
	return at, s.Rule != "scope" && s.Verb != "" && !s.SpansKinds() && s.Field != "" && s.Field != policy.WholeObject
}

// places is a union-find.
type places map[place]place

func (p places) root(of place) place {
	for next, joined := p[of]; joined; next, joined = p[of] {
		of = next
	}
	return of
}

func (p places) join(one, other place) {
	if one, other = p.root(one), p.root(other); one != other {
		p[one] = other
	}
}

func groupsOf(findings []*rule.Finding) (groups []*group) {
	joined, withEffect := places{}, map[policy.Act]place{}
	for _, finding := range findings {
		for _, together := range finding.Together() {
			for _, s := range together {
				joined.join(placeOf(s), placeOf(together[0]))
				if anyRule, isOneField := acrossRules(s); isOneField {
					joined.join(placeOf(s), anyRule)
				}
				if !s.ChangesNothing() {
					withEffect[s.Act] = cmp.Or(withEffect[s.Act], placeOf(s))
				}
			}
		}
	}
	byRoot := map[place]*group{}
	for _, finding := range findings {
		for _, s := range finding.Signatures() {
			root := joined.root(placeOf(s))
			if other, found := withEffect[s.Act]; found && s.ChangesNothing() {
				// It is that write once more, or its try that met a conflict.
				root = joined.root(other)
			}
			if byRoot[root] == nil {
				byRoot[root] = &group{signatures: map[policy.Signature]bool{}}
				groups = append(groups, byRoot[root])
			}
			g := byRoot[root]
			g.signatures[s] = true
			if len(g.findings) == 0 || g.findings[len(g.findings)-1] != finding {
				g.findings = append(g.findings, finding)
			}
		}
	}
	return groups
}
