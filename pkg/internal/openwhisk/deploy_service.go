package openwhisk

import (
	"context"
	"net/http"
	"strings"
)

// newDeployService returns a client for Target.DeployService, or nil if there is none.
func (c *Client) newDeployService() (*Client, error) {
	if c.target.DeployService == nil {
		return nil, nil
	}
	target := *c.target.DeployService
	// The service gets only the token, but may quote the key from a document in an error.
	target.Key = c.target.Key
	service, err := New(target, c.options)
	if err != nil {
		return nil, err
	}
	service.limiter = c.limiter
	return service, nil
}

// usesDeployService reports whether a request goes to the service, which is so if it changes an entity.
// Adobe's own commands read and invoke with the key.
func (c *Client) usesDeployService(r request) bool {
	return c.deployService != nil && r.method != "" && r.method != http.MethodGet && !r.invokes
}

// sendToDeployService names the namespace, since a token belongs to none. It takes that of the key, so
// that a write cannot go to another namespace than the reads that led to it.
func (c *Client) sendToDeployService(ctx context.Context, r request) (answer, error) {
	namespace, err := c.Namespace(ctx)
	if err != nil {
		return answer{}, err
	}
	r.namespace = namespace
	return c.deployService.send(ctx, r)
}

// qualifiedPath returns the path, with the request's namespace in place of the alias if it has one.
func (r request) qualifiedPath() string {
	if rest, ok := strings.CutPrefix(r.path, "namespaces/"+ownNamespace+"/"); ok && r.namespace != "" {
		return escape("namespaces", r.namespace) + "/" + rest
	}
	return r.path
}
