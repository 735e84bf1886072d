package resource

import (
	"testing"

	"github.com/stretchr/testify/assert"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/wskctl/wskctl/pkg/apis/v1alpha1"
	"github.com/wskctl/wskctl/pkg/internal/controller"
)

func TestFindCycle(t *testing.T) {
	function := func(name string) controller.Object {
		return &v1alpha1.Function{ObjectMeta: metav1.ObjectMeta{Name: name}}
	}
	for intent, tc := range map[string]struct {
		needs map[string][]string
		want  []string
	}{
		"Two paths to one resource are no cycle.":   {needs: map[string][]string{"a": {"b", "c"}, "b": {"c"}}},
		"A cycle among others is theirs to report.": {needs: map[string][]string{"a": {"b"}, "b": {"c"}, "c": {"b"}}},
		"A resource may need itself.": {
			needs: map[string][]string{"a": {"a"}},
			want:  []string{"Function a", "Function a"},
		},
		"The path leaves out dead ends.": {
			needs: map[string][]string{"a": {"b", "c"}, "c": {"a"}},
			want:  []string{"Function a", "Function c", "Function a"},
		},
	} {
		t.Run(intent, func(t *testing.T) {
			cycle := findCycle(function("a"), func(from controller.Object) []controller.Object {
				var next []controller.Object
				for _, name := range tc.needs[from.GetName()] {
					next = append(next, function(name))
				}
				return next
			})
			assert.Equal(t, tc.want, cycle)
		})
	}
}
