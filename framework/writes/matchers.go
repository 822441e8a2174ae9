package writes

import (
	"fmt"
	"slices"
	"strings"

	"github.com/onsi/gomega/types"
)

// Include matches a List in which some write meets all of the conditions.
func Include(conditions ...Condition) types.GomegaMatcher {
	return matcher(func(list List) (bool, string) {
		if found := list.Where(conditions...); len(found) > 0 {
			return true, expected("no write", conditions) + found.GomegaString()
		}
		return false, expected("a write", conditions) + "none among " + list.GomegaString()
	})
}

// All matches a List in which every write meets all of the conditions. An empty List does not
// match, since it shows nothing. For that case there is NotTo(Include(...)).
func All(condition Condition, others ...Condition) types.GomegaMatcher {
	conditions := append([]Condition{condition}, others...)
	return matcher(func(list List) (bool, string) {
		switch unmet := slices.DeleteFunc(slices.Clone(list), func(w Write) bool { return meets(w, conditions) }); {
		case len(list) == 0:
			return false, expected("writes", conditions) + "no write at all"
		case len(unmet) > 0:
			return false, expected("only writes", conditions) + "otherwise in " + unmet.GomegaString()
		}
		return true, expected("not only writes", conditions) + "no other among " + list.GomegaString()
	})
}

// expected begins a failure's message.
func expected(what string, conditions []Condition) string {
	var parts []string
	for _, condition := range conditions {
		parts = append(parts, condition.says)
	}
	return strings.TrimSpace("expected "+what+" "+strings.Join(parts, ", ")) + ", and found "
}

// matcher also gives the message for an assertion that expects the opposite.
type matcher func(List) (matches bool, message string)

func (m matcher) Match(actual any) (bool, error) {
	list, ok := actual.(List)
	if !ok {
		return false, fmt.Errorf("the matcher expects a writes.List, not a %T", actual)
	}
	matches, _ := m(list)
	return matches, nil
}

func (m matcher) FailureMessage(actual any) string {
	list, _ := actual.(List)
	_, message := m(list)
	return message
}

func (m matcher) NegatedFailureMessage(actual any) string { return m.FailureMessage(actual) }
