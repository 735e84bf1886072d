package esbuild

import (
	"fmt"
	"strconv"
	"strings"
	"sync"

	"github.com/evanw/esbuild/pkg/api"
)

// These keep a batch small, since all of it is parsed even if only one of its scripts is sent.
const (
	maxBatchScripts = 32
	maxBatchSize    = 16 << 10
)

// ScriptParser is ParseScript for the many scripts of a project. Starting esbuild takes several times as long as
// parsing a small script, so one run looks at a batch of them, and only those in which it finds something are
// parsed again alone. The zero value is ready to use, and is safe for concurrent use.
type ScriptParser struct {
	mu sync.Mutex
	// open is the batch that takes the next script. It is nil once it has been parsed.
	open *batch
}

type batch struct {
	texts []string
	size  int
	// faulty parses the texts, and returns the indexes of those that esbuild has an error about.
	faulty func() map[int]bool
}

// Add returns a function that parses a script. Nothing is parsed until one of those is called.
func (p *ScriptParser) Add(name, text string) (parse func() Script) {
	if len(text) > maxBatchSize/2 || MayNeedBundling(text) {
		return func() Script { return ParseScript(name, text) }
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.open == nil || len(p.open.texts) == maxBatchScripts || p.open.size+len(text) > maxBatchSize {
		p.open = p.newBatch()
	}
	b := p.open
	index := len(b.texts)
	b.texts = append(b.texts, text)
	b.size += len(text)
	return func() Script {
		if b.faulty()[index] {
			return ParseScript(name, text)
		}
		return Script{}
	}
}

func (p *ScriptParser) newBatch() *batch {
	b := &batch{}
	b.faulty = sync.OnceValue(func() map[int]bool {
		p.mu.Lock()
		if p.open == b {
			p.open = nil
		}
		p.mu.Unlock()
		return findFaulty(b.texts)
	})
	return b
}

// findFaulty has esbuild read an entry that requires each text by its index.
func findFaulty(texts []string) map[int]bool {
	var entry strings.Builder
	for i := range texts {
		fmt.Fprintf(&entry, "require(\"%d\");\n", i)
	}
	resolve := func(args api.OnResolveArgs) (api.OnResolveResult, error) {
		if args.Namespace == namespace {
			return api.OnResolveResult{External: isProvided(args.Path)}, nil
		}
		return api.OnResolveResult{Path: args.Path, Namespace: namespace}, nil
	}
	load := func(args api.OnLoadArgs) (api.OnLoadResult, error) {
		i, err := strconv.Atoi(args.Path)
		if err != nil || args.Namespace != namespace {
			return api.OnLoadResult{}, errOutside
		}
		return api.OnLoadResult{Contents: &texts[i], ResolveDir: nowhere()}, nil
	}
	options := scriptOptions(entry.String(), isProvided)
	options.Metafile = false
	options.Plugins = append(plugin(resolve, load), stopBeforeLinking())
	faulty := map[int]bool{}
	for _, message := range api.Build(options).Errors {
		if message.Location == nil {
			continue
		}
		if i, err := strconv.Atoi(strings.TrimPrefix(message.Location.File, namespace+":")); err == nil {
			faulty[i] = true
		}
	}
	return faulty
}
