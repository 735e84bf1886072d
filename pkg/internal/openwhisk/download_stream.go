package openwhisk

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// pieceSize is about how much of a JSON string is decoded at a time.
const pieceSize = 32 << 10

// The longest sequence in a JSON string is a surrogate pair.
const (
	unitLength  = len(`\uXXXX`)
	maxSequence = 2 * unitLength
)

var (
	errSpool         = errors.New("saving the code")
	errInvalidString = errors.New("the code is not a valid JSON string")
)

// extractCode returns a function's document with exec.code emptied, and writes
// that string's text to code. Any other answer is returned as it is. The answer's
// size, which is negative if it is not known, keeps the buffer for a short one small.
func extractCode(answer io.Reader, size int64, code io.Writer) ([]byte, error) {
	var head bytes.Buffer
	decoder := json.NewDecoder(io.TeeReader(answer, &head))
	if !seekMember(decoder, "exec") || !seekMember(decoder, "code") {
		_, err := head.ReadFrom(answer)
		return head.Bytes(), err
	}
	head.Truncate(int(decoder.InputOffset()))
	if size < 0 || size > pieceSize {
		size = pieceSize
	}
	rest := bufio.NewReaderSize(io.MultiReader(decoder.Buffered(), answer), int(size))
	next, err := rest.ReadByte()
	for ; err == nil && strings.IndexByte(": \t\r\n", next) >= 0; next, err = rest.ReadByte() {
		head.WriteByte(next)
	}
	if err != nil {
		return nil, err
	}
	head.WriteByte(next)
	if next == '"' {
		if err := copyString(code, rest); err != nil {
			return nil, err
		}
		head.WriteByte('"')
	}
	_, err = head.ReadFrom(rest)
	return head.Bytes(), err
}

// seekMember enters an object, and stops before the value of one member.
func seekMember(decoder *json.Decoder, name string) bool {
	if opening, err := decoder.Token(); err != nil || opening != json.Delim('{') {
		return false
	}
	for decoder.More() {
		key, err := decoder.Token()
		if key == name {
			return true
		}
		if err != nil || decoder.Decode(new(json.RawMessage)) != nil {
			return false
		}
	}
	return false
}

// copyString decodes the rest of a JSON string, and consumes its closing quote. encoding/json would need all
// of it at once, and takes several times as long.
func copyString(w io.Writer, r *bufio.Reader) error {
	var text []byte
	for {
		// Every sequence is whole in a window of this size, unless the answer ends.
		window, peekErr := r.Peek(max(r.Buffered(), maxSequence))
		var used int
		text, used = decodePiece(text[:0], window)
		if _, err := w.Write(text); err != nil {
			return fmt.Errorf("%w: %w", errSpool, err)
		}
		isClosed := used < len(window) && window[used] == '"'
		switch {
		case isClosed:
			_, err := r.Discard(used + 1)
			return err
		case used == 0:
			return cmp.Or(peekErr, errInvalidString)
		}
		_, _ = r.Discard(used) // It cannot fail after Peek.
	}
}

// decodePiece appends the text of the start of a JSON string. It stops at the closing quote, and at a
// sequence that is cut off or not valid.
func decodePiece(text, piece []byte) (_ []byte, used int) {
	for {
		plain := plainPrefix(piece[used:])
		text = append(text, plain...)
		used += len(plain)
		char, size := decodeSequence(piece[used:])
		if size == 0 {
			return text, used
		}
		text = utf8.AppendRune(text, char)
		used += size
	}
}

// plainPrefix returns the bytes before the first that is not the same in a JSON string as in ASCII.
func plainPrefix(data []byte) []byte {
	for i, b := range data {
		if b < ' ' || b >= utf8.RuneSelf || b == '"' || b == '\\' {
			return data[:i]
		}
	}
	return data
}

// decodeSequence decodes an escape, or a character outside ASCII. The size is zero if data starts with neither.
func decodeSequence(data []byte) (char rune, size int) {
	switch {
	case len(data) > 0 && data[0] >= utf8.RuneSelf && utf8.FullRune(data):
		return utf8.DecodeRune(data)
	case len(data) < 2 || data[0] != '\\':
		return 0, 0
	}
	if i := strings.IndexByte(`"\/bfnrt`, data[1]); i >= 0 {
		return rune("\"\\/\b\f\n\r\t"[i]), 2
	}
	first, ok := decodeUnit(data)
	switch {
	case !ok:
		return 0, 0
	case !utf16.IsSurrogate(first):
		return first, unitLength
	case len(data) < maxSequence && !bytes.Contains(data, []byte(`"`)): // The second half may be yet to come.
		return 0, 0
	}
	second, _ := decodeUnit(data[unitLength:])
	if char := utf16.DecodeRune(first, second); char != utf8.RuneError {
		return char, maxSequence
	}
	return utf8.RuneError, unitLength
}

// decodeUnit decodes a \uXXXX.
func decodeUnit(data []byte) (unit rune, ok bool) {
	if len(data) < unitLength || data[0] != '\\' || data[1] != 'u' {
		return 0, false
	}
	value, err := strconv.ParseUint(string(data[2:unitLength]), 16, 16)
	return rune(value), err == nil
}
