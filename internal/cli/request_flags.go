package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/codegen/codegen/pkg/codegen"
)

// requestFlags are what chooses a counter and fills a code.
type requestFlags struct {
	params []string
	date   string
}

func (f *requestFlags) addTo(command *cobra.Command) {
	command.Flags().StringArrayVarP(&f.params, "param", "p", nil, "a business field as `NAME=VALUE`; repeat for more")
	command.Flags().StringVar(&f.date, "date", "",
		"the document's `DATE`, such as 2026-12-31 or an RFC 3339 instant (default: now)")
}

func (f *requestFlags) request(ruleCode string) (codegen.Request, error) {
	params, err := parseParams(f.params)
	return codegen.Request{RuleCode: ruleCode, BizDate: f.date, BizParams: params}, err
}

func parseParams(typed []string) (codegen.Params, error) {
	params := codegen.Params{}
	for _, param := range typed {
		name, value, found := strings.Cut(param, "=")
		if _, repeated := params[name]; !found || repeated {
			return nil, fmt.Errorf("--param %q must be NAME=VALUE, with each name given once", param)
		}
		params[name] = value
	}
	return params, nil
}
