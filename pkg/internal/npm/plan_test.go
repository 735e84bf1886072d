package npm_test

import (
	"fmt"
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/npm"
	"github.com/wskctl/wskctl/pkg/internal/source/tree"
	"github.com/wskctl/wskctl/pkg/internal/testnpm"
)

func readPlan(files fs.FS, boundary string) (npm.Plan, error) {
	return npm.ReadPlan(tree.Tree{FS: files, WorkDir: "."}, "app/package-lock.json", boundary)
}

func withLock(text string) fstest.MapFS {
	return fstest.MapFS{"app/package.json": {Data: []byte("{}")}, "app/package-lock.json": {Data: []byte(text)}}
}

func TestLockFilesThatAreRefused(t *testing.T) {
	integrity := testnpm.Integrity(nil)
	one := func(f fields) fstest.MapFS { return locked(map[string]fields{"node_modules/one": f}) }
	many := map[string]fields{}
	for i := range 10_000 {
		many[fmt.Sprintf("node_modules/p%d", i)] = fields{}
	}
	for _, c := range []struct {
		says  string
		files fstest.MapFS
	}{
		{"not the number 2 or 3, and no other is read here; run npm install --lockfile-version 3, or commit what wskctl render --artifacts", withLock(`{"lockfileVersion": 1}`)},
		{"line 2 of package-lock.json is not valid JSON", withLock("{\n<<<<<<< HEAD\n")},
		{"line 1 of package-lock.json is not valid JSON", withLock("")},
		{"package-lock.json is UTF-16", withLock("\xff\xfe{\x00}\x00")},
		{"Git LFS", withLock("version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1\n")},
		{"no entry for the project itself", withLock(`{"lockfileVersion": 3}`)},
		{`its entry "node_modules/one" is not valid`, one(nil)},
		{"more than 10000 packages", locked(many)},
		{"one cannot be installed: it has no valid integrity", lockedOne("", "")},
		{"it has no valid integrity", lockedOne("", "md5-AAAA sha512-short")},
		{"it comes from git", lockedOne("git+ssh://git@example.test/one.git#0123", integrity)},
		{"the URL is not valid", lockedOne("ftp://example.test/one.tgz", integrity)},
		{"one is not for Linux on x86-64", one(fields{"version": "1.0.0", "integrity": integrity, "os": "darwin"})},
		{"its name or its version is not valid", one(fields{"version": "1/../../admin", "integrity": integrity})},
		{"its name or its version is not valid", one(fields{"name": "../admin", "version": "1.0.0", "integrity": integrity})},
		{`"../../one.tgz" is outside the repository`, lockedOne("file:../../one.tgz", integrity)},
		{`"/one.tgz" is outside the repository`, lockedOne("file:/one.tgz", integrity)},
		{`"../../one" is outside the repository`, one(fields{"link": true, "resolved": "../../one"})},
		{`"/one" is outside the repository`, one(fields{"link": true, "resolved": "/one"})},
		{"not a package of the project's own", one(fields{"link": true, "resolved": "node_modules/one"})},
		{`"../../node_modules/one" is outside the repository`, locked(map[string]fields{"../../node_modules/one": {}})},
		{`its entry "node_modules/../../src" is not valid`, locked(map[string]fields{"node_modules/../../src": {}})},
		{`"one/lib" is not the name of a package`, locked(map[string]fields{"node_modules/one/lib": {}})},
	} {
		_, err := readPlan(c.files, ".")
		require.Error(t, err, c.says)
		assert.Contains(t, diag.FromError(err).Message(), c.says)
		assert.NotEmpty(t, diag.FromError(err).Remedy, c.says)
	}

	_, err := readPlan(one(fields{"link": true, "resolved": "../other"}), "app")
	assert.ErrorContains(t, err, "outside", "a git dependency reads only its own files")
}

func TestALockFileMayHaveAByteOrderMarkAndCRLF(t *testing.T) {
	files := lockedOne("", testnpm.Integrity(nil))
	want, err := readPlan(files, ".")
	require.NoError(t, err)
	got, err := readPlan(withLock("\uFEFF"+strings.ReplaceAll(string(files["app/package-lock.json"].Data), ",", ",\r\n")), ".")
	require.NoError(t, err)
	assert.Equal(t, want, got)
}

func TestPackagesAreChosenForTheRuntimesPlatform(t *testing.T) {
	entries := map[string]fields{
		"node_modules/glibc":                  {"os": []string{"linux"}, "cpu": []string{"x64"}, "libc": []string{"glibc"}},
		"node_modules/musl":                   {"os": []string{"linux"}, "cpu": []string{"x64"}, "libc": []string{"musl"}},
		"node_modules/musl/node_modules/part": {},
		"node_modules/arm":                    {"os": []string{"linux"}, "cpu": []string{"arm64"}},
		"node_modules/not-linux":              {"os": []string{"!linux"}},
	}
	for _, entry := range entries {
		entry["version"] = "1.0.0"
		entry["integrity"] = testnpm.Integrity(nil)
		entry["optional"] = true
	}
	plan, err := readPlan(locked(entries), ".")
	require.NoError(t, err)
	require.Len(t, plan.Packages, 1)
	assert.Equal(t, "app/node_modules/glibc", plan.Packages[0].Dir)
}

func TestALockFileMustGiveWhatPackageJSONAsksFor(t *testing.T) {
	lock := fmt.Sprintf(`{"lockfileVersion": 3, "packages": {
		"": {"dependencies": {"one": "^1.0.0", "alias": "npm:real@^2"}},
		"node_modules/one": {"version": "1.2.0", "integrity": %[1]q},
		"node_modules/alias": {"name": "real", "version": "2.0.0", "integrity": %[1]q}
	}}`, testnpm.Integrity(nil))
	for dependencies, isUpToDate := range map[string]bool{
		`"one": "^1.0.0"`:         true,
		`"one": ">=1.1 <2 || 3"`:  true,
		`"alias": "npm:real@2.x"`: true,
		`"one": "^2.0.0"`:         false,
		`"one": "someone/fork"`:   false,
		`"alias": "npm:other@^2"`: false,
		`"two": "*"`:              false,
	} {
		files := withLock(lock)
		files["app/package.json"].Data = []byte(`{"devDependencies": {` + dependencies + `}}`)
		_, err := readPlan(files, ".")
		if isUpToDate {
			require.NoError(t, err, dependencies)
		} else {
			require.ErrorContains(t, err, "it is out of date: package.json asks for another", dependencies)
		}
	}
}

func FuzzReadPlan(f *testing.F) {
	f.Add(string(lockedOne("file:one.tgz", testnpm.Integrity(nil))["app/package-lock.json"].Data))
	f.Add(`{"lockfileVersion": 2, "packages": {"": {"inBundle": true}, "..": {}, "node_modules/a": {"link": true, "inBundle": true}}}`)
	f.Fuzz(func(t *testing.T, lock string) {
		plan, _ := readPlan(withLock(lock), "app")
		for _, p := range plan.Packages {
			assert.True(t, fs.ValidPath(p.Dir) && tree.Contains("app", p.Dir) && strings.Contains(p.Dir, "node_modules/"), p.Dir)
		}
		for _, target := range plan.Links {
			assert.True(t, fs.ValidPath(target) && tree.Contains("app", target), target)
		}
	})
}
