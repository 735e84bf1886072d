package cli

import (
	"errors"
	"io"
	"maps"
	"strings"

	"github.com/spf13/pflag"

	"github.com/wskctl/wskctl/pkg/internal/entity"
)

// pairSeparator cannot occur in an argument.
const pairSeparator = "\x00"

// joinParameterPairs makes one argument of each "--param KEY VALUE", as a flag takes only one.
func joinParameterPairs(args []string) []string {
	joined := make([]string, 0, len(args))
	for i := 0; i < len(args); i++ {
		if args[i] != "--param" {
			joined = append(joined, args[i])
			continue
		}
		pair := args[i+1 : min(i+3, len(args))]
		joined = append(joined, "--param="+strings.Join(pair, pairSeparator))
		i += len(pair)
	}
	return joined
}

// orderedParameters are --param and -P, of which the later wins.
type orderedParameters []func(stdin io.Reader) (map[string]entity.JSON, error)

// register leaves errors for read, since those of a flag quote its value.
func (p *orderedParameters) register(flags *pflag.FlagSet) {
	flags.Func("param", "override the input wherever it is declared: `KEY VALUE`", func(pair string) error {
		*p = append(*p, func(io.Reader) (map[string]entity.JSON, error) {
			key, text, found := strings.Cut(pair, pairSeparator)
			if !found || key == "" {
				return nil, errors.New("--param takes two words; write --param KEY VALUE")
			}
			return map[string]entity.JSON{key: jsonOrString(text)}, nil
		})
		return nil
	})
	flags.FuncP("param-file", "P", "a `FILE` with a JSON object of such inputs", func(file string) error {
		if file == "" {
			return errors.New("it is empty; give it a value, or leave it out")
		}
		*p = append(*p, (&parameterFlags{file: file}).read)
		return nil
	})
}

func (p *orderedParameters) read(stdin io.Reader) (map[string]entity.JSON, error) {
	all := map[string]entity.JSON{}
	var errs []error
	for _, read := range *p {
		parameters, err := read(stdin)
		maps.Copy(all, parameters)
		errs = append(errs, err)
	}
	return all, errors.Join(errs...)
}
