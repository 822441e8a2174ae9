// Package chart draws a series of sizes against its limit, as SVG that the page's style sheet colours.
package chart

import (
	_ "embed"
	"fmt"
	"html/template"
	"math"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/handsoff-e2e/handsoff/internal/ledger/policy"
)

// Chart is a line of sizes.
type Chart struct {
	Title string
	// Step names what a size is taken for, such as "edit".
	Step string
	// Sizes holds one for each step, or 0 for a step that has none.
	Sizes []int
	// Limit is 0 where there is none.
	Limit    policy.Bytes
	LimitKey string
}

// The plot's edges in the picture, which chart.html has too.
const (
	left, right = 58.0, 448.0
	top, bottom = 24.0, 178.0
	// brokenTop leaves room above for a limit that is far off the scale.
	brokenTop = 58.0

	maxPoints = 240
	wantTicks = 4
)

type tick struct {
	At    float64
	Label string
}

type point struct {
	X, Y  float64
	Label string
	Over  bool
}

type drawing struct {
	Chart
	Summary        string
	XTicks, YTicks []tick
	Points         []point
	LimitAt        float64
	// Broken says that the axis skips from the last tick to the limit.
	Broken bool
}

//go:embed chart.html
var source string

var picture = template.Must(template.New("chart").Parse(source))

// SVG returns the chart as a figure, or nothing if it has no size.
func (c Chart) SVG() (template.HTML, error) {
	present := slices.DeleteFunc(slices.Clone(c.Sizes), func(size int) bool { return size <= 0 })
	if len(present) == 0 {
		return "", nil
	}
	d, peak := drawing{Chart: c}, slices.Max(present)
	d.Summary = fmt.Sprintf("from %s to %s", policy.Bytes(present[0]), policy.Bytes(present[len(present)-1]))
	if slices.Min(present) == peak {
		d.Summary = "level at " + policy.Bytes(peak).String()
	}
	d.plot(peak)
	var out strings.Builder
	err := picture.Execute(&out, d)
	return template.HTML(out.String()), err
}

func (d *drawing) plot(peak int) {
	highest, upper := max(float64(peak), float64(d.Limit)), top
	// On one scale with a distant limit, any growth would look flat.
	if d.Broken = float64(d.Limit) > 3*float64(peak); d.Broken {
		highest, upper = float64(peak), brokenTop
	}
	stride := roundStride(highest / wantTicks)
	highest = stride * math.Ceil(highest/stride)
	y := func(size float64) float64 { return rounded(bottom - size/highest*(bottom-upper)) }
	x := func(step int) float64 {
		return rounded(left + (float64(step)-0.5)/float64(len(d.Sizes))*(right-left))
	}

	for size := 0.0; size <= highest; size += stride {
		d.YTicks = append(d.YTicks, tick{y(size), humanize.Commaf(size)})
	}
	every := int(roundStride(float64(len(d.Sizes)) / (wantTicks + 2)))
	for step := every; step <= len(d.Sizes); step += every {
		d.XTicks = append(d.XTicks, tick{x(step), humanize.Comma(int64(step))})
	}
	if d.LimitAt = top; !d.Broken {
		d.LimitAt = y(float64(d.Limit))
	}

	// Of a long series each point is the largest of its neighbours, so that no peak is lost.
	before := 0
	for sizes := range slices.Chunk(d.Sizes, 1+(len(d.Sizes)-1)/maxPoints) {
		if size := slices.Max(sizes); size > 0 {
			step := before + slices.Index(sizes, size) + 1
			d.Points = append(d.Points, point{
				x(step), y(float64(size)), fmt.Sprintf("%s %d: %s", d.Step, step, policy.Bytes(size)), d.Limit > 0 && size > int(d.Limit),
			})
		}
		before += len(sizes)
	}
}

// roundStride returns the first of 1, 2, 5, 10, 20 and so on that is not below the given one.
func roundStride(least float64) float64 {
	for power := 1.0; ; power *= 10 {
		for _, digit := range []float64{1, 2, 5} {
			if digit*power >= least {
				return digit * power
			}
		}
	}
}

func rounded(coordinate float64) float64 { return math.Round(coordinate*10) / 10 }
