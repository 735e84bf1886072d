package wskdeploy

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"

	"github.com/wskctl/wskctl/pkg/internal/engine"
	"github.com/wskctl/wskctl/pkg/internal/entity"
)

// reportedInputs is one of report's documents, in wskdeploy's spelling.
type reportedInputs struct {
	Name   string
	Inputs map[string]entity.JSON
}

// report prints the inputs of the project, and of each package, function and trigger. It needs no server.
func (o *options) report(ctx context.Context) error {
	loaded, err := o.loadFull(ctx)
	if err != nil {
		return err
	}
	defer loaded.Close()
	if err := o.runner.Check(engine.CheckLoad(loaded)); err != nil {
		return err
	}
	documents := []reportedInputs{newReportedInputs(cmp.Or(o.request.Name, o.runner.Input.Environment.Project, loaded.Name), loaded.Inputs)}
	members := map[entity.Name][]*entity.Entity{}
	for _, e := range loaded.Entities() {
		members[e.Name.Parent()] = append(members[e.Name.Parent()], e)
	}
	for _, e := range members[entity.Name{}] {
		if e.Kind == entity.Rule || e.Kind == entity.API {
			continue
		}
		values := entity.Values{}
		maps.Copy(values, e.Parameters)
		if e.Feed != nil {
			maps.Copy(values, e.Feed.Parameters)
		}
		documents = append(documents, newReportedInputs(e.Name.Base, values))
		for _, function := range members[e.Name] {
			documents = append(documents, newReportedInputs(function.Name.Base, function.Parameters))
		}
	}
	encoder := json.NewEncoder(o.runner.Out.Out)
	encoder.SetIndent("", " ")
	for _, document := range documents {
		if err := encoder.Encode(document); err != nil {
			return err
		}
	}
	return nil
}

func newReportedInputs(name string, values entity.Values) reportedInputs {
	inputs := map[string]entity.JSON{}
	for key, value := range values {
		inputs[key] = value.JSON
		if value.Secret {
			inputs[key] = entity.String(entity.Redacted)
		}
	}
	return reportedInputs{name, inputs}
}
