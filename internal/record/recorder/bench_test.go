package recorder_test

import (
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	. "github.com/onsi/gomega"
)

// BenchmarkPatch gives the time of a PATCH through the recorder as a multiple of a direct one.
// The two take turns in blocks, as the work that follows one request must not be charged to the other kind.
func BenchmarkPatch(b *testing.B) {
	const blocks, perBlock = 20, 100
	recorded := newBench(b, startInProcess).caller(b, "HTTP/2.0")
	direct := recorded
	direct.server = recorded.access.Admin.Host
	recorded.Expect(recorded.send(http.MethodPost, configMaps, jsonType, `{"metadata": {"name": "subject"}}`)).To(Equal(http.StatusCreated))

	var directTimes, medians, tails []float64
	edit := 0
	for b.Loop() {
		var took [2][]float64
		for block := range 2 * blocks {
			for range perBlock {
				edit++
				began := time.Now()
				status := []caller{direct, recorded}[block%2].send(http.MethodPatch, configMaps+"/subject", mergeType, fmt.Sprintf(`{"data": {"edit": "%d"}}`, edit))
				took[block%2] = append(took[block%2], time.Since(began).Seconds())
				recorded.Expect(status).To(Equal(http.StatusOK))
			}
		}
		directTimes = append(directTimes, quantile(took[0], 0.5))
		medians = append(medians, quantile(took[1], 0.5)/quantile(took[0], 0.5))
		tails = append(tails, quantile(took[1], 0.99)/quantile(took[0], 0.99))
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(1000*quantile(directTimes, 0.5), "direct-ms")
	b.ReportMetric(quantile(medians, 0.5), "x-median")
	b.ReportMetric(quantile(tails, 0.5), "x-p99")
}

func quantile(values []float64, share float64) float64 {
	return slices.Sorted(slices.Values(values))[int(share*float64(len(values)))]
}
