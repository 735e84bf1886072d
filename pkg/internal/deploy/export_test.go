package deploy

// Age makes the plan's listing too old to vouch for an owner.
func (p *Plan) Age() { p.observed = p.observed.Add(-2 * freshFor) }
