// Package export turns a live namespace into manifests and source files.
//
// It reads the entities, works out what their manifests must declare, stages
// the files, and loads them as a deploy would to see that they mean the same.
// Only then does it move them into place. It prints nothing.
package export

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/export/stage"
	"github.com/wskctl/wskctl/pkg/internal/openwhisk"
)

// parallelism bounds the entities that are read and unpacked at once.
const parallelism = 16

// OptionOverwrite is the front end's option for Options.Force, in remedies.
const OptionOverwrite diag.Option = "overwrite"

// Options says what to export, and where to.
type Options struct {
	Dir string
	// Project and Only narrow the export from the whole namespace.
	Project string
	Only    []string
	// Predecessors are the annotations in which other deployers record an entity's project.
	Predecessors []entity.Predecessor
	// Wskdeploy, if set, selects wskdeploy's format. It is the name in Dir of the one manifest, which
	// holds all of Project.
	Wskdeploy string
	// Force allows overwriting files.
	Force bool
}

// Result is what was exported. Its paths start with Options.Dir.
type Result struct {
	// Entities counts the exported entities by kind.
	Entities map[entity.Kind]int
	// Written and Unchanged count files.
	Written, Unchanged int
	// WithValues lists the files that hold values of parameters or env.
	WithValues []string
	// Variables must be set before the export is deployed.
	Variables []Variable
	// Diagnostics says what could not be exported exactly. Each error is an entity that is left out.
	Diagnostics diag.List
}

// Variable stands for a value that was not written.
type Variable struct {
	Name string
	// Entity and Field say whose value it is: "function shop/pay", "parameters.token".
	Entity, Field string
	// JSON says that the variable holds JSON, rather than a string.
	JSON bool
}

// exporter holds the state of one call of Run.
type exporter struct {
	*snapshot
	Options
	stage  *stage.Stage
	keys   *secretKeys
	result Result
}

// item is one entity on its way from the server to its files.
type item struct {
	live *entity.Live
	// want is what the manifest declares. It is nil if the entity is left out.
	want *entity.Entity
	// confirmed says that want agrees with the digest in the mark.
	confirmed bool
	// stem is the path of the entity's files, without an extension.
	stem string
	code storedCode
	// manifest is the path of the file that declares the entity, once that is staged.
	manifest string
	// diags says how the files differ from the entity.
	diags diag.List
}

func (it *item) isSkipped() bool { return it.want == nil }

// addf adds a diagnostic whose message starts with the entity's name.
func (it *item) addf(severity diag.Severity, format string, args ...any) *diag.Diagnostic {
	return it.diags.Addf(severity, diag.IncompleteExport, diag.Position{}, "%s: %s", it.live, fmt.Sprintf(format, args...))
}

func (it *item) warnf(format string, args ...any) *diag.Diagnostic {
	return it.addf(diag.Warning, format, args...)
}

func (it *item) notef(format string, args ...any) { it.addf(diag.Note, format, args...) }

// skipf leaves the entity out of the export, with an error that gives the reason.
func (it *item) skipf(format string, args ...any) *diag.Diagnostic {
	it.want = nil
	return it.addf(diag.Error, "not exported, so a deploy of these files that prunes would delete it if it is the project's: "+format, args...)
}

// Run exports entities. It changes nothing on the server. Unless it is the disk
// that fails, an error leaves the directory unchanged too.
func Run(ctx context.Context, client *openwhisk.Client, o Options) (result *Result, err error) {
	server, err := takeSnapshot(ctx, client, o.Predecessors)
	if err != nil {
		return nil, err
	}
	chosen, err := server.choose(o.Project, o.Only)
	if err != nil {
		return nil, err
	}
	x := &exporter{snapshot: server, Options: o, keys: newSecretKeys(server.entities)}
	x.stage, err = stage.Open(o.Dir)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, x.stage.Close()) }()

	items, err := x.recoverAll(ctx, chosen)
	if err != nil {
		return nil, err
	}
	exported := slices.DeleteFunc(slices.Clone(items), (*item).isSkipped)
	server.withholdSecrets(exported)
	server.checkReferences(exported)
	if o.Wskdeploy == "" {
		err = x.writeNative(exported)
	} else {
		err = x.writeWskdeploy(exported)
	}
	if err != nil {
		return nil, err
	}
	exported = slices.DeleteFunc(exported, (*item).isSkipped)
	x.summarize(items)
	x.verify(ctx, exported)
	if err := x.commit(ctx, exported); err != nil {
		return nil, err
	}
	return &x.result, nil
}

// summarize adds the items' counts and diagnostics to the result.
func (x *exporter) summarize(items []*item) {
	if x.gatewayFailure != nil {
		x.warnf(diag.Position{}, "APIs are left out: %v", x.gatewayFailure)
	}
	x.result.Entities = map[entity.Kind]int{}
	for _, it := range items {
		x.result.Diagnostics = append(x.result.Diagnostics, it.diags...)
		if !it.isSkipped() {
			x.result.Entities[it.want.Kind]++
		}
	}
}

func (x *exporter) warnf(at diag.Position, format string, args ...any) *diag.Diagnostic {
	return x.result.Diagnostics.Warnf(diag.IncompleteExport, at, format, args...)
}

// recoverAll reads the chosen entities, works out their manifests, and stages their code.
func (x *exporter) recoverAll(ctx context.Context, chosen []*entity.Live) ([]*item, error) {
	if err := x.fetchRelated(ctx, chosen); err != nil {
		return nil, err
	}
	stems := fileStems(x.entities)
	items := make([]*item, len(chosen))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelism)
	for i, listed := range chosen {
		items[i] = &item{live: listed, stem: stems[listed.Name]}
		if x.Wskdeploy != "" {
			items[i].stem = wskdeployStem(items[i])
		}
		group.Go(func() error { return x.recoverOne(ctx, items[i]) })
	}
	return items, group.Wait()
}

func (x *exporter) recoverOne(ctx context.Context, it *item) error {
	if x.skipUnreadable(it) {
		return nil
	}
	if it.live.Kind != entity.Function {
		it.live = cmp.Or(x.Fetched(it.live.Name), it.live) // APIs are not fetched.
	} else if err := x.download(ctx, it); openwhisk.IsInaccessible(err) {
		it.skipRefused(err)
		return nil
	} else if err != nil {
		return err
	}
	x.declare(it, x.Predecessors)
	if it.live.Feed != nil {
		if err := x.recoverFeed(ctx, it); err != nil {
			return err
		}
	}
	x.confirm(it)
	it.dropInexpressible()
	return nil
}

// commit moves the files into place, unless any of them cannot or may not go there.
func (x *exporter) commit(ctx context.Context, items []*item) error {
	changes, err := x.stage.Compare(ctx)
	if err != nil {
		return err
	}
	if err := x.refuseConflicts(changes); err != nil {
		return err
	}
	for _, it := range items {
		if !it.code.directory {
			continue
		}
		extras, err := x.stage.Extras(it.code.path)
		if err != nil {
			return err
		}
		for _, extra := range extras {
			x.warnf(diag.Position{File: x.stage.Path(extra)}, "this is in the directory of %s, but not in its code on the server", it.live).
				Advisef("remove it, unless a deploy should add it")
		}
	}
	written := slices.Concat(changes.New, changes.Changed)
	x.result.Written = len(written)
	x.result.Unchanged = len(changes.Same)
	return x.stage.Commit(written)
}

func (x *exporter) refuseConflicts(changes stage.Changes) error {
	var errs []error
	for _, name := range changes.Blocked {
		errs = append(errs, fmt.Errorf("%s is in the way: it is a directory where a file must go, or the reverse", x.stage.Path(name)))
	}
	var remedy diag.Remedy
	if !x.Force {
		for _, name := range changes.Changed {
			errs = append(errs, fmt.Errorf("%s would be overwritten", x.stage.Path(name)))
			remedy = diag.Remedy{{Text: "overwrite the files", Option: OptionOverwrite}}
		}
	}
	if len(errs) == 0 {
		return nil
	}
	errs = append(errs, errors.New("nothing was written"))
	remedy = append(remedy, diag.Alternative{Text: "move what is in the way, or export to another directory"})
	return diag.Wrap(errors.Join(errs...), diag.Failed, remedy...)
}
