package policy

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"k8s.io/apimachinery/pkg/api/resource"
)

// Bytes is a size, written as 32Ki, 32KiB or 32768.
type Bytes int

// UnmarshalText reads a positive Kubernetes quantity, with or without a final B.
func (b *Bytes) UnmarshalText(text []byte) error {
	written := strings.TrimSuffix(strings.ReplaceAll(string(text), " ", ""), "B")
	if strings.HasSuffix(written, "K") {
		return fmt.Errorf("%q is ambiguous; write %si for 1024 bytes, or %sk for 1000", text, written, strings.TrimSuffix(written, "K"))
	}
	quantity, err := resource.ParseQuantity(written)
	if err != nil || strings.HasSuffix(written, "m") || quantity.Value() < 1 {
		return fmt.Errorf("%q is not a size above zero; write it like 32Ki or 32768", text)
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
	if number, err := strconv.ParseFloat(string(text), 64); err == nil && number > 0 {
		return fmt.Errorf("%s has no unit; write %[1]ss for seconds", text)
	}
	parsed, err := time.ParseDuration(string(text))
	if err != nil || parsed <= 0 {
		return fmt.Errorf("%q is not a duration above zero; write it like 5s or 500ms", text)
	}
	*d = Duration(parsed)
	return nil
}

// MarshalText writes Go's duration syntax.
func (d Duration) MarshalText() ([]byte, error) { return []byte(time.Duration(d).String()), nil }
