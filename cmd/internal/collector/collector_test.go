package collector

import (
	"runtime"
	"runtime/metrics"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestPaceFollowsTheHeap(t *testing.T) {
	t.Setenv("GOGC", "")
	settlesAt := func(percent uint64) {
		t.Helper()
		require.Eventually(t, func() bool {
			runtime.GC()
			current := []metrics.Sample{{Name: "/gc/gogc:percent"}}
			metrics.Read(current)
			return current[0].Value.Uint64() == percent
		}, time.Minute, time.Millisecond)
	}

	Pace(16<<20, 50)
	settlesAt(maxPercent)

	large := make([]byte, 64<<20)
	settlesAt(50)
	runtime.KeepAlive(large)

	settlesAt(maxPercent)
}

func TestPercentGivesTheHeadroom(t *testing.T) {
	require.Equal(t, 80, pacer{headroom: 16, minPercent: 50}.percent(20))
}
