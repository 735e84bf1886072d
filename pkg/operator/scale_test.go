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
	program := buildOperator(b)
	newFleet(b, size/5).create(8) // warms the API server up
	for _, clients := range []int{1, 4, 16} {
		b.Run(fmt.Sprint("clients=", clients), func(b *testing.B) {
			var bare, patches, ready usage
			for b.Loop() {
				idle := newFleet(b, size)
				bare.measure(b, func() { idle.create(clients) })

				patches.measure(b, func() { idle.touch() })

				f := newFleet(b, size)
				stop := f.operate(program, "1m")
				awaitReady := f.watch()
				ready.measure(b, func() {
					f.create(clients)
					awaitReady()
				})
				ready.operatorCPU += stop().cpu
			}
			runs := float64(b.N)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(bare.wall.Seconds()/runs, "create-s")
			b.ReportMetric(ready.wall.Seconds()/runs, "ready-s")
			b.ReportMetric(patches.wall.Seconds()/runs, "two-patches-s")
			b.ReportMetric(ready.wall.Seconds()/(bare.wall+patches.wall).Seconds(), "ready/floor")
			b.ReportMetric(ready.writes/runs/size-1, "writes/resource")
			b.ReportMetric((bare.serverCPU+patches.serverCPU)/runs, "floor-apiserver-cpu-s")
			b.ReportMetric(ready.serverCPU/runs, "ready-apiserver-cpu-s")
			b.ReportMetric(ready.operatorCPU.Seconds()/runs, "operator-cpu-s")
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
		awaitReady := f.watch()
		f.create(16)
		awaitReady()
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

// usage is what some work cost.
type usage struct {
	wall, operatorCPU time.Duration
	// serverCPU is the API server's, in seconds, and writes are those to our kinds and to events.
	serverCPU, writes float64
}

func (u *usage) measure(b *testing.B, work func()) {
	before := serverUsage(b)
	start := time.Now()
	work()
	u.wall += time.Since(start)
	after := serverUsage(b)
	u.serverCPU += after.serverCPU - before.serverCPU
	u.writes += after.writes - before.writes
}

// serverUsage reads the API server's own metrics.
func serverUsage(b *testing.B) (u usage) {
	server, err := discovery.NewDiscoveryClientForConfig(cluster.Config)
	require.NoError(b, err)
	metrics, err := server.RESTClient().Get().AbsPath("/metrics").DoRaw(b.Context())
	require.NoError(b, err)
	for line := range strings.Lines(string(metrics)) {
		value, _ := strconv.ParseFloat(strings.TrimSpace(line[strings.LastIndex(line, " ")+1:]), 64)
		switch {
		case strings.HasPrefix(line, "process_cpu_seconds_total "):
			u.serverCPU = value
		case countsWrites.MatchString(line):
			u.writes += value
		}
	}
	return u
}

var countsWrites = regexp.MustCompile(`^apiserver_request_total\{.*(group="wskctl.dev"|resource="events").*verb="(POST|PUT|PATCH|APPLY)"`)
