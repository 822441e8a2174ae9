package chart

import (
	"slices"
	"testing"

	. "github.com/onsi/gomega"
)

func plotted(c Chart) drawing {
	d := drawing{Chart: c}
	d.plot(slices.Max(c.Sizes))
	return d
}

func TestANearLimitSharesTheScale(t *testing.T) {
	g, d := NewWithT(t), plotted(Chart{Step: "edit", Sizes: []int{50, 0, 100, 150}, Limit: 100})
	g.Expect(d.Broken).To(BeFalse())
	g.Expect(d.Points).To(HaveExactElements(
		And(HaveField("Label", "edit 1: 50 B"), HaveField("Y", BeNumerically(">", d.LimitAt)), HaveField("Over", false)),
		And(HaveField("Label", "edit 3: 100 B"), HaveField("Y", d.LimitAt), HaveField("Over", false)),
		And(HaveField("Label", "edit 4: 150 B"), HaveField("Y", top), HaveField("Over", true)),
	))
}

func TestADistantLimitLeavesGrowthVisible(t *testing.T) {
	g, d := NewWithT(t), plotted(Chart{Sizes: []int{60, 300}, Limit: 32 << 10})
	g.Expect(d.Broken).To(BeTrue())
	g.Expect(d.LimitAt).To(BeNumerically("<", d.Points[1].Y))
	g.Expect(d.Points[0].Y - d.Points[1].Y).To(BeNumerically(">", (bottom-top)/2))
}

func TestALongSeriesKeepsItsPeak(t *testing.T) {
	sizes := slices.Repeat([]int{10}, 100_000)
	sizes[54_320] = 999
	points := plotted(Chart{Step: "edit", Sizes: sizes}).Points
	NewWithT(t).Expect(len(points)).To(BeNumerically("<=", maxPoints))
	NewWithT(t).Expect(points).To(ContainElement(HaveField("Label", "edit 54321: 999 B")))
}

func TestNoSizeGivesNoChart(t *testing.T) {
	NewWithT(t).Expect(Chart{Sizes: []int{0, 0}, Limit: 1}.SVG()).To(BeEmpty())
}
