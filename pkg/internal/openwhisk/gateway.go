package openwhisk

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/swagger"
)

// placeholderToken is what wsk sends when none is set. Apache's gateway checks no
// token, but is not reached without one.
const placeholderToken = "DUMMY TOKEN"

// ErrNoGateway says that the server has no API gateway.
var ErrNoGateway = errors.New("the server has no API gateway")

// hostedAPI is an API as the gateway shows it.
type hostedAPI struct {
	Document swagger.Document `json:"apidoc"`
	URL      string           `json:"gwApiUrl"`
}

// listAPIs returns the API with the name, or all APIs if the name is zero. The gateway returns them in
// full, in one page.
func (c *Client) listAPIs(ctx context.Context, name entity.Name) ([]*entity.Live, error) {
	var listing struct {
		APIs []struct {
			Value hostedAPI `json:"value"`
		} `json:"apis"`
	}
	_, err := c.callGateway(ctx, c.gatewayRequest(http.MethodGet, "getApi", name), &listing)
	if err == nil && listing.APIs == nil {
		err = c.unexpectedAnswer()
	}
	if err != nil {
		return nil, fmt.Errorf("listing APIs: %w", err)
	}
	namespace, err := c.Namespace(ctx)
	if err != nil {
		return nil, err
	}
	var all []*entity.Live
	for _, row := range listing.APIs {
		live := row.Value.live(namespace)
		live.Hosting.URL = c.apiURL(namespace, live.Name, live.Hosting.URL)
		all = append(all, live)
	}
	// Two concurrent creates can leave two APIs with one name. Writes go to the first.
	slices.SortStableFunc(all, func(a, b *entity.Live) int { return a.Name.Compare(b.Name) })
	return slices.CompactFunc(all, func(a, b *entity.Live) bool { return a.Name == b.Name }), nil
}

func (c *Client) getAPI(ctx context.Context, name entity.Name) (*entity.Live, error) {
	found, err := c.listAPIs(ctx, name)
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(found, func(live *entity.Live) bool { return live.Name == name }); i >= 0 {
		return found[i], nil
	}
	return nil, c.errorf(ErrNotFound, "API %s does not exist", name)
}

func (h hostedAPI) live(namespace string) *entity.Live {
	reading := swagger.Read(h.Document)
	api := &entity.Entity{Kind: entity.API, Name: entity.APIName(reading.BasePath), API: reading.Definition}
	live := &entity.Live{Entity: *api.In(namespace), Detail: entity.FetchedWithCode}
	// The gateway keeps no versions.
	live.Mark = entity.ParseMark(live.Name, h.Document[swagger.MarkField])
	if live.Mark != nil {
		live.Version = live.Mark.Version
	}
	delete(h.Document, swagger.MarkField)
	live.Hosting = &entity.Hosting{URL: h.URL, Backend: strings.Join(reading.Hosts, ", "), Document: h.Document.JSON()}
	return live
}

// PutAPI replaces whatever is at the API's base path, and returns its URL.
func (c *Client) PutAPI(ctx context.Context, api *entity.Entity, mark entity.Mark) (string, error) {
	namespace, err := c.Namespace(ctx)
	if err != nil {
		return "", err
	}
	mark.Written = c.Now()
	if len(api.References()) > 0 {
		mark.Backend = c.Host()
	}
	document := swagger.Write(api, c.Host(), namespace)
	document[swagger.MarkField] = mark.JSON()
	reported, err := c.putSwagger(ctx, document.JSON())
	if err != nil {
		return "", err
	}
	return c.apiURL(namespace, api.Name, reported), nil
}

// apiURL returns the URL that the gateway has reported for an API, unless the platform documents another.
func (c *Client) apiURL(namespace string, api entity.Name, reported string) string {
	if c.platform.WebSubdomains {
		return "https://" + escape(namespace) + "." + c.platform.Domain + "/" + escape(strings.Split("apis/"+api.Base, "/")...)
	}
	// A gateway may name the host at which it was reached, and no API answers at the deploy service.
	if address, err := url.Parse(reported); err == nil && c.deployService != nil && address.Host == c.deployService.origin.Host {
		address.Scheme = c.origin.Scheme
		address.Host = c.origin.Host
		return address.String()
	}
	return reported
}

// UnmarkAPI writes an API back as it was found, without its mark.
func (c *Client) UnmarkAPI(ctx context.Context, live *entity.Live) error {
	_, err := c.putSwagger(ctx, live.Hosting.Document)
	return err
}

func (c *Client) putSwagger(ctx context.Context, document entity.JSON) (string, error) {
	r := c.gatewayRequest(http.MethodPost, "createApi", entity.Name{})
	r.body = jsonBody(map[string]map[string]string{"apidoc": {"namespace": ownNamespace, "swagger": string(document)}})
	var written hostedAPI
	a, err := c.callGateway(ctx, r, &written)
	if err == nil && len(written.Document) == 0 {
		return "", c.writeNotApplied(a)
	}
	return written.URL, err
}

func (c *Client) deleteAPI(ctx context.Context, name entity.Name) error {
	a, err := c.callGateway(ctx, c.gatewayRequest(http.MethodDelete, "deleteApi", name), &struct{}{})
	if errors.Is(err, ErrActionFailed) && strings.Contains(err.Error(), "does not exist") {
		return nil
	}
	// The real answer is {}, so only its header shows that the gateway's action ran.
	if err == nil && a.header.Get("X-Openwhisk-Activation-Id") == "" {
		return c.confirmGone(ctx, a, entity.API, name)
	}
	return err
}

// gatewayRequest addresses one of the web actions through which OpenWhisk manages its gateway.
func (c *Client) gatewayRequest(method, action string, name entity.Name) request {
	uuid, _, _ := strings.Cut(string(c.target.Key), ":")
	query := url.Values{"accesstoken": {cmp.Or(string(c.target.GatewayToken), placeholderToken)}, "spaceguid": {uuid}}
	if !name.IsZero() {
		query.Set("basepath", name.Base)
	}
	return request{method: method, path: "web/whisk.system/apimgmt/" + action + ".http?" + query.Encode(), runsAction: true}
}

// callGateway sends a request to the gateway and decodes the answer. Every such request is safe to
// retry.
func (c *Client) callGateway(ctx context.Context, r request, result any) (a answer, err error) {
	if err := c.requireKey("calling the API gateway"); err != nil {
		return answer{}, err
	}
	err = c.Retry(ctx, func() error {
		a, err = c.send(ctx, r)
		switch {
		case a.status == http.StatusNotFound:
			return ErrNoGateway
		case a.status == http.StatusUnauthorized && !c.usesDeployService(r):
			// This is not ErrUnauthorized, because the credentials may be good for everything else.
			return c.errorf(ErrForbidden, "the API gateway rejected %s, or wants another APIGW_ACCESS_TOKEN",
				c.target.describeCredential())
		case err != nil:
			return err
		case a.status == http.StatusAccepted:
			return c.errorf(ErrTransient, "the API gateway did not answer in time")
		default:
			return c.decode(a, result)
		}
	})
	return a, err
}
