package model

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/wskctl/wskctl/pkg/sandbox/internal/jsonvalue"
)

const (
	encryptionScheme = "aes-256"
	keySize          = 32
	// nonceSize is what OpenWhisk uses with this scheme. It matters because ciphertext counts against the limit on parameters.
	nonceSize = 128
)

// Cipher encrypts the parameters of actions and packages. A nil Cipher stands for a server that has encryption off.
type Cipher struct {
	aead cipher.AEAD
}

// NewCipher returns a cipher with a random key.
func NewCipher() (*Cipher, error) {
	key := make([]byte, keySize)
	rand.Read(key)
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil, err
	}
	aead, err := cipher.NewGCMWithNonceSize(block, nonceSize)
	return &Cipher{aead}, err
}

// Encrypt returns the parameters as they are stored. One that names a scheme is taken to be encrypted already.
func (c *Cipher) Encrypt(parameters Parameters) Parameters {
	if c == nil {
		return parameters
	}
	encrypted := make(Parameters, len(parameters))
	for key, parameter := range parameters {
		if parameter.Encryption == "" {
			parameter.Value = c.seal(parameter.Value)
			parameter.Encryption = encryptionScheme
		}
		encrypted[key] = parameter
	}
	return encrypted
}

// Decrypt returns the parameters as an action gets them. A value under an unknown scheme stays as it is.
func (c *Cipher) Decrypt(parameters Parameters) (Parameters, error) {
	if c == nil {
		return parameters, nil
	}
	decrypted := make(Parameters, len(parameters))
	for key, parameter := range parameters {
		if text, isText := parameter.Value.(string); isText && parameter.Encryption == encryptionScheme {
			value, err := c.open(text)
			if err != nil {
				return nil, fmt.Errorf("decrypting the parameter %s: %w", key, err)
			}
			parameter = Parameter{Value: value, Init: parameter.Init}
		}
		decrypted[key] = parameter
	}
	return decrypted, nil
}

// seal returns, in base64, the nonce's length, the nonce and the ciphertext.
func (c *Cipher) seal(value any) string {
	nonce := make([]byte, nonceSize)
	rand.Read(nonce)
	message := append(nonceHeader(), nonce...)
	return base64.StdEncoding.EncodeToString(c.aead.Seal(message, nonce, jsonvalue.Encode(value), nil))
}

func (c *Cipher) open(text string) (any, error) {
	message, err := base64.StdEncoding.DecodeString(text)
	rest, hasHeader := bytes.CutPrefix(message, nonceHeader())
	if err != nil || !hasHeader || len(rest) < nonceSize {
		return nil, errors.New("it is not ciphertext")
	}
	plain, err := c.aead.Open(nil, rest[:nonceSize], rest[nonceSize:], nil)
	if err != nil {
		return nil, err
	}
	return jsonvalue.Decode(bytes.NewReader(plain))
}

func nonceHeader() []byte { return binary.BigEndian.AppendUint32(nil, nonceSize) }
