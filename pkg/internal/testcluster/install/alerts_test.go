package install

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/wskctl/wskctl/pkg/internal/testcluster/assets"
)

func TestTheAlertsFireWhenTheyShould(t *testing.T) {
	chart := renderChart(t, filepath.Join(copyManifests(t), "chart"), allOptions)
	rules, err := yaml.Marshal(chart["PrometheusRule/wskctl-operator"].Object["spec"])
	require.NoError(t, err)
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS("testdata")))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "rules.yaml"), rules, 0o644))

	stdout(t, tool(t, assets.Promtool, "check", "rules", filepath.Join(dir, "rules.yaml")))
	stdout(t, tool(t, assets.Promtool, "test", "rules", filepath.Join(dir, "alerts.yaml")))
}
