package lists

import (
	"testing"

	. "github.com/onsi/gomega"
)

// Signatures and cause ids depend on this order.
func TestGroupsComeInTheOrderOfTheirFirstItems(t *testing.T) {
	var groups [][]string
	for _, group := range GroupBy([]string{"pod", "node", "job", "role", "a"}, func(word string) int { return len(word) }) {
		groups = append(groups, group)
	}
	NewWithT(t).Expect(groups).To(Equal([][]string{{"pod", "job"}, {"node", "role"}, {"a"}}))
}

func TestSortingLeavesItsArgumentAsItWas(t *testing.T) {
	g, kinds := NewWithT(t), []string{"Pod", "Job", "Pod"}
	g.Expect(SortedSet(kinds)).To(Equal([]string{"Job", "Pod"}))
	g.Expect(kinds).To(Equal([]string{"Pod", "Job", "Pod"}))
}
