package isolate

import (
	"testing"

	"github.com/stretchr/testify/require"
)

// Occupy takes a tenant's process, as a build that does not end would.
func (p *Pool) Occupy(t *testing.T, tenantName string) (release func()) {
	tenant, _ := p.join(tenantName, "occupier")
	release, err := p.acquire(t.Context(), tenant)
	require.NoError(t, err)
	return release
}
