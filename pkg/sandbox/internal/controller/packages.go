package controller

import (
	"cmp"
	"errors"
	"math"
	"net/http"

	"golang.org/x/sync/errgroup"

	"github.com/wskctl/wskctl/pkg/sandbox/internal/access"
	"github.com/wskctl/wskctl/pkg/sandbox/internal/apierror"
	"github.com/wskctl/wskctl/pkg/sandbox/internal/model"
	"github.com/wskctl/wskctl/pkg/sandbox/internal/store"
)

// packageContents is a package as a GET shows it.
type packageContents struct {
	model.Package
	Actions []packageMember `json:"actions"`
	Feeds   []packageMember `json:"feeds"`
}

type packageMember struct {
	Name        string           `json:"name"`
	Version     model.Version    `json:"version"`
	Annotations model.Parameters `json:"annotations"`
}

func (c *Controller) routePackage(r *request, name model.Name, rest path) (reply, error) {
	if r.Method == http.MethodPost {
		return reply{}, errNoRoute
	}
	if err := r.checkEntityPath(name, rest); err != nil {
		return reply{}, err
	}
	if r.Method == http.MethodGet {
		return respondOK(c.getPackage(name))
	}
	if err := access.Own(name); err != nil {
		return reply{}, err
	}
	if r.Method == http.MethodPut {
		return respondOK(c.putPackage(r, name))
	}
	return respondOK(c.deletePackage(r, name))
}

func (c *Controller) getPackage(name model.Name) (*packageContents, error) {
	pkg, getErr := store.Get[*model.Package](c.db, name)
	target, parameters, resolveErr := c.db.ResolvePackage(name)
	err := cmp.Or(access.Package(c.db, name), getErr, resolveErr)
	if errors.Is(err, store.ErrNotFound) {
		return nil, apierror.New(http.StatusNotFound, "The requested resource '%s' does not exist.", name)
	} else if err != nil {
		return nil, err
	}
	contents := &packageContents{Package: *pkg, Actions: []packageMember{}, Feeds: []packageMember{}}
	contents.Parameters = parameters
	for _, action := range c.db.List(actionsIn(target), 0, math.MaxInt) {
		row := action.Row()
		member := packageMember{Name: row.Name, Version: row.Version, Annotations: row.Annotations}
		if _, isFeed := row.Annotations["feed"]; isFeed {
			contents.Feeds = append(contents.Feeds, member)
		} else {
			contents.Actions = append(contents.Actions, member)
		}
	}
	return contents, nil
}

func (c *Controller) putPackage(r *request, name model.Name) (*model.Package, error) {
	put, overwrite, err := r.readPut()
	if err != nil {
		return nil, err
	}
	if name.Name == "default" {
		return nil, apierror.BadRequest("Package name 'default' is reserved.")
	}
	change, err := put.Package()
	if err != nil {
		return nil, err
	}
	target, binds := change.Binding.Target()
	if binds {
		if err := access.Package(c.db, target); err != nil {
			return nil, bindingError(err)
		}
	}
	var sent model.Parameters
	stored, err := upsert(r.Context(), c.db, name, overwrite, func(old *model.Package) (*model.Package, error) {
		if binds {
			if err := c.checkBinding(old, target); err != nil {
				return nil, err
			}
		}
		pkg := change.Apply(name, old)
		sent = pkg.Parameters
		pkg.Parameters = c.cipher.Encrypt(sent)
		return pkg, nil
	})
	if err != nil {
		return nil, err
	}
	// The real server encrypts only the copy that it stores.
	answer := *stored
	answer.Parameters = sent
	return &answer, nil
}

func (c *Controller) checkBinding(old *model.Package, target model.Name) error {
	if old != nil && !old.IsBinding() {
		return apierror.New(http.StatusConflict, "Resource is a package and cannot be converted into a binding.")
	}
	pkg, err := store.Get[*model.Package](c.db, target)
	if err != nil {
		return bindingError(err)
	}
	if pkg.IsBinding() {
		return apierror.BadRequest("Cannot bind to another package binding.")
	}
	return nil
}

// bindingError returns the server's error for a binding whose target cannot be read.
func bindingError(err error) error {
	switch apierror.From(err).Status {
	case http.StatusNotFound:
		return apierror.BadRequest("Binding references a package that does not exist.")
	case http.StatusConflict:
		return apierror.New(http.StatusConflict, "Cannot bind to a resource that is not a package.")
	default:
		return err
	}
}

func (c *Controller) deletePackage(r *request, name model.Name) (*model.Package, error) {
	force := r.flag("force", false)
	if r.queryErr != nil {
		return nil, r.queryErr
	}
	return remove(r.Context(), c.db, name, func(*model.Package) error {
		actions := c.db.List(actionsIn(name), 0, math.MaxInt)
		if force || len(actions) == 0 {
			var deletes errgroup.Group
			for _, action := range actions {
				deletes.Go(func() error { return c.db.Delete(r.Context(), action) })
			}
			return deletes.Wait()
		}
		noun := "entities"
		if len(actions) == 1 {
			noun = "entity"
		}
		return apierror.New(http.StatusConflict,
			"Package not empty (contains %d %s). Set force param or delete package contents.", len(actions), noun)
	})
}

func actionsIn(pkg model.Name) store.View {
	return store.View{Collection: model.Actions, Path: pkg.String()}
}
