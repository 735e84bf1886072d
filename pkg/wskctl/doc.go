// Package wskctl deploys projects to Apache OpenWhisk from a Go program. It uses
// the same engine as the wskctl command, and marks entities in the same way, so
// each can update or remove what the other has deployed.
//
// A deployment has three steps. [Load] reads a project from the disk,
// [Client.Plan] compares it with the server, and [Client.Apply] makes the
// changes. [Client.PlanDestroy] plans a project's removal, and [Validate] checks
// a project without a server.
//
// With [PlanOptions.History], each deployment is a numbered release that the
// namespace keeps. [Client.History] lists them, and [Client.PlanRollback] plans
// the way back to one.
//
// The package prints nothing. Results are values, and so are problems: every
// error that it returns is an [*Error], which holds one [Diagnostic] for each.
//
// It takes no settings from the process's environment or from ~/.wskprops.
// Credentials come from [Config], and variables from [LoadOptions]. Connections
// do follow Go's usual proxy variables, such as HTTPS_PROXY.
//
// Only [OpenEnvironment] reads wskctl.config.yaml. The [Environment] that it
// returns loads the project and makes a client with that file's settings and safeguards.
//
// Later versions may add fields to any struct, and values to any set of
// constants. Use field names in struct literals.
package wskctl
