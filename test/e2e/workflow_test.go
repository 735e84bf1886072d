package e2e

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
	"gopkg.in/yaml.v3"
)

// workflow is the part of a GitHub Actions workflow that a shell can run.
type workflow struct {
	Env  map[string]string
	Jobs map[string]struct{ Steps []workflowStep }
}

type workflowStep struct {
	Run string
	Env map[string]string
}

var workflowExpression = regexp.MustCompile(`\$\{\{ (.+?) \}\}`)

// runJob runs a job's shell steps as a runner does, with an empty $RUNNER_TEMP. It leaves out the
// steps that use actions, and all conditions. An expression such as ${{ vars.A }} stands for the
// script's variable vars.A.
func runJob(ts *testscript.TestScript, args []string) error {
	var w workflow
	if err := yaml.Unmarshal([]byte(ts.ReadFile(args[1])), &w); err != nil {
		return err
	}
	steps := w.Jobs[args[2]].Steps
	if len(steps) == 0 {
		return fmt.Errorf("%s has no job %s", args[1], args[2])
	}
	temp := ts.Getenv("RUNNER_TEMP")
	if err := os.RemoveAll(temp); err != nil {
		return err
	}
	if err := os.Mkdir(temp, 0o700); err != nil {
		return err
	}
	script := fmt.Sprintf("export GITHUB_PATH=%s\n: > \"$GITHUB_PATH\"\n", shellQuote(filepath.Join(temp, "path")))
	for _, step := range steps {
		if step.Run != "" {
			script += stepScript(ts, w.Env, step)
		}
	}
	return exits(ts, []string{args[0], "bash", "-e", "-c", script})
}

// stepScript returns a subshell that runs one step.
func stepScript(ts *testscript.TestScript, shared map[string]string, step workflowStep) string {
	variables := maps.Clone(shared)
	maps.Copy(variables, step.Env)
	var script strings.Builder
	script.WriteString("(\nwhile read -r directory; do PATH=$directory:$PATH; done < \"$GITHUB_PATH\"\n")
	for name, value := range variables {
		value = workflowExpression.ReplaceAllStringFunc(value, func(expression string) string {
			return ts.Getenv(workflowExpression.FindStringSubmatch(expression)[1])
		})
		fmt.Fprintf(&script, "export %s=%s\n", name, shellQuote(value))
	}
	script.WriteString(step.Run + "\n)\n")
	return script.String()
}

func shellQuote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
