package diskcache_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wskctl/wskctl/pkg/internal/diskcache"
)

// unit is the size of a test's entries, with room for what the cache adds to each.
const unit = 1 << 20

// newCache has room for two entries of each tenant, and three in all.
func newCache(t *testing.T) (cache *diskcache.Cache, onDisk func() int) {
	dir := t.TempDir()
	return diskcache.New(dir, diskcache.Limits{Tenant: 2 * unit, Total: 3 * unit}), func() int {
		entries, err := os.ReadDir(dir)
		require.NoError(t, err)
		return len(entries)
	}
}

func put(lease *diskcache.Lease, key string) (dir string, err error) {
	const size = unit * 9 / 10
	return lease.Put(key, func(w *diskcache.Writer) error {
		return w.WriteFile("a/b", 0o600, size, strings.NewReader(strings.Repeat("x", size)))
	})
}

// fill puts entries that nobody holds.
func fill(t *testing.T, cache *diskcache.Cache, tenant string, keys ...string) {
	t.Helper()
	for _, key := range keys {
		lease := cache.Lease(tenant)
		_, err := put(lease, key)
		require.NoError(t, err)
		lease.Release()
	}
}

func has(cache *diskcache.Cache, tenant, key string) bool {
	lease := cache.Lease(tenant)
	defer lease.Release()
	_, found := lease.Get(key)
	return found
}

func TestTheEntryThatWasUsedLongestAgoMakesRoom(t *testing.T) {
	cache, onDisk := newCache(t)
	fill(t, cache, "shop", "first", "second")
	assert.True(t, has(cache, "shop", "first"))
	assert.False(t, has(cache, "blog", "first"), "no tenant sees another's entries")
	fill(t, cache, "shop", "third")
	assert.True(t, has(cache, "shop", "first"))
	assert.False(t, has(cache, "shop", "second"))
	assert.Equal(t, 2, onDisk())
}

func TestTheLargestTenantMakesRoomForAnother(t *testing.T) {
	cache, onDisk := newCache(t)
	fill(t, cache, "small", "oldest")
	fill(t, cache, "large", "first", "second")
	fill(t, cache, "new", "entry")
	assert.True(t, has(cache, "small", "oldest"))
	assert.False(t, has(cache, "large", "first"))
	assert.Equal(t, 3, onDisk())
}

func TestWhatIsHeldStays(t *testing.T) {
	cache, onDisk := newCache(t)
	holder := cache.Lease("shop")
	first, err := put(holder, "first")
	require.NoError(t, err)
	_, err = put(holder, "second")
	require.NoError(t, err)

	_, err = put(holder, "third")
	require.ErrorIs(t, err, diskcache.ErrTooLarge)
	_, err = put(cache.Lease("shop"), "third")
	require.ErrorIs(t, err, diskcache.ErrFull)
	fill(t, cache, "blog", "entry")
	cache.Drop("shop")
	assert.FileExists(t, filepath.Join(first, "a/b"))
	assert.False(t, has(cache, "shop", "first"))

	holder.Release()
	assert.Equal(t, 1, onDisk())
}

func TestAReplacedEntryGoesWithItsLastLease(t *testing.T) {
	cache, onDisk := newCache(t)
	holder := cache.Lease("shop")
	old, err := put(holder, "key")
	require.NoError(t, err)
	fill(t, cache, "shop", "key")
	assert.DirExists(t, old)
	holder.Release()
	assert.NoDirExists(t, old)
	fill(t, cache, "shop", "key")
	assert.Equal(t, 1, onDisk())
}

func TestAFailedEntryLeavesNothing(t *testing.T) {
	cache, onDisk := newCache(t)
	lease := cache.Lease("shop")
	failure := errors.New("cut off")
	for name, want := range map[string]error{"file": failure, "../file": fs.ErrInvalid, "/file": fs.ErrInvalid} {
		_, err := lease.Put("key", func(w *diskcache.Writer) error {
			return errors.Join(w.WriteFile(name, 0o600, unit, strings.NewReader(strings.Repeat("x", unit))), failure)
		})
		require.ErrorIs(t, err, want)
	}
	assert.Zero(t, onDisk())
	fill(t, cache, "shop", "first", "second")
	assert.True(t, has(cache, "shop", "first"), "the room was given back")
}

func TestEmptyFilesAndDirectoriesTakeRoom(t *testing.T) {
	cache, _ := newCache(t)
	_, err := cache.Lease("shop").Put("key", func(w *diskcache.Writer) error {
		return w.WriteFile(strings.Repeat("d/", 600)+"file", 0o600, 0, strings.NewReader(""))
	})
	assert.ErrorIs(t, err, diskcache.ErrTooLarge)
}
