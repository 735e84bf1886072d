package convert

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/wskctl/wskctl/pkg/apis/v1alpha1"
	"github.com/wskctl/wskctl/pkg/internal/bundle"
	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/manifest/resource"
	"github.com/wskctl/wskctl/pkg/internal/source"
	"github.com/wskctl/wskctl/pkg/internal/source/tree"
)

const (
	fieldCode      = "spec.code"
	fieldInline    = fieldCode + ".inline"
	fieldPath      = fieldCode + ".path"
	fieldURL       = fieldCode + ".url"
	fieldConfigMap = fieldCode + ".configMapRef"
	fieldKey       = fieldCode + ".key"
	fieldSHA256    = fieldCode + ".sha256"
	fieldSecret    = fieldCode + ".secretRef"
)

// sourceCode is a function's code, with the clues to its runtime.
type sourceCode struct {
	// The result's Code is nil if it is invalid, blank or not fetched.
	bundle.Result
	// file is a name whose extension may tell the runtime.
	file string
	// field is the field that declares the code. It is empty if the code was not found.
	field string
}

func (c *conversion) code(ctx context.Context, spec *v1alpha1.Code) sourceCode {
	sources := setFields(
		optionalField{fieldInline, spec.Inline != ""},
		optionalField{fieldPath, spec.Path != ""},
		optionalField{fieldURL, spec.URL != ""},
		optionalField{fieldConfigMap, spec.ConfigMapRef != nil},
	)
	switch {
	case len(sources) > 1:
		c.failf(diag.ConflictingFields, sources[1], "the code has several sources: %s", strings.Join(sources, ", ")).
			Advisef("keep one")
		return sourceCode{}
	case len(sources) == 0 && spec.Build != nil:
		c.failf(diag.MissingField, fieldPath, "the build needs a path").
			Advisef("set %s to the directory or file to upload once it has run", fieldPath)
		return sourceCode{}
	case len(sources) == 0:
		c.failf(diag.MissingField, fieldCode, "the code has no source").
			Advisef("set one of inline, path, url and configMapRef")
		return sourceCode{}
	}
	c.checkSourceFields(spec, sources[0])
	switch sources[0] {
	case fieldInline:
		return sourceCode{Result: c.report(bundle.FromBytes(ctx, "inline", "", []byte(spec.Inline))), field: fieldInline}
	case fieldPath:
		c.entity.Origin.Code, _ = tree.Join(c.resource.Dir, spec.Path) // localCode reports a bad path.
		return c.localCode(ctx, spec)
	case fieldURL:
		return c.remoteCode(ctx, spec)
	default:
		return c.configMapCode(ctx, spec)
	}
}

// checkSourceFields refuses the fields that belong to another source of code than the chosen one.
func (c *conversion) checkSourceFields(spec *v1alpha1.Code, chosen string) {
	check := func(field string, isSet bool, goesWith string) {
		if isSet && goesWith != chosen {
			c.failf(diag.ConflictingFields, field, "%s goes only with %s", field, goesWith).
				Advisef("remove it")
		}
	}
	check(fieldCode+".include", len(spec.Include) > 0, fieldPath)
	check(fieldCode+".exclude", len(spec.Exclude) > 0, fieldPath)
	check(fieldBuild, spec.Build != nil, fieldPath)
	check(fieldBundle, spec.Bundle != nil, fieldPath)
	check(fieldInstall, spec.Install, fieldPath)
	check(fieldSHA256, spec.SHA256 != "", fieldURL)
	check(fieldSecret, spec.SecretRef != nil, fieldURL)
	check(fieldKey, spec.Key != "", fieldConfigMap)
}

func (c *conversion) localCode(ctx context.Context, spec *v1alpha1.Code) sourceCode {
	if strings.Contains(spec.Path, "://") { // the message must not quote it, as it may hold credentials
		c.failf(diag.InvalidCode, fieldPath, "%s is a URL", fieldPath).
			Advisef("use url and sha256 instead")
		return sourceCode{}
	}
	if c.awaitsHook() {
		return sourceCode{Result: bundle.Result{Code: c.pendingCode()}, field: fieldPath}
	}
	if c.lone != nil {
		return c.loneCode(spec)
	}
	if spec.Bundle != nil && !spec.Bundle.Disabled {
		c.refuseBundle(spec)
		return sourceCode{}
	}
	local := localOf(c.resource, spec)
	code := sourceCode{file: spec.Path, field: fieldPath}
	if spec.Install {
		return c.installedCode(ctx, local, spec)
	}
	if spec.Build != nil || c.invalid[fieldBuild] { // the path need not exist before the build
		code.Code = c.unbuiltCode(ctx, local, spec.Build)
		return code
	}
	code.Result = c.report(c.bundler.FromPath(ctx, local))
	if code.Directory {
		code.file = ""
	}
	if !code.Found {
		code.field = ""
	}
	return code
}

func localOf(r resource.Resource, spec *v1alpha1.Code) bundle.Local {
	return bundle.Local{
		Dir: r.Dir, FromStdin: r.FromStdin, Path: spec.Path, Include: spec.Include, Exclude: spec.Exclude,
		CodeOptions: r.CodeOptions, BuildOptions: r.BuildOptions,
	}
}

// report turns the findings of a result into diagnostics, and returns the result.
func (c *conversion) report(result bundle.Result) bundle.Result {
	for _, finding := range result.Findings {
		field := fieldCode + "." + finding.Field
		switch {
		case finding.Severity == diag.Warning, finding.Code == diag.BuildFailed:
			finding.Position = cmp.Or(finding.Position, c.entity.Origin.At(field))
			c.diags = append(c.diags, finding.Diagnostic)
		case finding.Position.Column > 0: // It is about the code, and not about the manifest.
			c.entity.Incomplete = true
			c.diags = append(c.diags, finding.Diagnostic)
		case finding.Code == diag.MissingField && c.entity.Exec.Image != "":
			// An image needs no code, and the server drops code that is blank.
		default:
			// Only our own format has the field that the message would name.
			if c.resource.Format == "" {
				finding.Summary = field + ": " + finding.Summary
			}
			c.failf(finding.Code, field, "%s", finding.Summary).Remedy = slices.Clone(finding.Remedy)
		}
	}
	return result
}

func (c *conversion) remoteCode(ctx context.Context, spec *v1alpha1.Code) sourceCode {
	var code sourceCode
	address, err := source.ParseURL(spec.URL)
	if err != nil {
		c.failf(diag.InvalidValue, fieldURL, "%s: %v", fieldURL, err)
	} else {
		code = sourceCode{file: address.Path, field: fieldURL}
	}
	download := source.Request{URL: spec.URL, SkipChecksum: c.resource.CodeOptions.AllowNoChecksum && spec.SHA256 == ""}
	checksummed := download.SkipChecksum || c.readChecksum(spec.SHA256, &download)
	authorized := !c.invalid.overlaps(fieldSecret) && (spec.SecretRef == nil || c.readCredentials(ctx, spec.SecretRef, &download))
	// A cluster requires a checksum, so render downloads code without one and includes it like local
	// code.
	wanted := c.Mode == Full || c.Mode == ForRender && download.SkipChecksum
	if err != nil || !checksummed || !authorized || !wanted {
		c.entity.Incomplete = true
		return code
	}
	c.findToken(ctx, &download)
	code.Result = c.report(c.bundler.FromURL(ctx, code.file, download))
	return code
}

func (c *conversion) readChecksum(text string, download *source.Request) bool {
	sum, err := hex.DecodeString(text)
	switch {
	case text == "":
		c.failf(diag.MissingField, fieldSHA256, "a URL needs a checksum").
			Advisef("set %s to what sha256sum prints for the file", fieldSHA256)
	case err != nil || len(sum) != sha256.Size:
		c.failf(diag.InvalidCode, fieldSHA256, "%s is not 64 hexadecimal digits", fieldSHA256).
			Advisef("set it to what sha256sum prints for the file")
	default:
		download.SHA256 = [sha256.Size]byte(sum)
		return true
	}
	return false
}

// readCredentials reads a download's credentials from a Secret: the key token, else the keys username
// and password. It reports whether it could.
func (c *conversion) readCredentials(ctx context.Context, secret *v1alpha1.LocalReference, download *source.Request) bool {
	ref, ok := c.reference(fieldCode, secret, nil)
	if !ok || c.Mode != Full {
		return false
	}
	read := func(key string) (string, error) {
		ref.Key = key
		data, err := resolve(ctx, c.Resolver, ref)
		return strings.TrimRight(string(data.Values[key]), "\r\n"), err
	}
	var err error
	download.Token, err = read("token")
	if isNotFound(err) {
		noToken := err
		download.Username, err = read("username")
		if err == nil {
			download.Password, err = read("password")
		} else if isNotFound(err) {
			c.failReference(fieldSecret, noToken).
				Advisef("give it the keys username and password")
			return false
		}
	}
	if err != nil {
		c.failReference(fieldSecret, err)
	}
	return err == nil
}

func (c *conversion) configMapCode(ctx context.Context, spec *v1alpha1.Code) sourceCode {
	if spec.Key == "" {
		c.failf(diag.MissingField, fieldKey, "%s needs a key", fieldConfigMap).
			Advisef("set %s to the file's name in the ConfigMap", fieldKey)
		return sourceCode{}
	}
	code := sourceCode{file: spec.Key, field: fieldKey}
	ref, ok := c.reference(fieldCode, nil, spec.ConfigMapRef)
	if !ok || c.Mode != Full {
		c.entity.Incomplete = true
		return code
	}
	ref.Key = spec.Key
	data, err := resolve(ctx, c.Resolver, ref)
	if err != nil {
		c.failReference(fieldConfigMap, err)
		return code
	}
	code.Result = c.report(bundle.FromBytes(ctx, "key", spec.Key, data.Values[spec.Key]))
	if code.Code != nil && data.Secret {
		code.Code.Text = "" // a diff must not show a secret
		code.Code.Open = nil
	}
	return code
}
