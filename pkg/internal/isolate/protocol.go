package isolate

import (
	"github.com/wskctl/wskctl/pkg/internal/bundle/esbuild"
	"github.com/wskctl/wskctl/pkg/internal/bundle/node"
	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/npm"
	"github.com/wskctl/wskctl/pkg/internal/source/tree"
)

// The two processes exchange gob values over the child's standard input and output. The parent sends a
// job. The child then sends messages, and the parent sends an answer to each but the last.

// task says what a job does. It is also what messages call the job.
type task string

const (
	taskScan         task = "finding the functions' imports"
	taskBuild        task = "bundling"
	taskDependencies task = "reading the dependencies"
	taskLayout       task = "arranging the packages"
	taskPlan         task = "reading the lock file"
)

type job struct {
	Task task
	// Memory is the process's limit. The other three are those of an esbuild.Bundler.
	Memory              int64
	WorkDir             string
	MaxInput, MaxOutput int64

	// A scan has Entries, a build has Graphs, and the other tasks have Path and Boundary.
	Entries        []esbuild.Entry
	Graphs         esbuild.Snapshot
	Path, Boundary string
}

// result has the field that belongs to the job's task, or else Error.
type result struct {
	Graphs       esbuild.Snapshot
	Outputs      []esbuild.Output
	Dependencies node.Dependencies
	Layout       []node.Placement
	Plan         npm.Plan

	Error *diag.Diagnostic
	// TooLarge says that a job with less to do might succeed.
	TooLarge bool
}

// message has a question, or else the encoded result.
type message struct {
	Question question
	Result   []byte
}

// operation is what a question asks about a path.
type operation int

const (
	opStat operation = iota
	opLstat
	opReadLink
	opReadDir
	opRead
	opIsSecret
)

type question struct {
	Operation operation
	Path      string
	Offset    int64
}

type answer struct {
	// Infos has the file that was asked about, or the entries of the directory.
	Infos []tree.FileInfo
	// Data is a chunk of a file, or the target of a link.
	Data     []byte
	IsSecret bool

	// Error is empty after success.
	Error    string
	NotExist bool
}
