package openwhisk

import (
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wskctl/wskctl/pkg/internal/entity"
)

func TestCodeComesBackAsItWasSent(t *testing.T) {
	var ascii strings.Builder
	for b := range byte(0x80) {
		ascii.WriteByte(b)
	}
	text := ascii.String() + "é😀\u2028"
	random := make([]byte, 2*maxPiece+1)
	_, _ = rand.NewChaCha8([32]byte{}).Read(random)

	for _, code := range []*entity.Code{
		entity.NewCode(nil, false),
		entity.NewCode([]byte(text), false),
		entity.NewCode(bytes.Repeat([]byte(text), 2*maxPiece/len(text)), false),
		entity.NewCode(random[:1], true),
		entity.NewCode(random, true),
	} {
		opening, err := openWithExec(t.Context(), entity.Exec{Runtime: "nodejs:20", Code: code})
		require.NoError(t, err)
		var sent document
		require.NoError(t, json.Unmarshal(append(bytes.Join(opening, nil), `"name":"f"}`...), &sent))
		sent.Exec.Binary = code.Binary
		stored, err := json.Marshal(map[string]any{"name": "f", "namespace": "guest", "exec": sent.Exec})
		require.NoError(t, err)

		client, _ := scripted(t, reply{200, string(stored[:len(stored)-20])}, reply{200, string(stored)})
		live, err := client.GetWithCode(t.Context(), entity.Name{Base: "f"}, 0)
		require.NoError(t, err)
		assert.Equal(t, code.Digest, live.Exec.Code.Digest, "%d bytes, after an answer that was cut off", code.Size)
		assert.Equal(t, code.Text, live.Exec.Code.Text)
	}
}
