package benchmark

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// table is printed in Markdown, as docs/performance.md has it.
type table struct{ strings.Builder }

func newTable(headings ...string) *table {
	t := &table{}
	t.add(headings...)
	t.add(slices.Repeat([]string{"---"}, len(headings))...)
	return t
}

func (t *table) add(cells ...string) { fmt.Fprintf(t, "| %s |\n", strings.Join(cells, " | ")) }

// show goes round b.Log, which keeps ten lines.
func (t *table) show(b *testing.B) {
	b.Helper()
	b.ReportMetric(0, "ns/op") // which would be the time of the whole benchmark
	_, err := fmt.Fprintf(os.Stdout, "\n%s\n", t)
	require.NoError(b, err)
}

func duration(d time.Duration) string {
	if d < time.Second {
		return fmt.Sprintf("%d ms", d.Round(time.Millisecond).Milliseconds())
	}
	return fmt.Sprintf("%.2f s", d.Seconds())
}

func ratio(a, b time.Duration) float64 { return float64(a) / float64(b) }

func megabytes(bytes uint64) string { return fmt.Sprintf("%.0f MB", float64(bytes)/1e6) }

// under judges a peak, where the system reports one.
func under(peakBytes, limitMB uint64) string {
	if peakBytes == 0 {
		return "not measured"
	}
	return verdict(peakBytes < limitMB*1e6, fmt.Sprintf("under %d MB", limitMB))
}

func verdict(holds bool, target string) string {
	if holds {
		return target + ": met"
	}
	return target + ": **missed**"
}
