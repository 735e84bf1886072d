package e2e

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/text/encoding/unicode"

	"github.com/wskctl/wskctl/test/internal/generate"
)

func withLineBreaks(arg string) string { return strings.ReplaceAll(arg, `\n`, "\n") }

func edit(ts *testscript.TestScript, args []string) error {
	text := ts.ReadFile(args[0])
	old := withLineBreaks(args[1])
	if count := strings.Count(text, old); count != 1 {
		return fmt.Errorf("%s has %q %d times, want once", args[0], old, count)
	}
	return os.WriteFile(ts.MkAbs(args[0]), []byte(strings.Replace(text, old, withLineBreaks(args[2]), 1)), 0o644)
}

func expand(ts *testscript.TestScript, files []string) error {
	variable := regexp.MustCompile(`\$\{\w+\}`)
	for _, file := range files {
		text := variable.ReplaceAllStringFunc(ts.ReadFile(file), func(use string) string { return os.Expand(use, ts.Getenv) })
		if err := os.WriteFile(ts.MkAbs(file), []byte(text), 0o644); err != nil {
			return err
		}
	}
	return nil
}

func resave(ts *testscript.TestScript, args []string) (err error) {
	text := ts.ReadFile(args[0])
	for _, style := range args[1:] {
		switch style {
		case "crlf":
			text = strings.ReplaceAll(text, "\n", "\r\n")
		case "bom":
			text = "\ufeff" + text
		case "utf16le":
			text, err = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		case "utf16be":
			text, err = unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(text)
		default:
			err = fmt.Errorf("unknown style %s", style)
		}
		if err != nil {
			return err
		}
	}
	return os.WriteFile(ts.MkAbs(args[0]), []byte(text), 0o644)
}

func repeat(ts *testscript.TestScript, args []string) error {
	count, err := strconv.Atoi(args[1])
	if err != nil {
		return err
	}
	file, err := os.OpenFile(ts.MkAbs(args[0]), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)
	if err != nil {
		return err
	}
	_, err = file.WriteString(strings.Repeat(withLineBreaks(args[2]), count))
	return errors.Join(err, file.Close())
}

func generateProject(ts *testscript.TestScript, args []string) (err error) {
	var p generate.Project
	counts := map[string]*int{"packages": &p.Packages, "functions": &p.Functions, "triggers": &p.Triggers, "rules": &p.Rules}
	for _, arg := range args[1:] {
		kind, number, _ := strings.Cut(arg, "=")
		if counts[kind] == nil {
			return fmt.Errorf("unknown kind %s", kind)
		}
		*counts[kind], err = strconv.Atoi(number)
		if err != nil {
			return err
		}
	}
	return p.Write(ts.MkAbs(args[0]))
}

func copyExamples(ts *testscript.TestScript, _ []string) error {
	if err := os.CopyFS(ts.MkAbs("examples"), os.DirFS(examplesDirectory)); err != nil {
		return err
	}
	// Whoever tried an example may have left their own secrets in it.
	private, err := filepath.Glob(ts.MkAbs("examples/*/.env*"))
	for _, path := range private {
		err = errors.Join(err, os.Remove(path))
	}
	return err
}
