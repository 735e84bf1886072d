package environment

import (
	"context"

	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/openwhisk"
	"github.com/wskctl/wskctl/pkg/internal/redact"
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

// RunVerify runs the verify command against the client's namespace, where the project's names have the
// prefix. If the command fails, the error has the end of its output, without the secrets.
func (s *Selection) RunVerify(ctx context.Context, client *openwhisk.Client, prefix string, secrets redact.Redactor) error {
	if err := s.checkAllowed("verify"); err != nil {
		return err
	}
	namespace, err := client.Namespace(ctx)
	if err != nil {
		return err
	}
	defer s.announce("verify")()
	variables := append(ServerVariables(client.Host(), client.Key(), client.WebRoot(namespace)), "WSKCTL_PREFIX="+prefix)
	output, err := shell.New(s.dir(), s.options.Environ).With(variables...).Run(ctx, ".", s.Verify)
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	var diags diag.List
	if err != nil {
		diags.Errorf(diag.VerifyFailed, s.Origin.At("verify"), "verify failed: %v", err).Detail = secrets.Redact(output)
	}
	return diags.Err()
}
