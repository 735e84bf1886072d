package plan

import (
	"fmt"
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wskctl/wskctl/pkg/internal/entity"
)

const key = entity.Key("uuid:key")

var (
	owner = entity.Owner{Project: "shop", Manager: entity.ManagerCLI}
	today = time.Date(2030, 6, 1, 0, 0, 0, 0, time.UTC)
)

func named(text string) entity.Name {
	name, _ := entity.ParseName(entity.Function, text)
	return name
}

func function(name string, parameters entity.Values) *entity.Entity {
	return &entity.Entity{
		Kind: entity.Function, Name: named(name), Parameters: parameters,
		Exec: entity.Exec{Runtime: "nodejs:default", Code: entity.NewCode([]byte("// code"), false)},
	}
}

func sequence(name string, components ...string) *entity.Entity {
	e := &entity.Entity{Kind: entity.Function, Name: named(name), Exec: entity.Exec{Runtime: entity.RuntimeSequence}}
	for _, component := range components {
		e.Exec.Components = append(e.Exec.Components, named(component))
	}
	return e
}

func alarmTrigger(action string, parameters ...string) *entity.Entity {
	feed := &entity.Feed{Name: named("/whisk.system/alarms/" + action), Parameters: entity.Values{}}
	for _, parameter := range parameters {
		name, value, _ := strings.Cut(parameter, "=")
		feed.Parameters[name] = entity.Value{JSON: entity.String(value)}
	}
	return &entity.Entity{Kind: entity.Trigger, Name: named("t"), Feed: feed}
}

// deployed is the entity as a server that was given it would show it.
func deployed(e *entity.Entity) *entity.Live {
	mark := entity.NewMark(e, owner, key)
	mark.Version = "0.0.1"
	mark.Written = today
	mark.Parent = entity.ParentMark{Name: e.Parent()}
	live := &entity.Live{Entity: *e, Mark: &mark, Updated: today, Detail: entity.FetchedWithCode}
	live.Version = mark.Version
	live.Parameters = entity.Values{}
	for name, value := range e.Parameters {
		live.Parameters[name] = entity.Value{JSON: value.JSON, Env: value.Env}
	}
	live.Exec.Runtime = strings.Replace(e.Exec.Runtime, "default", "20", 1)
	return live
}

// planFor finds every name of another namespace, and no other that it asks for.
func planFor(request Request, lives ...*entity.Live) *Plan {
	return planWithKey(key, request, lives...)
}

func planWithKey(key entity.Key, request Request, lives ...*entity.Live) *Plan {
	state := NewState()
	state.Listed = true
	state.Now = today
	state.Catalog = entity.Catalog{
		Runtimes: []entity.Runtime{{Kind: "nodejs:20"}, {Kind: "nodejs:22", Default: true}, {Kind: "nodejs:6", Deprecated: true}, {Kind: "java:8", RequireMain: true}},
		Limits:   map[entity.Limit]entity.Range{entity.LimitMemory: {Min: 128, Max: 512}},
	}
	for _, live := range lives {
		state.Entities[live.Name] = live
	}
	request.Owner = owner
	planner := New(request, "guest", key)
	for {
		p, reads := planner.Make(state)
		if p != nil {
			return p
		}
		for _, read := range reads {
			state.Absent[read.Name] = !read.Name.IsForeign()
			if read.Name.IsForeign() {
				state.Entities[read.Name] = &entity.Live{Entity: entity.Entity{Kind: read.Kind, Name: read.Name}, Unreadable: true}
			}
		}
	}
}

func want(entities ...*entity.Entity) Request {
	return Request{Desired: entities, Scope: ReportLeftovers}
}

func fields(change *Change) []string {
	var lines []string
	for _, f := range change.Fields {
		lines = append(lines, fmt.Sprintf("%s %s %s>%s", f.Op, f.Path, f.Old, f.New))
	}
	return lines
}

func TestOldValuesAreShownOnlyIfWeSetThemInTheOpen(t *testing.T) {
	pkg := &entity.Entity{Kind: entity.Package, Name: named("p"), Parameters: entity.Values{"inherited": {JSON: `"s1"`, Secret: true}, "overridden": {JSON: `"s2"`, Secret: true}}}
	live := deployed(function("p/f", entity.Values{"plain": {JSON: "1"}, "was": {JSON: `"s3"`, Secret: true}, "becomes": {JSON: `"s4"`}}))
	maps.Copy(live.Parameters, deployed(pkg).Parameters)
	edited := function("p/f", entity.Values{"plain": {JSON: "2"}, "overridden": {JSON: "3"}, "becomes": {JSON: `"s5"`, Secret: true}})

	change := planFor(want(pkg, edited), deployed(pkg), live).Changes[0]
	assert.Empty(t, change.Drift)
	assert.Equal(t, []string{
		"change parameters.becomes (secret)>(secret)",
		"add parameters.overridden >3",
		"change parameters.plain 1>2",
		"remove parameters.was (secret)>",
		"change runtime nodejs:20>nodejs:default",
	}, fields(change))

	live.Version = "0.0.2"
	change = planFor(want(pkg, edited), deployed(pkg), live).Changes[0]
	assert.NotEmpty(t, change.Drift)
	assert.Contains(t, fields(change), "change parameters.plain (hidden)>2")

	live.Mark.Version = live.Version
	live.Mark.Pending = true
	assert.Contains(t, fields(planFor(want(pkg, edited), deployed(pkg), live).Changes[0]), "change parameters.plain (hidden)>2")
}

func TestWhatTheServerEncryptsOrResolvesIsNoDrift(t *testing.T) {
	f := function("f", entity.Values{"k": {JSON: "1"}})
	live := deployed(f)
	live.Parameters["k"] = entity.Value{JSON: `"Y2lwaGVy"`, Encryption: "aes-256"}
	request := want(f)
	request.Refresh = CompareAll
	assert.Empty(t, planFor(request, live).Changes, "the default has moved on from nodejs:20")
}

func TestWriteWithOurVersionIsDriftByItsTime(t *testing.T) {
	live := deployed(function("f", entity.Values{"k": {JSON: "1"}}))
	live.Parameters["k"] = entity.Value{JSON: "2"}
	live.Updated = today.Add(time.Hour)
	assert.True(t, planFor(want(function("f", entity.Values{"k": {JSON: "1"}})), live).HasDrift())

	live.Mark.Pending = true
	p := planFor(want(function("f", entity.Values{"k": {JSON: "1"}})), live)
	assert.Len(t, p.Changes, 1)
	assert.False(t, p.HasDrift(), "pending work is never drift")
}

func TestWriteMovesOffADeprecatedRuntime(t *testing.T) {
	secret := func(value entity.JSON) entity.Values { return entity.Values{"k": {JSON: value, Secret: true}} }
	live := deployed(function("f", secret("1")))
	live.Exec.Runtime = "nodejs:6"
	assert.Empty(t, planFor(want(function("f", secret("1"))), live).Changes)
	assert.False(t, planFor(want(function("f", secret("2"))), live).Changes[0].Function.KeepExec)
}

func TestOwnNamespaceIsLocal(t *testing.T) {
	f := function("f", nil)
	s := sequence("s", "f")
	live := deployed(s)
	assert.Empty(t, planFor(want(f, sequence("s", "/guest/f")), deployed(f), live).Changes)
}

func TestAlarmWhoseDatesHavePassedStaysAsItIs(t *testing.T) {
	spent := alarmTrigger("once", "date=2029-01-01T00:00:00Z")
	request := want(spent)
	request.Refresh = CompareAll
	p := planFor(request, deployed(spent))
	assert.Empty(t, p.Changes)
	assert.Empty(t, p.Diagnostics)
}

func TestRefusals(t *testing.T) {
	edit := func(e *entity.Entity, change func(*entity.Entity)) *entity.Entity {
		change(e)
		return e
	}
	f := function("f", nil)
	secret := entity.Values{"token": {JSON: `"hunter2"`, Secret: true}}
	pkg := func(name, target string) *entity.Entity {
		return &entity.Entity{Kind: entity.Package, Name: named(name), Binding: named(target)}
	}
	published := edit(pkg("p", ""), func(e *entity.Entity) { e.Publish = true })
	many := strings.Fields(strings.Repeat("f ", 26))
	newer := deployed(f)
	newer.Mark.Format++
	pruning := want(sequence("s", "f"))
	pruning.Scope = PruneLeftovers

	for says, p := range map[string]*Plan{
		"cycle: a -> b -> a":                  planFor(want(sequence("a", "b"), sequence("b", "a"))),
		"cycle: p/s -> p/s":                   planFor(want(pkg("p", ""), pkg("b", "p"), sequence("p/s", "b/s"))),
		`(did you mean "f"?)`:                 planFor(want(f, sequence("s", "ff"))),
		`(did you mean "p/one"?)`:             planFor(want(pkg("p", ""), function("p/one", nil), sequence("p/s", "one"))),
		"but that is a package":               planFor(want(pkg("p", ""), sequence("s", "p"))),
		"which is a binding;":                 planFor(want(pkg("b", "/ns/p"), function("b/f", nil))),
		"which is a binding itself":           planFor(want(pkg("b", "/ns/p"), pkg("c", "b"))),
		"would be deleted":                    planFor(pruning, deployed(f)),
		"allow that with prune":               planFor(want(pkg("f", "")), deployed(f)),
		"upgrade wskctl":                      planFor(want(f), newer),
		"more than 50 functions":              planFor(want(f, sequence("half", many...), sequence("s", "half", "half"))),
		"has the secret token":                planFor(want(published, function("p/f", secret))),
		"is in the published package p":       planFor(want(function("p/f", secret)), deployed(published)),
		"read the secrets of function p/f":    planFor(want(published), deployed(pkg("p", "")), deployed(function("p/f", secret))),
		"and the server takes 1048576":        planFor(want(function("f", entity.Values{"k": {JSON: entity.String(strings.Repeat("x", 1<<20))}}))),
		"choose one of java:8, nodejs:20":     planFor(want(edit(function("f", nil), func(e *entity.Entity) { e.Exec.Runtime = "nodejs:6" }))),
		"set main":                            planFor(want(edit(function("f", nil), func(e *entity.Entity) { e.Exec.Runtime = "java:8" }))),
		"no valid name":                       planFor(want(edit(function("f", nil), func(e *entity.Entity) { e.Exec.Image = "Bad/Image" }))),
		"take them off the server first":      planFor(want(published, function("p/f", nil)), deployed(pkg("p", "")), deployed(function("p/f", secret))),
		"has a digest":                        planFor(want(edit(function("f", nil), func(e *entity.Entity) { e.Exec.Image = "i@sha256:ab" }))),
		"allows 128Mi to 512Mi":               planFor(want(edit(function("f", nil), func(e *entity.Entity) { e.Limits = entity.Limits{entity.LimitMemory: 64} }))),
		"needs OpenWhisk 2.0":                 planFor(want(edit(function("f", nil), func(e *entity.Entity) { e.Limits = entity.Limits{entity.LimitInstances: 1} }))),
		"has no cron parameter":               planFor(want(alarmTrigger("alarm"))),
		"no time zone":                        planFor(want(alarmTrigger("alarm", "cron=0 * * * *", "timezone=Mars/Base"))),
		"no interval":                         planFor(want(alarmTrigger("interval", "minutes=1.5"))),
		"no date":                             planFor(want(alarmTrigger("once", "date=soon"))),
		"has passed":                          planFor(want(alarmTrigger("once", "date=2029-01-01"))),
		"stops before it starts":              planFor(want(alarmTrigger("interval", "minutes=1", "startDate=2032-01-01", "stopDate=2031-01-01"))),
		"would look like drift":               planFor(want(alarmTrigger("once", "date=2031-01-01", "deleteAfterFire=rules"))),
		"only use a trigger of its own names": planFor(want(f, &entity.Entity{Kind: entity.Rule, Name: named("r"), Trigger: named("/ns/t"), Function: f.Name})),
	} {
		diags := p.Diagnostics.Errors()
		require.Len(t, diags, 1, says)
		assert.Contains(t, diags[0].Message(), says)
		assert.NotContains(t, diags[0].Message(), "hunter2")
	}

	published.PublishSecrets = true
	assert.Empty(t, planFor(want(published, function("p/f", secret))).Diagnostics)
}

func TestCronDialect(t *testing.T) {
	diags := Validate([]*entity.Entity{alarmTrigger("alarm", "cron=0 0 1 1 *")})
	require.Len(t, diags, 1)
	assert.Contains(t, diags[0].Message(), "February")
}
