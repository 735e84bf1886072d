package view

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
)

// JSON prints JSON indented, with the characters that could act on a terminal escaped.
func JSON(out io.Writer, text []byte) error {
	var indented, safe bytes.Buffer
	if err := json.Indent(&indented, bytes.TrimSpace(text), "", "  "); err != nil {
		return fmt.Errorf("formatting JSON: %w", err)
	}
	for _, r := range indented.String() {
		if r != '\n' && isActive(r) {
			fmt.Fprintf(&safe, `\u%04x`, r)
		} else {
			safe.WriteRune(r)
		}
	}
	safe.WriteByte('\n')
	if _, err := safe.WriteTo(out); err != nil {
		return fmt.Errorf("writing the output: %w", err)
	}
	return nil
}
