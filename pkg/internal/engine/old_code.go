package engine

import (
	"context"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/history"
	"github.com/wskctl/wskctl/pkg/internal/plan"
	"github.com/wskctl/wskctl/pkg/internal/release"
)

// codeFinder knows where on the server the code with each digest is.
type codeFinder struct {
	history   *projectHistory
	functions map[string][]entity.Name
}

func newCodeFinder(h *projectHistory, state *plan.State) codeFinder {
	f := codeFinder{history: h, functions: map[string][]entity.Name{}}
	for _, name := range slices.SortedFunc(maps.Keys(state.Entities), entity.Name.Compare) {
		live := state.Entities[name]
		if digest := liveCodeDigest(live); digest != "" && !live.WithholdsCode() {
			f.functions[digest] = append(f.functions[digest], name)
		}
	}
	return f
}

// liveCodeDigest returns the digest of a function's code, or "" if it has none or that is not known.
func liveCodeDigest(live *entity.Live) string {
	switch {
	case live == nil, live.Kind != entity.Function, live.Unreadable:
		return ""
	case live.Detail == entity.FetchedWithCode:
		return live.Exec.Code.Digest
	case live.MatchesMark():
		return live.Mark.Code
	default:
		return ""
	}
}

// source returns the places that have the code, and whether there are any.
func (f codeFinder) source(digest string, binary bool) (history.Source, bool) {
	source := history.Source{Digest: digest, Binary: binary, Functions: f.functions[digest]}
	if saved, isSaved := f.history.SavedCode(digest); isSaved {
		source.Parts = saved.Parts
	}
	return source, source.Parts > 0 || len(source.Functions) > 0
}

// lost names the functions of a release whose code cannot be found.
func (f codeFinder) lost(body *release.Body, result release.Result) []string {
	var names []string
	for _, entry := range body.Entities {
		// A run that is under way has not uploaded all of its code yet.
		if entry.Code == nil || result == release.Running {
			continue
		}
		if _, found := f.source(entry.Code.Digest, entry.Code.Binary); !found {
			names = append(names, entry.Name)
		}
	}
	return names
}

// losesCode reports whether a change takes a function's code out of the project's reach.
func losesCode(change *plan.Change) bool {
	live := change.Live
	if live == nil || live.Kind != entity.Function || live.IsSequence() || live.Exec.Code == nil {
		return false
	}
	staysInPlace := change.Action == plan.Update || change.Action == plan.Adopt
	keepsCode := change.Function.KeepExec || change.Mark.Code == liveCodeDigest(live)
	return !staysInPlace || !keepsCode || change.Desired.WithholdsCode() && !live.WithholdsCode()
}

// codeToSave returns the code that the entries need, that the history lacks, and that the plan puts out of reach.
func (p *Plan) codeToSave(entries []release.Entry) []history.Source {
	needed := release.CodeDigests(entries)
	sources := map[string]history.Source{}
	add := func(digest string, edit func(*history.Source)) {
		binary, isNeeded := needed[digest]
		if _, isSaved := p.request.history.SavedCode(digest); isNeeded && !isSaved {
			source := sources[digest]
			source.Digest = digest
			source.Binary = binary
			edit(&source)
			sources[digest] = source
		}
	}
	byName := map[string][]release.Entry{}
	for _, entry := range entries {
		byName[entry.Name] = append(byName[entry.Name], entry)
	}
	for _, change := range p.Changes {
		if want := change.Desired; want != nil && want.WithholdsCode() && want.Exec.Code != nil && !change.Function.KeepExec {
			add(want.Exec.Code.Digest, func(source *history.Source) { source.Write = want.Exec.Code.Write })
		}
		if !losesCode(change) {
			continue
		}
		if text := change.Live.Exec.Code.Text; text != "" {
			// The plan has fetched it for its diff.
			add(change.Live.Exec.Code.Digest, func(source *history.Source) { source.Write = writeText(text) })
			continue
		}
		// If someone else has written the function, it may have the code of any of its versions.
		candidates := []string{liveCodeDigest(change.Live)}
		if candidates[0] == "" {
			candidates = slices.Collect(maps.Keys(release.CodeDigests(byName[change.Live.Name.String()])))
		}
		for _, digest := range candidates {
			add(digest, func(source *history.Source) { source.Functions = append(source.Functions, change.Live.Name) })
		}
	}
	return slices.Collect(maps.Values(sources))
}

func writeText(text string) func(context.Context, io.Writer) error {
	return func(_ context.Context, w io.Writer) error {
		_, err := io.WriteString(w, text)
		return err
	}
}

// fetchCode puts the code of the functions into the spool, and returns an error about the first whose code cannot be had.
func (p *Plan) fetchCode(ctx context.Context, spool *history.Spool, functions []*entity.Entity) error {
	finder := newCodeFinder(p.request.history, p.state)
	sources := map[string]history.Source{}
	for _, function := range functions {
		code := function.Exec.Code
		source, found := sources[code.Digest]
		if !found {
			source, _ = finder.source(code.Digest, code.Binary)
		}
		if !slices.Contains(source.Functions, function.Name) {
			source.Functions = append(slices.Clip(source.Functions), function.Name)
		}
		if code.Text != "" {
			source.Write = writeText(code.Text)
		}
		sources[code.Digest] = source
	}
	if err := p.request.history.store.Fetch(ctx, spool, slices.Collect(maps.Values(sources))); err != nil {
		return fmt.Errorf("fetching old code: %w", err)
	}
	for _, function := range functions {
		size, found := spool.Size(function.Exec.Code.Digest)
		if !found {
			return fmt.Errorf("%s: %w", function, history.ErrNoCode)
		}
		// The size decides how many uploads share the memory that they may take.
		function.Exec.Code.Size = size
	}
	return nil
}

// checkOldCode refuses a rollback whose code the listing shows to be lost.
func (p *Plan) checkOldCode() (diags diag.List) {
	finder := newCodeFinder(p.request.history, p.state)
	for _, function := range p.uploads() {
		if _, found := finder.source(function.Exec.Code.Digest, function.Exec.Code.Binary); !found {
			diags.Errorf(diag.History, diag.Position{}, "the code that %s has in release %d is neither on the server nor in the history",
				function, p.request.rollback.Number).
				Advisef("choose another release").
				Advisef("deploy that release's sources")
		}
	}
	return diags
}
