package npm

import (
	"crypto"
	_ "crypto/sha1" // Packages that were published before 2017 have no other checksum.
	_ "crypto/sha256"
	_ "crypto/sha512"
	"encoding/base64"
	"errors"
	"fmt"
	"strings"

	"github.com/wskctl/wskctl/pkg/internal/diag"
)

// Integrity is the checksum of a tarball.
type Integrity struct {
	Hash crypto.Hash
	Sum  []byte
}

// parseIntegrity returns the strongest checksum of a Subresource Integrity string, such as "sha512-…".
func parseIntegrity(text string) (strongest Integrity, err error) {
	hashes := map[string]crypto.Hash{"sha1": crypto.SHA1, "sha256": crypto.SHA256, "sha384": crypto.SHA384, "sha512": crypto.SHA512}
	for field := range strings.FieldsSeq(text) {
		field, _, _ = strings.Cut(field, "?") // Options may follow, and none is defined.
		algorithm, encoded, _ := strings.Cut(field, "-")
		hash, isKnown := hashes[algorithm]
		sum, err := base64.StdEncoding.DecodeString(encoded)
		if isKnown && err == nil && len(sum) == hash.Size() && len(sum) > len(strongest.Sum) {
			strongest = Integrity{hash, sum}
		}
	}
	if strongest.Sum == nil {
		return strongest, diag.Advise(errors.New("it has no valid integrity, so its download could not be verified"),
			"remove node_modules and the lock file, %s", updateAdvice)
	}
	return strongest, nil
}

// key is the same for all packages that have the same tarball.
func (i Integrity) key() string { return fmt.Sprintf("npm %s %x", i.Hash, i.Sum) }
