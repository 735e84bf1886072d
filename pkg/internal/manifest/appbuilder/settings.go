package appbuilder

import (
	"path"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/manifest/aio"
)

// Adobe serves an app's front end from these domains, and its actions beside it.
const (
	frontEndDomain      = "adobeio-static.net"
	stageFrontEndDomain = "dev.runtime.adobe.io"
)

// readAioFile returns the contents of .aio. Like aio, it goes on without a file that it cannot read.
func (l *loader) readAioFile() field {
	name := path.Join(l.root, settingsFile)
	if !l.exists(name) {
		return field{}
	}
	l.SecretFiles = append(l.SecretFiles, name)
	file, diags := l.In.ReadFile(name)
	root, err := aio.Parse(file.Text)
	if err != nil {
		diags.Errorf(diag.Syntax, file.At(err.Line), "%v", err)
	}
	for _, d := range diags {
		d.Severity = diag.Warning
		l.Diagnostics = append(l.Diagnostics, d)
	}
	if root == nil {
		return field{}
	}
	file.Dir = l.root
	return top(file, root)
}

// stage returns which of Adobe's two installations the project is for: "prod" or "stage".
func (l *loader) stage() string {
	value, set := l.variable("AIO_CLI_ENV")
	if !set {
		var local aio.Setting
		local, set = (&aio.Layer{Root: l.aio.Node}).Get(aio.KeyStage)
		value = local.Value
	}
	if !set && l.In.AioSetting != nil {
		value = l.In.AioSetting(aio.KeyStage)
	}
	if aio.IsStage(value) {
		return "stage"
	}
	return stageProduction
}

// credentialsInFiles returns the key and the tokens that .aio and aio's global file hold.
func (l *loader) credentialsInFiles() (secrets []string) {
	local := func(key string) string { return aio.Layers{{Root: l.aio.Node}}.Get(key).Value }
	files := []func(string) string{local}
	if l.In.AioSetting != nil {
		files = append(files, l.In.AioSetting)
	}
	// One place may choose a context whose tokens are in another.
	chosen, _ := l.variable("AIO_ims_config_current")
	contexts := []string{aio.DefaultContext, chosen}
	for _, get := range files {
		contexts = append(contexts, get(aio.KeyContext))
	}
	for _, get := range files {
		secrets = append(secrets, get(aio.KeyAuth))
		for _, context := range contexts {
			prefix := aio.ContextPrefix(context)
			secrets = append(secrets, get(prefix+"access_token.token"), get(prefix+"refresh_token.token"))
		}
	}
	return secrets
}

// findWebDomains decides below which domain each unit's URLs are shown, on Adobe's hosts.
func (l *loader) findWebDomains() {
	for _, u := range l.units {
		switch {
		case u.hostname.IsSet():
			u.webDomain = l.readHostname(u.hostname)
		case u.hasFrontEnd && l.stage() == stageProduction:
			u.webDomain = frontEndDomain
		case u.hasFrontEnd:
			u.webDomain = stageFrontEndDomain
		}
	}
}

func (l *loader) readHostname(f field) string {
	hostname := strings.TrimSuffix(strings.TrimPrefix(strings.ToLower(f.Node.Text), "https://"), "/")
	if len(validation.IsDNS1123Subdomain(hostname)) > 0 {
		l.Warnf(diag.Ignored, f.At, "%s is not the name of a host, so the URLs do not use it", f.Key).
			Advisef("write one such as apps.example.com")
		return ""
	}
	return hostname
}
