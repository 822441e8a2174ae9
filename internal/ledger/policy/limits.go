package policy

import (
	"cmp"
	"time"
)

// Limits holds what a profile sets. A zero field is unset.
type Limits struct {
	Sizes
	Edits           int              `json:"edits,omitempty"`
	WritesPerChange int              `json:"writesPerChange,omitempty"`
	EventsPerChange int              `json:"eventsPerChange,omitempty"`
	Window          Duration         `json:"window,omitempty"`
	Timeout         Duration         `json:"timeout,omitempty"`
	Resources       map[string]Sizes `json:"resources,omitempty"`
}

// Sizes are the limits that one resource can have of its own.
type Sizes struct {
	PatchBytes      Bytes `json:"patchBytes,omitempty"`
	UpdateBytes     Bytes `json:"updateBytes,omitempty"`
	AnnotationBytes Bytes `json:"annotationBytes,omitempty"`
}

var defaults = Limits{
	Sizes:           Sizes{PatchBytes: 32 << 10, UpdateBytes: 256 << 10, AnnotationBytes: 64 << 10},
	Edits:           30,
	WritesPerChange: 20,
	// client-go drops an object's Events after the first 25, so a higher limit would never be reached.
	EventsPerChange: 20,
	Window:          Duration(5 * time.Second),
	Timeout:         Duration(time.Minute),
}

// NoWatch stands for an object that belongs to no watch.
const NoWatch = -1

// Pace is how long a run waits and how often it edits.
type Pace struct {
	Edits           int
	Window, Timeout time.Duration
}

// Pace returns the pace of one watch, or of the whole profile for NoWatch.
func (p Policy) Pace(watch int) Pace {
	own := p.limitsOf(watch)
	return Pace{
		Edits:   cmp.Or(own.Edits, p.Limits.Edits, defaults.Edits),
		Window:  time.Duration(cmp.Or(own.Window, p.Limits.Window, defaults.Window)),
		Timeout: time.Duration(cmp.Or(own.Timeout, p.Limits.Timeout, defaults.Timeout)),
	}
}

// LongestIdle is the most time that passes at the end of a run. The API server's own certificate lasts a year.
const LongestIdle = 300 * 24 * time.Hour

// The default limit on a whole run.
const (
	// shortestRunLimit has a run report before Ginkgo's own timeout of an hour.
	shortestRunLimit = 45 * time.Minute
	// A profile with a slow pace gets so many of its windows, or of its timeouts.
	windowsPerRun, timeoutsPerRun = 100, 30
	deepRunFactor                 = 3
)

// DefaultRunLimit is how long a run may take whose user has set no limit.
func (p Policy) DefaultRunLimit(deep bool) time.Duration {
	limit := shortestRunLimit
	for watch := range p.Watches {
		pace := p.Pace(watch)
		limit = max(limit, windowsPerRun*pace.Window, timeoutsPerRun*pace.Timeout)
	}
	if deep {
		return deepRunFactor * limit
	}
	return limit
}

// PerChange returns how many writes to one object, and how many Events, one change may draw.
func (p Policy) PerChange(watch int) (writes, events int) {
	own := p.limitsOf(watch)
	return cmp.Or(own.WritesPerChange, p.Limits.WritesPerChange, defaults.WritesPerChange),
		cmp.Or(own.EventsPerChange, p.Limits.EventsPerChange, defaults.EventsPerChange)
}

// Sizes returns the limits for a resource. A resource's own beat a watch's, and those the profile's.
func (p Policy) Sizes(watch int, group, resource string) Sizes {
	own := p.limitsOf(watch)
	sizes := defaults.overriddenBy(p.Limits.Sizes).overriddenBy(own.Sizes)
	for _, limits := range []Limits{p.Limits, own} {
		for _, name := range spellings(group, resource) {
			sizes = sizes.overriddenBy(limits.Resources[name])
		}
	}
	return sizes
}

func (p Policy) limitsOf(watch int) Limits {
	if watch == NoWatch {
		return Limits{}
	}
	return p.Watches[watch].Limits
}

func (s Sizes) overriddenBy(other Sizes) Sizes {
	return Sizes{
		PatchBytes:      cmp.Or(other.PatchBytes, s.PatchBytes),
		UpdateBytes:     cmp.Or(other.UpdateBytes, s.UpdateBytes),
		AnnotationBytes: cmp.Or(other.AnnotationBytes, s.AnnotationBytes),
	}
}
