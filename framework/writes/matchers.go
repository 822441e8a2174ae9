package writes

import (
	"fmt"
	"slices"
	"strings"

	"github.com/onsi/gomega/types"
)

// Include matches a List in which some write meets all of the conditions.
func Include(conditions ...Condition) types.GomegaMatcher { return some{conditions} }

// All matches a List in which every write meets all of the conditions. An empty List does not
// match, since it shows nothing. For that case there is NotTo(Include(...)).
func All(condition Condition, others ...Condition) types.GomegaMatcher {
	return every{append([]Condition{condition}, others...)}
}

type conditions []Condition

// after completes a phrase such as "a write".
func (c conditions) after(phrase string) string {
	var parts []string
	for _, condition := range c {
		parts = append(parts, condition.says)
	}
	return strings.TrimSpace(phrase + " " + strings.Join(parts, ", "))
}

func listOf(actual any) (List, error) {
	list, ok := actual.(List)
	if !ok {
		return nil, fmt.Errorf("the matcher expects a writes.List, not a %T", actual)
	}
	return list, nil
}

type some struct{ conditions }

func (m some) Match(actual any) (bool, error) {
	list, err := listOf(actual)
	return len(list.Where(m.conditions...)) > 0, err
}

func (m some) FailureMessage(actual any) string {
	list, _ := listOf(actual)
	return m.after("expected a write") + ", and found none among " + list.GomegaString()
}

func (m some) NegatedFailureMessage(actual any) string {
	list, _ := listOf(actual)
	return m.after("expected no write") + ", and found " + list.Where(m.conditions...).GomegaString()
}

type every struct{ conditions }

func (m every) Match(actual any) (bool, error) {
	list, err := listOf(actual)
	return len(list) > 0 && len(list.Where(m.conditions...)) == len(list), err
}

func (m every) FailureMessage(actual any) string {
	list, _ := listOf(actual)
	if len(list) == 0 {
		return m.after("expected writes") + ", and found no write at all"
	}
	others := slices.DeleteFunc(slices.Clone(list), func(w Write) bool { return meets(w, m.conditions) })
	return m.after("expected only writes") + ", and found otherwise in " + others.GomegaString()
}

func (m every) NegatedFailureMessage(actual any) string {
	list, _ := listOf(actual)
	return m.after("expected not only writes") + ", and found no other among " + list.GomegaString()
}
