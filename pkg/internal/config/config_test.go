package config

import (
	"io/fs"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wskctl/wskctl/pkg/internal/entity"
)

func newEnvironment(env, files map[string]string) Environment {
	return Environment{
		Home:   "home",
		Getenv: func(name string) string { return env[name] },
		ReadFile: func(path string) ([]byte, error) {
			if text, ok := files[filepath.ToSlash(path)]; ok {
				return []byte(text), nil
			}
			return nil, fs.ErrNotExist
		},
	}
}

func TestEachSettingComesFromTheFirstPlaceThatHasIt(t *testing.T) {
	files := map[string]string{"home/.wskprops": "APIHOST=home\nAUTH=home:key", "named": "APIHOST=named\nAUTH=named:key"}
	for _, c := range []struct {
		flags        Flags
		env          map[string]string
		host, source string
	}{
		{Flags{APIHost: "flag"}, map[string]string{"WHISK_APIHOST": "env"}, "flag", "--apihost"},
		{Flags{Config: "named"}, map[string]string{"WHISK_APIHOST": "env"}, "env", "WHISK_APIHOST"},
		{Flags{}, map[string]string{"WSK_CONFIG_FILE": "named"}, "named", "APIHOST in named:1"},
		{Flags{}, map[string]string{"WHISK_AUTH": "env:key"}, "home", "APIHOST in " + filepath.Join("home", ".wskprops") + ":1"},
	} {
		target, err := FindTarget(c.flags, newEnvironment(c.env, files))
		require.NoError(t, err)
		assert.Equal(t, []string{c.host, c.source}, []string{target.Host, target.HostSource})
	}

	_, err := FindTarget(Flags{}, newEnvironment(nil, nil))
	require.ErrorIs(t, err, ErrNoTarget)
	_, err = FindTarget(Flags{Config: "typo"}, newEnvironment(nil, files))
	require.ErrorContains(t, err, "--config", "a named file has no fallback")
}

func TestPropertiesAsPeopleSaveThem(t *testing.T) {
	for _, text := range []string{
		"APIHOST=h\nAUTH=a:b==",
		"[default]\n; staging\nAPIHOST=h\nNOTE='tis mine\n# caf\xE9\nAUTH=a:b==\nAUTH\n",
		"\uFEFF# mine\r\n\r\nAPIHOST = h \r\nAUTH=a:b== # old: c:d\r\n",
		"export APIHOST=\"h\" # quoted\nAUTH='a:b=='\nNAMESPACE=\n",
		"\xFF\xFEA\x00P\x00I\x00H\x00O\x00S\x00T\x00=\x00h\x00\n\x00A\x00U\x00T\x00H\x00=\x00a\x00:\x00b\x00=\x00=\x00",
	} {
		target, err := FindTarget(Flags{Config: "p"}, newEnvironment(nil, map[string]string{"p": text}))
		require.NoError(t, err, text)
		assert.Equal(t, []string{"h", "a:b=="}, []string{target.Host, string(target.Key)}, text)
	}
	for _, line := range []string{`AUTH="a:hunter2`, "a:hunter2"} {
		_, err := FindTarget(Flags{Config: "p"}, newEnvironment(nil, map[string]string{"p": "APIHOST=h\n" + line}))
		require.ErrorContains(t, err, "p:2")
		assert.NotContains(t, err.Error(), "hunter2")
	}
}

func TestATokenMakesTheKeyOptional(t *testing.T) {
	files := map[string]string{"home/.wskprops": "APIHOST=home\nAUTH=home:key"}
	for name, c := range map[string]struct {
		flags      Flags
		token, key entity.Key
	}{
		"a host and a token leave the file unread": {Flags{APIHost: "h"}, "env", ""},
		"the flag wins over the variable":          {Flags{APIHost: "h", Token: "flag", Auth: "a:b"}, "flag", "a:b"},
		"the file's host comes with its key":       {Flags{}, "env", "home:key"},
	} {
		target, err := FindTarget(c.flags, newEnvironment(map[string]string{"WHISK_TOKEN": "env\n"}, files))
		require.NoError(t, err, name)
		assert.Equal(t, []entity.Key{c.token, c.key}, []entity.Key{entity.Key(target.Token), target.Key}, name)
	}
}

func TestTokensGoToNoHostThatOnlyAManifestNames(t *testing.T) {
	env := newEnvironment(map[string]string{"WHISK_TOKEN": "t"}, map[string]string{"home/.wskprops": "APIHOST=mine.test\nAPIGW_ACCESS_TOKEN=g"})
	for host, want := range map[string][]entity.Key{"other.test": {"", ""}, "mine.test": {"t", "g"}} {
		manifest := entity.Destination{Host: entity.Setting{Text: host}, Key: entity.Setting{Text: "c:d"}}
		target, err := FindManifestTarget(manifest, Flags{}, env)
		require.NoError(t, err)
		assert.Equal(t, host, target.Host)
		assert.Equal(t, want, []entity.Key{entity.Key(target.Token), target.GatewayToken}, host)
	}
}
