package textfile

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestNormalize(t *testing.T) {
	for name, saved := range map[string]string{
		"clean":                  "a=é\n",
		"BOM":                    "\uFEFFa=é\n",
		"CRLF":                   "a=é\r\n",
		"CR":                     "a=é\r",
		"UTF-16LE":               "\xFF\xFEa\x00=\x00\xE9\x00\r\x00\n\x00",
		"UTF-16BE":               "\xFE\xFF\x00a\x00=\x00\xE9\x00\n",
		"UTF-16LE without a BOM": "a\x00=\x00\xE9\x00\n\x00",
		"UTF-16BE without a BOM": "\x00a\x00=\x00\xE9\x00\n",
	} {
		got, err := Normalize([]byte(saved))
		require.NoError(t, err, name)
		assert.Equal(t, "a=é\n", string(got), name)
	}
}

func TestDecodeKeepsLineEnds(t *testing.T) {
	got, err := Decode([]byte("\uFEFFa\r\n"))
	require.NoError(t, err)
	assert.Equal(t, "a\r\n", string(got))
}

func TestDecodeRefusesOtherData(t *testing.T) {
	for _, data := range []string{"caf\xE9 au lait", "\x7FELF\x02\x01\x01\x00", "\x00asm\x01\x00\x00\x00"} {
		_, err := Decode([]byte(data))
		assert.ErrorIs(t, err, ErrNotText, "%q", data)
	}
}
