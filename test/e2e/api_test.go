package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/wskctl/wskctl/test/internal/server"
)

func callAPI(ts *testscript.TestScript, args []string) error {
	w := fixtureOf(ts)
	answer, err := w.server.Call(w.ctx, args[0], args[1], strings.Join(args[2:], ""))
	printAnswer(ts, answer, err)
	return err
}

func callAlarms(ts *testscript.TestScript, args []string) error {
	w := fixtureOf(ts)
	answer, err := w.server.CallAlarms(w.ctx, args[0], args[1])
	printAnswer(ts, answer, err)
	return err
}

func addRoute(ts *testscript.TestScript, args []string) error {
	w := fixtureOf(ts)
	return w.server.AddRoute(w.ctx, args[0], args[1], args[2])
}

func curl(ts *testscript.TestScript, args []string) error {
	w := fixtureOf(ts)
	request, err := http.NewRequestWithContext(w.ctx, http.MethodGet, args[0], nil)
	if err != nil {
		return err
	}
	for i := 1; i+1 < len(args); i += 2 {
		request.Header.Set(args[i], args[i+1])
	}
	_, body, err := w.server.Send(request)
	fmt.Fprintf(ts.Stdout(), "%s", body)
	if err != nil {
		fmt.Fprintln(ts.Stderr(), err)
	}
	return err
}

func listEntities(ts *testscript.TestScript, _ []string) error {
	w := fixtureOf(ts)
	out := ts.Stdout()
	for _, collection := range slices.Backward(server.Collections()) {
		names, err := w.server.List(w.ctx, collection)
		if err != nil {
			return err
		}
		for _, name := range slices.Sorted(slices.Values(names)) {
			fmt.Fprintf(out, "%s/%s\n", collection, name)
		}
	}
	return nil
}

func printAnswer(ts *testscript.TestScript, answer []byte, err error) {
	out := ts.Stdout() // even if nothing is printed, this forgets the last command's output
	if err != nil {
		fmt.Fprintln(ts.Stderr(), err)
	}
	if json.Valid(answer) {
		flatten(out, nil, answer)
	}
}

// flatten prints a line for each scalar, in an order that does not depend on
// the server. Lists of {key, value} are printed as the maps that they stand for.
func flatten(out io.Writer, path []string, value json.RawMessage) {
	var members map[string]json.RawMessage
	var items []json.RawMessage
	switch {
	case json.Unmarshal(value, &members) == nil && members != nil:
	case json.Unmarshal(value, &items) == nil && items != nil:
		members = map[string]json.RawMessage{}
		for i, item := range items {
			var pair struct {
				Key   string
				Value json.RawMessage
			}
			if json.Unmarshal(item, &pair) == nil && pair.Value != nil {
				members[pair.Key] = pair.Value
			} else {
				members[strconv.Itoa(i)] = item
			}
		}
	default:
		fmt.Fprintf(out, "%s = %s\n", strings.Join(path, "."), value)
	}
	for _, key := range slices.Sorted(maps.Keys(members)) {
		flatten(out, append(slices.Clip(path), key), members[key])
	}
}
