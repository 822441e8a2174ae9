package timestamps

import (
	"fmt"
	"time"
)

// Roughly words a length of time in the largest unit of which it has two.
func Roughly(length time.Duration) string {
	switch {
	case length >= 48*time.Hour:
		return fmt.Sprintf("%.0f days", length.Hours()/24)
	case length >= 2*time.Hour:
		return fmt.Sprintf("%.0f h", length.Hours())
	case length >= 2*time.Minute:
		return fmt.Sprintf("%.0f min", length.Minutes())
	}
	return fmt.Sprintf("%.0f s", length.Seconds())
}
