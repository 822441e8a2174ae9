package history

import "slices"

// Interval is a time in which the harness gave the operator nothing new. It lasts until the next one starts.
type Interval struct {
	// Moment has the last entry before it.
	Moment
	// Backlog counts the objects that have changed since the operator was last seen to have caught up.
	Backlog int
}

// IntervalOf returns the interval that an entry lies in.
func (h *History) IntervalOf(seq int) Interval {
	if next := h.intervalsBefore(seq); next > 0 {
		return h.Intervals[next-1]
	}
	return Interval{}
}

func (h *History) intervalsBefore(seq int) int {
	count, _ := slices.BinarySearchFunc(h.Intervals, seq, func(interval Interval, seq int) int { return interval.Seq - seq })
	return count
}

// addInput takes something that was sent after the entry began, and that concerns so many objects.
func (h *History) addInput(began, objects int) {
	h.beginInterval(Interval{Moment: Moment{Seq: began, At: h.Last.At}, Backlog: h.IntervalOf(began+1).Backlog + objects})
}

// beginInterval keeps the order, although steps that run side by side are recorded as they end.
func (h *History) beginInterval(interval Interval) {
	h.Intervals = slices.Insert(h.Intervals, h.intervalsBefore(interval.Seq+1), interval)
}
