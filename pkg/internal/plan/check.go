package plan

import (
	"cmp"
	"slices"
	"strings"

	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/lazyregexp"
)

// These are OpenWhisk's default limits, for a server that does not tell its own.
const (
	defaultMaxSequence      = 50
	defaultMaxParameterSize = 1 << 20
)

// imageName is Docker's grammar, which the server checks.
var imageName = lazyregexp.New(`^([A-Za-z0-9]([A-Za-z0-9.-]*[A-Za-z0-9])?(:\d+)?/)?` +
	imageWord + `(/` + imageWord + `)*(:\w[\w.-]{0,127})?$`)

const imageWord = `[a-z0-9]+(([._]|__|-+)[a-z0-9]+)*`

// Validate finds what is wrong with the entities without asking a server.
func Validate(desired []*entity.Entity) diag.List {
	p := New(Request{Desired: desired}, "", "")
	declared := p.input.declared
	for _, e := range p.input.request.Desired {
		for _, ref := range e.References() {
			if name := declared.Resolve(ref.Name); declared[name] == nil && !name.IsForeign() {
				p.diags.Warnf(diag.NotChecked, e.Origin.At(ref.Field), "%s needs %s %s, which is not declared%s",
					e, ref.Kind.Noun(), ref.Name, declared.suggest(e, ref, p.diags)).
					Advisef("it must exist on the server")
			}
		}
	}
	return p.diags
}

// checkDeclared finds what is wrong whatever the server holds.
func checkDeclared(desired []*entity.Entity, declared Index) diag.List {
	var diags diag.List
	for _, e := range desired {
		for _, ref := range e.References() {
			if found := declared[ref.Name]; found != nil {
				checkTarget(e, ref, found, &diags)
				checkWeb(e, ref, found, &diags)
			}
		}
		refuseFinalParameters(e, declared[e.Name.Parent()], &diags)
		if e.Publish {
			refuseSecrets(e, e, &diags)
		}
		if strings.Contains(e.Exec.Image, "@") {
			diags.Errorf(diag.InvalidValue, e.Origin.At("spec.image"), "the image of %s has a digest, which OpenWhisk would discard", e).
				Advisef("use a tag")
		} else if e.Exec.Image != "" && !imageName().MatchString(e.Exec.Image) {
			diags.Errorf(diag.InvalidName, e.Origin.At("spec.image"), "the image of %s has no valid name", e).
				Advisef("write [registry/]path[:tag], with the path in lower case")
		}
		if alarm, ok := declared.alarm(e.Feed); ok {
			alarm.Check(e, &diags)
		}
	}
	for _, cycle := range Dependencies(desired).Cycles() {
		first := declared[cycle[0]]
		diags.Errorf(diag.Cycle, first.Origin.At(declared.fieldLeadingTo(first, cycle[1])),
			"these entities need one another in a cycle: %s", joinNames(cycle, " -> ")).
			Advisef("remove one of the references")
	}
	return diags
}

func (x Index) fieldLeadingTo(e *entity.Entity, next entity.Name) string {
	for _, ref := range e.References() {
		if slices.Contains(path(ref.Name, x[ref.Name.Parent()]), next) {
			return ref.Field
		}
	}
	return ""
}

func refuseSecrets(e, published *entity.Entity, diags *diag.List) {
	if e.PublishSecrets {
		return
	}
	refuse := func(field, name string) {
		diags.Errorf(diag.Exposed, e.Origin.At(field), "%s has the secret %s, and every account can read what is in the published %s",
			e, name, published).
			Advisef("keep the secret in a private binding, or set publishSecrets: true on the package")
	}
	for name, value := range e.Parameters {
		if value.Secret && value.Env {
			refuse("spec.envFrom", name)
		} else if value.Secret {
			refuse("spec.parametersFrom", name)
		}
	}
	if e.Annotations[entity.AnnotationWebAuth].Secret {
		refuse("spec.webAuth", "webAuth")
	}
}

// checkAgainstServer checks an entity that is about to be written. What stays
// as it is may well use a runtime or a date that has since expired.
func (r *run) checkAgainstServer(change *Change) {
	want := change.Desired
	r.checkSizes(change)
	if want.Kind == entity.API && r.state.NoGateway {
		r.errorf(diag.MissingDependency, want, "", "%s needs an API gateway, and this server has none", want).
			Advisef("install one, or remove the API and call the functions at their own URLs")
	}
	if alarm, ok := r.declared.alarm(want.Feed); ok && change.Trigger.RegisterFeed {
		alarm.CheckDates(want, r.state.Now, &r.plan.Diagnostics)
	}
	if want.Publish && !want.PublishSecrets && change.Live != nil && !change.Live.Publish {
		r.checkExposed(want, change.Live)
	}
	if want.Kind != entity.Function {
		return
	}
	r.checkLimits(want)
	r.checkValidators(change)
	if !change.Function.KeepExec {
		r.checkRuntime(want)
		r.checkSequenceLength(want)
	}
}

// checkExposed looks at the functions that a package holds as it is published,
// which is before any of them is rewritten or deleted.
func (r *run) checkExposed(pkg *entity.Entity, live *entity.Live) {
	isOwn := func(field string) bool { return !strings.HasPrefix(field, entity.FieldPackageEnv) }
	for _, function := range r.dependentsOf(live) {
		if function.Mark != nil && slices.ContainsFunc(function.Mark.Secrets.Names, isOwn) {
			r.errorf(diag.Exposed, pkg, "spec.publish", "publishing %s would let every account read the secrets of %s", pkg, function).
				Advisef("take them off the server first, or set publishSecrets: true")
		}
	}
}

func (r *run) checkSizes(change *Change) {
	want := change.Desired
	limit := cmp.Or(r.state.Catalog.MaxParameterSize, defaultMaxParameterSize)
	check := func(field string, size int64) {
		if size > limit {
			r.errorf(diag.TooLarge, want, "spec."+field, "the %s of %s come to %d bytes, and the server takes %d", field, want, size, limit).
				Advisef("move data into the code")
		}
	}
	check("parameters", want.Parameters.Size())
	check("annotations", want.Annotations.Size()+int64(len(entity.AnnotationMark)+len(change.Mark.JSON())))
	if want.Feed != nil {
		check("feed.parameters", want.Feed.Parameters.Size())
	}
}

func (r *run) checkLimits(want *entity.Entity) {
	ranges := r.state.Catalog.Limits
	for limit, value := range want.Limits {
		field := "spec.limits." + string(limit)
		allowed, known := ranges[limit]
		if known && (value < allowed.Min || value > allowed.Max) {
			r.errorf(diag.OutOfRange, want, field, "the %s limit of %s is %s", limit, want, want.FormatLimit(limit, value)).
				Advisef("this server allows %s to %s", want.FormatLimit(limit, allowed.Min), want.FormatLimit(limit, allowed.Max))
		} else if !known && limit == entity.LimitInstances && len(ranges) > 0 {
			r.errorf(diag.Unsupported, want, field, "%s sets instances, which needs OpenWhisk 2.0 and which this server would ignore", want).
				Advisef("remove it")
		}
	}
}

func (r *run) checkSequenceLength(want *entity.Entity) {
	limit := cmp.Or(r.state.Catalog.MaxSequence, defaultMaxSequence)
	lengths := map[entity.Name]int{}
	var length func(name entity.Name) int
	length = func(name entity.Name) int {
		e := r.declared[r.declared.Resolve(name)]
		if e == nil || !e.IsSequence() {
			return 1
		}
		if _, seen := lengths[e.Name]; !seen {
			lengths[e.Name] = 0 // This ends the recursion in a cycle, which checkDeclared reports.
			total := 0
			for _, component := range e.Exec.Components {
				total = min(total+length(component), limit+1)
			}
			lengths[e.Name] = total
		}
		return lengths[e.Name]
	}
	if length(want.Name) > limit {
		r.errorf(diag.TooLarge, want, "spec.sequence", "%s runs more than %d functions, counting nested sequences, which is the server's limit",
			want, limit).
			Advisef("shorten it")
	}
}
