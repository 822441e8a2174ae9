package rule

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/handsoff-e2e/handsoff/internal/base/lists"
	"github.com/handsoff-e2e/handsoff/internal/base/pointer"
	"github.com/handsoff-e2e/handsoff/internal/ledger/history"
	"github.com/handsoff-e2e/handsoff/internal/ledger/policy"
)

// oneRule lists the families in which timing, or the choice of checks, decides which check a fault falls to.
var oneRule = []string{"scope", "quiet", "events", "preserve"}

// underFaults is the situation of all that the deep checks bring out, since the seed decides which of them does.
const underFaults = "deep"

// Sign gives a finding its signatures. It takes one as its rule returned it, with Rule and Check set.
func (r *Run) Sign(f Finding) Finding {
	common := policy.Signature{Act: policy.Act{Rule: f.Check}, Situation: r.situationOf(f), Warning: f.Warning}
	switch {
	case slices.Contains(oneRule, f.Rule):
		common.Rule = f.Rule
	case f.Fault != "":
		common.Rule = underFaults
	}
	f.origin, f.parts = f.Check, slices.Clone(f.parts)
	if f.parts == nil {
		f.parts = []part{partOf(f, nil)}
	}
	repeats := r.builtIn[f.Check].NeedsRounds || len(f.Sizes) > 0
	for i, p := range f.parts {
		common.Amount = p.amount
		writes := r.OwnWrites(p.writes)
		if len(f.Sizes) > 0 {
			writes = thoseThatAdd(writes)
		}
		switch {
		case f.stated != nil:
			f.parts[i].signatures = r.signStated(common, f)
		case len(writes) > 0:
			f.parts[i].signatures = r.signWrites(common, p, writes, repeats)
		}
	}
	if !slices.ContainsFunc(f.parts, func(p part) bool { return len(p.signatures) > 0 }) {
		f.parts[0].signatures = r.signObject(common, f)
	}
	return f
}

// thoseThatAdd keeps the writes that made what is stored grow, unless it is the requests that grew.
func thoseThatAdd(writes []*history.Write) []*history.Write {
	const trend = 3
	adding := lists.Where(writes, func(w *history.Write) bool {
		return w.Created() || w.Response.TooLarge || w.Stored() != nil && w.AddsBytes()
	})
	if len(adding) < trend || adding[len(adding)-trend].Seq < writes[len(writes)/2].Seq {
		return writes
	}
	return adding
}

func (r *Run) situationOf(f Finding) string {
	if f.Fault != "" || len(r.Faults) > 0 && f.seq > r.Faults[0].Seq && !r.IsAfterSkip(f.seq) {
		return underFaults
	}
	if f.copy != nil && r.builtIn[f.copy.Check].Situation != "" {
		return f.copy.Check
	}
	return ""
}

func (r *Run) signStated(common policy.Signature, f Finding) []signed {
	return lists.Map(f.stated, func(stated policy.Signature) signed {
		s := common
		s.Verb, s.Kind, s.Subresource, s.Target = stated.Verb, cmp.Or(stated.Kind, f.Object.Kind), stated.Subresource, stated.Target
		s.Role, s.Field, s.Detail = stated.Role, r.generalField(stated.Field), r.generalText(stated.Detail)
		return signed{Signature: s}
	})
}

// signObject is for a finding that no write shows.
func (r *Run) signObject(common policy.Signature, f Finding) []signed {
	common.Kind = f.Object.Kind
	if len(f.Fields) == 0 {
		return []signed{{Signature: common}}
	}
	return lists.Map(f.Fields, func(field string) signed { return signed{Signature: r.withField(common, field)} })
}

// withField takes one of a finding's Fields, which need not be a pointer.
func (r *Run) withField(s policy.Signature, field string) policy.Signature {
	if strings.HasPrefix(field, "/") {
		s.Field = r.generalField(field)
	} else {
		s.Detail = r.generalText(field)
	}
	return s
}

// signWrites goes by the fields that the rule named, and by all that the writes changed if it named none or cut the list.
func (r *Run) signWrites(common policy.Signature, p part, writes []*history.Write, repeats bool) []signed {
	all := signatureSet{index: map[policy.Signature]int{}}
	unseen := slices.Clone(p.fields)
	for _, w := range writes {
		s := r.signRequest(common, p, w)
		if w.Verb == "create" || w.Created() || w.Deletes() || w.PostsEvent() {
			s.Field = policy.WholeObject
			all.add(s, w)
			continue
		}
		if len(w.Changes()) == 0 && (len(p.fields) == 0 || repeats) {
			all.add(s, w)
		}
		for _, change := range w.Changes() {
			isNamed := func(field string) bool { return change.Path.Within(pointer.Pointer(field)) }
			if len(p.fields) == 0 || len(p.fields) == FieldsKept || slices.ContainsFunc(p.fields, isNamed) {
				unseen = slices.DeleteFunc(unseen, isNamed)
				all.add(r.withField(s, string(change.Path)), w)
			}
		}
	}
	if recurring := recurringAmong(all.list, writes); repeats && len(recurring) > 0 {
		return recurring
	}
	// No version shows a field that came with the object, or went with it.
	last := writes[len(writes)-1]
	for _, field := range unseen {
		all.add(r.withField(r.signRequest(common, p, last), field), last)
	}
	return all.list
}

// valueInWhy is the part of a reason for an exclusion that differs between the decoys of one clause.
var valueInWhy = regexp.MustCompile(` is (absent|"(\\.|[^"])*")| \(.*\)$`)

func (r *Run) signRequest(s policy.Signature, p part, w *history.Write) policy.Signature {
	kind := r.KindOfWrite(w)
	s.Verb, s.Kind, s.Subresource, s.Target = kind.Verb, kind.Kind, kind.Subresource, kind.Target
	switch {
	case w.PostsEvent():
		s.Detail = r.generalText(w.EventReason())
	case len(w.Related) > 0:
		s.Detail = r.generalText(valueInWhy.ReplaceAllString(p.why, ""))
	}
	if s.Target != policy.OnOther {
		s.Role = r.roleOf(w, s.Rule == "scope")
	}
	return s
}

// recurringAmong keeps what a loop or a trend consists of, and drops the real work that its first writes did.
func recurringAmong(all []signed, writes []*history.Write) []signed {
	const rounds, lateRounds, beyondAnyWork = 3, 2, 20
	half := writes[len(writes)/2].Seq
	return slices.DeleteFunc(slices.Clone(all), func(s signed) bool {
		count := len(s.writes)
		return count < beyondAnyWork && (count < rounds || s.writes[count-lateRounds].Seq < half)
	})
}

// signed is a signature with the writes that show it.
type signed struct {
	policy.Signature
	writes []*history.Write
}

// signatureSet keeps the order in which they first came.
type signatureSet struct {
	list  []signed
	index map[policy.Signature]int
}

func (set *signatureSet) add(s policy.Signature, w *history.Write) {
	i, known := set.index[s]
	if !known {
		i = len(set.list)
		set.index[s], set.list = i, append(set.list, signed{Signature: s})
	}
	if writes := set.list[i].writes; len(writes) == 0 || writes[len(writes)-1] != w {
		set.list[i].writes = append(writes, w)
	}
}
