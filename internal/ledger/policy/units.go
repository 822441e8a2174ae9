package policy

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"k8s.io/apimachinery/pkg/api/resource"
)

// The forms of a size and of a duration. The profile's schema has them too.
// A size has a fraction only with a unit, since 32.768 may as well mean thousands.
const (
	BytesPattern    = `^([0-9]+|[0-9]+(\.[0-9]+)? ?([kMG]|[KMG]i))( ?B)?$`
	DurationPattern = `^([0-9]*\.?[0-9]+ ?(ns|us|µs|ms|s|m|h) ?)+$`
)

var (
	bytesForm    = regexp.MustCompile(BytesPattern)
	durationForm = regexp.MustCompile(DurationPattern)
	ambiguous    = regexp.MustCompile(`^([0-9.]+) ?KB?$`)
	bareNumber   = regexp.MustCompile(`^[0-9]*\.?[0-9]+$`)

	// maxBytes is far above what any API server takes, and far below where a sum overflows.
	maxBytes = resource.MustParse("1Ti")
)

// Bytes is a size, written as 32Ki, 32KiB or 32768.
type Bytes int

// UnmarshalText reads a positive Kubernetes quantity, with or without a final B.
func (b *Bytes) UnmarshalText(text []byte) error {
	if parts := ambiguous.FindSubmatch(text); parts != nil {
		return fmt.Errorf("%q is ambiguous; write %sKi for units of 1024 bytes, or %[2]sk for 1000", text, parts[1])
	}
	notASize := fmt.Errorf("%q is not a size above zero; write it like 32Ki or 32768", text)
	if !bytesForm.Match(text) {
		return notASize
	}
	quantity, err := resource.ParseQuantity(strings.TrimSuffix(withoutSpaces(text), "B"))
	switch {
	case err != nil || quantity.Sign() < 1:
		return notASize
	case quantity.Cmp(maxBytes) > 0:
		return fmt.Errorf("%q is above %s, the largest size", text, &maxBytes)
	}
	*b = Bytes(quantity.Value())
	return nil
}

// MarshalText writes the exact number of bytes.
func (b Bytes) MarshalText() ([]byte, error) { return []byte(strconv.Itoa(int(b))), nil }

func (b Bytes) String() string { return humanize.Comma(int64(b)) + " B" }

// Duration is a time above zero, written with its unit.
type Duration time.Duration

// UnmarshalText reads Go's duration syntax.
func (d *Duration) UnmarshalText(text []byte) error {
	if bareNumber.Match(text) && strings.Trim(string(text), "0.") != "" {
		return fmt.Errorf("%s has no unit; write %[1]ss for seconds", text)
	}
	parsed, err := time.ParseDuration(withoutSpaces(text))
	if err != nil || parsed <= 0 || !durationForm.Match(text) {
		return fmt.Errorf("%q is not a duration above zero; write it like 5s or 500ms", text)
	}
	*d = Duration(parsed)
	return nil
}

// MarshalText writes Go's duration syntax.
func (d Duration) MarshalText() ([]byte, error) { return []byte(time.Duration(d).String()), nil }

func withoutSpaces(text []byte) string { return strings.ReplaceAll(string(text), " ", "") }
