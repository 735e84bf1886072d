package deploy

import "github.com/wskctl/wskctl/pkg/internal/plan"

// Summary counts changes. Its names appear in JSON output.
type Summary struct {
	Create    int `json:"create"`
	Update    int `json:"update"`
	Delete    int `json:"delete"`
	Unchanged int `json:"unchanged"`
	Failed    int `json:"failed"`
	Skipped   int `json:"skipped"`
}

// Summarize counts a plan's changes by Apply's results or, without any, as planned.
func Summarize(p *plan.Plan, results []Result) Summary {
	s := Summary{Unchanged: p.Unchanged}
	for i, change := range p.Changes {
		status := Done
		if results != nil {
			status = results[i].Status
		}
		switch {
		case status == Failed:
			s.Failed++
		case status == Skipped:
			s.Skipped++
		case status == Kept:
			s.Unchanged++
		case change.Action == plan.Create:
			s.Create++
		case change.Action == plan.Delete:
			s.Delete++
		case change.Action == plan.Replace:
			s.Create++
			s.Delete++
		default:
			s.Update++
		}
	}
	return s
}
