package manifest

import (
	"bytes"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/wskctl/wskctl/pkg/internal/lazyregexp"
	"github.com/wskctl/wskctl/pkg/internal/manifest/document"
	"github.com/wskctl/wskctl/pkg/internal/manifest/kit"
	"github.com/wskctl/wskctl/pkg/internal/manifest/resource"
)

const (
	// maxStart is how much of a file is searched for its first key.
	maxStart = 8 << 10

	truncatedCause = "the document is only the start of a manifest"
	restoreRemedy  = "restore the file, or delete it if it is not needed"
)

var (
	linkTarget = lazyregexp.New(`(?i)\A[^\n:{]*\.(ya?ml|json)\s*\z`)
	// These two find a document's first key even if the document cannot be parsed.
	firstJSONKey = lazyregexp.New(`\A(?:\s|//.*|/\*(?s:.*?)\*/|\[)*\{(?:\s|//.*|/\*(?s:.*?)\*/)*["']?([^"'\s:]+)["']?\s*:`)
	firstYAMLKey = lazyregexp.New(`\A(?:\s|#.*|---|- )*["']?([\w.$/-]+)["']?[ \t]*:(?:\s|$)`)

	// resourceKey matches the top-level keys of a resource or a List, and projectKey matches those of
	// other deployers' files.
	resourceKey = lazyregexp.New(`^(apiVersion|kind|metadata|spec|status|items)$`)
	projectKey  = lazyregexp.New(`^(packages|project)$`)
	// projectField matches the keys of a wskdeploy project.
	projectField = lazyregexp.New(`^(name|namespace|version|credential|apiHost|packages)$`)
	// errorKey matches the keys of error messages that happen to be YAML, such as "404: Not Found".
	errorKey = lazyregexp.New(`(?i)^([45]\d\d|(error|fatal|panic|usage)\b.*|errors|message|code|status|detail|documentation_url)$`)
)

// checkDamage records a file that may be what is left of a manifest, so that nothing is pruned.
// What a damaged file once declared cannot be known, so every file counts as damaged unless it
// reads as a manifest or as another program's data.
func checkDamage(set *resource.Set, file resource.File) {
	if set.Diagnostics.HasErrors() {
		return // The run stops anyway.
	}
	find := findDamage
	if len(set.Resources) > 0 {
		find = findTruncatedEnd
	}
	if damage := find(file); damage != nil {
		set.AddUnread(file.At(damage.Line), damage)
	}
}

func newError(line int, message, remedy string) *document.Error {
	return &document.Error{Line: line, Message: message, Remedy: remedy}
}

// findTruncatedEnd looks at the last document of a manifest, which is where an interrupted write stops.
func findTruncatedEnd(file resource.File) *document.Error {
	start := bytes.LastIndex(file.Text, []byte("\n---"))
	if start < 0 {
		return nil
	}
	for doc := range document.Parse(file.Text[start:]) {
		if doc.Err == nil && doc.Root.Kind != document.Null && isTruncated(doc.Root) {
			return newError(bytes.Count(file.Text[:start], []byte("\n"))+doc.Root.Line, truncatedCause, "restore or remove it")
		}
	}
	return nil
}

// findDamage says what is wrong with a file that declares nothing. It returns nil if the file is clearly no manifest.
func findDamage(file resource.File) *document.Error {
	text := bytes.TrimSpace(file.Text)
	conflict := document.FindConflict(file.Text, 1)
	switch {
	case bytes.IndexByte(text, 0) >= 0:
		return notTextError(0, text)
	case isBlank(text) && file.Name == stdinName:
		return newError(0, "it is empty", "check the program that writes to it")
	case isBlank(text):
		return newError(0, "the file is empty", restoreRemedy)
	case conflict != nil:
		return conflict
	case bytes.HasPrefix(text, []byte("<")) && !bytes.HasPrefix(text, []byte("<%")):
		return newError(0, "the file holds HTML or XML, such as a server's error page", restoreRemedy)
	case len(text) < maxStart && linkTarget().Match(text) && !bytes.ContainsAny(text[:1], "#-"):
		return newError(0,
			"the file holds only a path, as when git checks a symbolic link out as text", "set core.symlinks and check it out again")
	case isOtherData(text, isJSONName(file.Name)), isTemplate(text):
		return nil
	}
	for doc := range document.ParseLegacy(file.Text) {
		if doc.Err == nil {
			if cause := describeDamage(doc.Root); cause != "" {
				return newError(doc.Root.Line, cause, restoreRemedy)
			}
		} else if !hasOtherFirstKey(doc.Text) {
			return newError(doc.Err.Line, doc.Err.Message, restoreRemedy)
		}
	}
	return nil
}

// isBlank reports whether text has no document, unless that is because someone commented it out.
func isBlank(text []byte) bool {
	for line := range bytes.Lines(text) {
		line = bytes.TrimSpace(line)
		if len(line) > 0 && line[0] != '#' && string(line) != "---" && string(line) != "..." {
			return false
		}
	}
	return !document.IsCommentedOut(text)
}

// isTemplate reports whether text is for Helm, Jinja or ERB to fill in. A template of one of our
// resources mentions wskctl, and so has already been reported as an error.
func isTemplate(text []byte) bool {
	marked := kit.Mentions(text, "{{", "{%", "<%")
	// Encrypted data has those characters by chance, but has control characters too.
	return marked && !bytes.ContainsFunc(text, func(r rune) bool { return r < '\t' })
}

// isOtherData recognizes another program's file by its first key. That avoids parsing large lock
// files, and allows for dialects such as JSON with comments.
func isOtherData(text []byte, isJSON bool) bool {
	if kit.Mentions(text, "ENC[") {
		return false
	}
	if !isJSON {
		return hasOtherFirstKey(text)
	}
	if key := firstJSONKey().FindSubmatch(text[:min(len(text), maxStart)]); key != nil {
		return !resourceKey().Match(key[1])
	}
	return json.Valid(text) && string(text) != "null"
}

func hasOtherFirstKey(text []byte) bool {
	key := firstYAMLKey().FindSubmatch(text[:min(len(text), maxStart)])
	return key != nil && !resourceKey().Match(key[1]) && !projectKey().Match(key[1]) && !errorKey().Match(key[1])
}

// describeDamage says what is wrong with a document, or returns "" if it is another program's.
func describeDamage(root *document.Node) string {
	switch {
	case root.Kind == document.List:
		return ""
	case root.Kind != document.Map:
		return "the document is a single value, where a manifest has keys"
	case len(root.Fields) == 0:
		return "the document is empty"
	case isEncrypted(root):
		return "the document is encrypted with SOPS"
	case hasOnlyKeys(root, errorKey()):
		return "the document seems to be an error message"
	case isTruncated(root):
		return truncatedCause
	default:
		return ""
	}
}

// isEncrypted reports whether SOPS has encrypted what may be a manifest. SOPS leaves keys readable,
// except when it stores a whole file under "data".
func isEncrypted(root *document.Node) bool {
	if !root.Has("sops") {
		return false
	}
	if kind := root.TextOf("kind"); kind != "" {
		return strings.HasPrefix(kind, "ENC[") && root.Has("spec", "items")
	}
	return root.TextOf("data") != "" || root.Has("packages", "project")
}

// isTruncated reports whether a document has only a manifest's keys, and too few of them to tell its
// format.
func isTruncated(root *document.Node) bool {
	if root.Is(document.String, document.Null) {
		return true
	}
	if hasOnlyKeys(root, resourceKey()) {
		items := root.Get("items")
		hasBody := root.Has("metadata", "spec") || items.Is(document.List)
		hasHeader := root.TextOf("apiVersion") != "" && root.TextOf("kind") != ""
		return !hasHeader || !hasBody || items != nil && slices.ContainsFunc(items.Items, isTruncated)
	}
	if !hasOnlyKeys(root, projectKey()) {
		return false
	}
	if project := root.Get("project"); project != nil && len(project.Fields) > 0 && !hasOnlyKeys(project, projectField()) {
		return false
	}
	for node := range root.Walk {
		// pnpm and dbt have lists here, and a wskdeploy deployment file has inputs.
		if node.Kind == document.List || node.Has("inputs") {
			return false
		}
	}
	return true
}

func hasOnlyKeys(root *document.Node, keys *regexp.Regexp) bool {
	other := func(field document.Field) bool { return !keys.MatchString(field.Key) }
	return len(root.Fields) > 0 && !slices.ContainsFunc(root.Fields, other)
}
