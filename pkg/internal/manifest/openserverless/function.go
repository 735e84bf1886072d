package openserverless

import (
	"maps"
	"strconv"
	"strings"

	"github.com/wskctl/wskctl/pkg/apis/v1alpha1"
	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/lazyregexp"
	"github.com/wskctl/wskctl/pkg/internal/manifest/kit"
	"github.com/wskctl/wskctl/pkg/internal/manifest/layout"
)

// publishSecrets matches wskctl's own setting, which is written as a comment that OpenServerless
// ignores.
var publishSecrets = lazyregexp.New(`(?m)^(#|//)?[ \t]*publishSecrets:[ \t]*true[ \t]*$`)

func (r *reader) readPackageFlags(d *kit.Builder, spec *v1alpha1.PackageSpec, file string) {
	known := withCommonFlags(d, flags{"--shared": {"", "yes|no", func(c call) {
		spec.Publish = c.choose("yes", "no") == "yes"
		d.Locate("spec.publish", c.at)
	}}})
	text, ok := r.ReadNonEmpty(file, "the package would lose its parameters")
	spec.PublishSecrets = publishSecrets().MatchString(text)
	if ok && !spec.PublishSecrets && len(maps.Collect(flagLines(text, true))) == 0 {
		r.Warnf(diag.MissingField, r.At(file, 1), "the file has no flags, so the package has no parameters").
			Advisef("add them, such as #--param NAME VALUE, or remove it")
	}
	r.applyFlags(known, file, text, true)
}

// function is a function that is being read.
type function struct{ kit.Function }

func (r *reader) readFunction(pkg string, s source) {
	at := r.At(s.Path, 1)
	family := layout.Family(s.Path)
	flagged := []string{s.Path}
	if s.IsDir {
		at, family, flagged = r.findMains(s.Path)
	}
	f := function{r.NewFunction(pkg, s.name, r.Dir, at)}
	f.Spec.Code = &v1alpha1.Code{Path: s.Path}
	f.FallbackFamily = family
	if s.IsDir {
		r.selectFiles(f, s.Path)
	}
	for _, file := range flagged {
		text, ok := r.ReadNonEmpty(file, "the function has neither code nor flags")
		f.Check(kit.Code, ok)
		r.applyFlags(f.flags(), file, text, false)
	}
	r.chooseRuntime(f)
	f.applyWebFlag()
	r.Declare(f.Builder)
}

func (f function) flags() flags {
	return withCommonFlags(f.Builder, flags{
		"--kind":   f.textFlag("KIND", kit.Runtime, &f.Spec.Runtime),
		"--docker": f.textFlag("IMAGE", "spec.image", &f.Spec.Image),
		"--main":   f.textFlag("FUNCTION", "spec.main", &f.Spec.Main),
		"--native": {apply: func(c call) {
			f.Spec.Image = kit.NativeImage
			f.Locate("spec.image", c.at)
		}},
		"--web": {"", "true|false|raw", func(c call) {
			mode := c.choose("true", "yes", "raw", "false", "no")
			f.Spec.Web = mode == "true" || mode == "yes" || mode == "raw"
			f.Spec.RawHTTP = mode == "raw"
			f.Locate("spec.web", c.at)
			f.Check("spec.web", mode != "")
		}},
		"--web-secure":  {"", "SECRET", f.secure},
		"--timeout":     f.limitFlag("-t", "MILLISECONDS", entity.LimitTimeout),
		"--memory":      f.limitFlag("-m", "MEGABYTES", entity.LimitMemory),
		"--logsize":     f.limitFlag("-l", "MEGABYTES", entity.LimitLogs),
		"--concurrency": f.limitFlag("-c", "COUNT", entity.LimitConcurrency),
	})
}

func (f function) textFlag(argument, field string, target *string) flag {
	return flag{"", argument, func(c call) {
		text, known := c.text()
		f.Locate(field, c.at)
		if f.Check(field, known) {
			*target = strings.TrimSpace(text)
		}
	}}
}

func (f function) limitFlag(short, unit string, limit entity.Limit) flag {
	return flag{short, unit, func(c call) {
		text, known := c.text()
		if value, err := strconv.ParseInt(text, 10, 32); err == nil && value >= 0 {
			f.SetLimit(limit, int32(value), c.at)
		} else if known {
			c.Errorf(diag.InvalidValue, c.at, "%s is no whole number, or is out of range", c.name).
				Advisef("write %s %s", c.name, unit)
		}
	}}
}

func (f function) secure(c call) {
	value, text := c.value(0)
	switch _, notNumber := strconv.ParseInt(text, 10, 64); {
	case value.JSON == "": // A variable is unset.
	case strings.EqualFold(text, "false"):
		value.JSON = entity.Bool(false)
	case strings.EqualFold(text, "true"):
		c.Errorf(diag.InvalidValue, c.at, "%s true makes up a new secret on each deploy", c.name).
			Advisef("name the secret that callers must send, such as $WEB_SECRET")
	case text == "":
		c.Errorf(diag.Exposed, c.at, "the secret of %s is empty, which would leave the function open", c.name).
			Advisef("set it, or remove the flag")
	case notNumber != nil:
		value.JSON = entity.String(text)
		value.Parsed = false
		value.Source = c.Expand(c.Lookup, c.at, c.args[0]...).Source
	}
	f.Put(kit.Annotations, entity.AnnotationWebAuth, value)
}

func (r *reader) chooseRuntime(f function) {
	runtime := strings.ToLower(f.Spec.Runtime)
	switch at := f.Origin.At(kit.Runtime); {
	case runtime == entity.RuntimeImage && f.Spec.Image != "":
	case runtime == entity.RuntimeImage || runtime == entity.RuntimeSequence:
		r.Errorf(diag.InvalidRuntime, at, "%s is no runtime", runtime).
			Advisef("use --docker for an image, or a manifest for a sequence")
		f.Invalidate(kit.Runtime)
	case runtime != "" && f.Spec.Image != "":
		r.Warnf(diag.Ignored, f.Origin.At("spec.image"), "the image is not used, since --kind wins").
			Advisef("remove one of the two")
		f.Spec.Image = ""
	case runtime != "" || f.Spec.Image != "" || f.IsInvalid(kit.Runtime) || f.IsInvalid("spec.image"):
	case f.FallbackFamily != "":
		f.Spec.Runtime = f.FallbackFamily + ":default"
	default:
		r.Errorf(diag.InvalidRuntime, at, "the runtime cannot be told from the files").
			Advisef("add a comment with --kind, such as #--kind python:default")
		f.Invalidate(kit.Runtime)
	}
}

// applyWebFlag lets --web override the annotations that it stands for, as wsk does.
func (f function) applyWebFlag() {
	if at := f.Origin.At("spec.web"); f.Origin.Lines["spec.web"] == 0 && at == f.Origin.Position {
		return
	}
	for _, key := range []string{entity.AnnotationWeb, entity.AnnotationRawHTTP, entity.AnnotationFinal} {
		delete(f.Spec.Annotations, key)
		delete(f.Interpolated, kit.Annotations+"."+key)
	}
}
