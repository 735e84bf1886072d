package operator_test

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"k8s.io/client-go/discovery"
)

// BenchmarkOperatorReady compares the time until 1,000 new resources are Ready with the time
// to create them where no operator looks, and to give each a finalizer and a status.
// The target for ready/floor is 1.25 at most.
func BenchmarkOperatorReady(b *testing.B) {
	const size = 1000
	const rounds = 6
	program := buildOperator(b)
	newFleet(b, size/5).create(8) // warms the API server up
	for _, clients := range []int{1, 4, 16} {
		b.Run(fmt.Sprint("clients=", clients), func(b *testing.B) {
			var creating, patching, ready, operatorCPU time.Duration
			var writes float64
			// The two take turns, since a shared machine's speed varies by more than the difference between them.
			for range rounds * b.N {
				idle := newFleet(b, size)
				creating += timeOf(func() { idle.create(clients) })
				patching += timeOf(idle.touch)

				f := newFleet(b, size)
				stop := f.operate(program, "1m")
				writesBefore := countWrites(b)
				start := time.Now()
				f.create(clients)
				ready += f.awaitReady().Sub(start)
				writes += countWrites(b) - writesBefore - size
				operatorCPU += stop().cpu
			}
			runs := float64(rounds * b.N)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(creating.Seconds()/runs, "create-s")
			b.ReportMetric(patching.Seconds()/runs, "two-patches-s")
			b.ReportMetric(ready.Seconds()/runs, "ready-s")
			b.ReportMetric(ready.Seconds()/(creating+patching).Seconds(), "ready/floor")
			b.ReportMetric(writes/runs/size, "writes/resource")
			b.ReportMetric(operatorCPU.Seconds()/runs, "operator-cpu-s")
		})
	}
}

// BenchmarkOperatorMemory takes the operator's peak over the deploy of 10,000 resources
// and over a restart among them, each with relists after it.
func BenchmarkOperatorMemory(b *testing.B) {
	program := buildOperator(b)
	var deploy, restart int64
	for b.Loop() {
		f := newFleet(b, 10_000)
		stop := f.operate(program, "10s")
		f.create(16)
		f.awaitReady()
		f.awaitRest()
		deploy = max(deploy, stop().peak)

		stop = f.operate(program, "10s")
		f.awaitRest()
		restart = max(restart, stop().peak)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(deploy)/1e6, "deploy-peak-MB")
	b.ReportMetric(float64(restart)/1e6, "restart-peak-MB")
}

func timeOf(work func()) time.Duration {
	start := time.Now()
	work()
	return time.Since(start)
}

// countWrites returns how many writes to our kinds and to events the API server's own metrics show.
func countWrites(b *testing.B) (writes float64) {
	server, err := discovery.NewDiscoveryClientForConfig(cluster.Config)
	require.NoError(b, err)
	metrics, err := server.RESTClient().Get().AbsPath("/metrics").DoRaw(b.Context())
	require.NoError(b, err)
	for line := range strings.Lines(string(metrics)) {
		if countsWrites.MatchString(line) {
			value, err := strconv.ParseFloat(strings.TrimSpace(line[strings.LastIndex(line, " "):]), 64)
			require.NoError(b, err)
			writes += value
		}
	}
	return writes
}

var countsWrites = regexp.MustCompile(`^apiserver_request_total\{.*(group="wskctl.dev"|resource="events").*verb="(POST|PUT|PATCH|APPLY)"`)
