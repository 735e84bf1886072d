package export

import (
	"strings"

	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/inventory"
)

// declare starts an item's manifest from the simplest guess, without the annotations of other deployers.
func (s *snapshot) declare(it *item, predecessors []entity.Predecessor) {
	it.want = s.Guess(it.live)
	it.want.Exec.Code = it.code.content
	for _, predecessor := range predecessors {
		if _, marked := predecessor.Project(it.want); marked {
			delete(it.want.Annotations, predecessor.Annotation)
		}
	}
	if it.live.Kind == entity.API {
		s.reviewAPI(it)
	}
	switch mark := it.live.Mark; {
	case mark != nil && mark.Pending:
		it.warnf("a deploy was interrupted while changing it, and this is what it left")
	case s.Owners.OwnerOf(it.live).Source == inventory.FromChildren && len(it.want.Parameters) > 0:
		it.warnf("its mark was erased, and with it the list of its secrets").
			Advisef("check its values before you share them")
	}
}

// confirm replaces the guess by the manifest that the mark describes, if that can be found.
func (s *snapshot) confirm(it *item) {
	if found := s.Confirm(it.live, it.want); found != nil {
		it.want = found
		it.confirmed = true
		it.want.PackageEnv = nil
	}
}

// dropInexpressible converts or removes what the server can hold and a manifest cannot.
func (it *item) dropInexpressible() {
	want := it.want
	for _, name := range want.Parameters.Keys() {
		value := want.Parameters[name]
		value.Env = value.Env && want.Kind != entity.Trigger
		_, isText := value.JSON.Text()
		switch {
		case value.IsEncrypted():
			it.warnf("the server shows only the ciphertext of %q", name).
				Advisef("set its variable, and add json: true to its reference unless it is a string")
			value = entity.Value{JSON: entity.String(""), Env: value.Env, Secret: true}
		case value.Env && !isText:
			it.notef("the environment variable %q is not a string on the server, and is written as the text that the function gets", name)
			value.JSON = entity.String(strings.TrimPrefix(string(value.JSON), "null"))
		}
		want.Parameters[name] = value
	}
	if _, ok := want.Annotations[entity.AnnotationFeed]; ok && want.Kind == entity.Trigger {
		it.warnf("its feed annotation names no function, and is left out").
			Advisef("add spec.feed if it should have one")
		delete(want.Annotations, entity.AnnotationFeed)
	}
}
