package environment

import (
	"context"
	"slices"

	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/engine"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/shell"
)

// CheckVerify returns an error if the environment has a verify command that may not run. A deploy
// calls it before its first write, since it could not succeed.
func (s *Selection) CheckVerify() error {
	if s.Verify == "" {
		return nil
	}
	return s.checkAllowed("verify")
}

// ServerVariables returns the variables that tell a user's tests which server to call.
func ServerVariables(host string, key entity.Key, webURL string) []string {
	// The last keeps a wskctl that the tests start from going to an environment instead.
	return []string{"WHISK_APIHOST=" + host, "WHISK_AUTH=" + string(key), "WSKCTL_WEB_URL=" + webURL, "WSKCTL_ENV="}
}

// RunVerify runs the verify command against the namespace of a plan, whose names have the
// prefix. If the command fails, the error has the end of its output, without the secrets.
func (s *Selection) RunVerify(ctx context.Context, p *engine.Plan, prefix string) error {
	if err := s.checkAllowed("verify"); err != nil {
		return err
	}
	defer s.announce("verify")()
	client := p.Client()
	variables := append(ServerVariables(client.Host(), client.Key(), client.WebRoot(p.Namespace)), "WSKCTL_PREFIX="+prefix)
	output, err := shell.New(s.Dir(), s.options.Environ).With(variables...).Run(ctx, ".", s.Verify)
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if err == nil {
		return nil
	}
	var diags diag.List
	failure := diags.Errorf(diag.VerifyFailed, s.Origin.At("verify"), "verify failed: %v", err)
	if slices.ContainsFunc(p.Desired, hasEncryptedSecret) {
		failure.Advisef("run it yourself to see its output, which may hold a kept secret that the server gives only encrypted")
	} else {
		failure.Detail = p.Redactor().Redact(output)
	}
	return diags.Err()
}

func hasEncryptedSecret(e *entity.Entity) bool {
	for _, value := range e.OwnSecrets() {
		if value.IsEncrypted() {
			return true
		}
	}
	return false
}
