package cli

import (
	"context"
	"errors"
	"fmt"
	"net"

	"github.com/codegen/codegen/internal/api/wire"
	"github.com/codegen/codegen/internal/envname"
	"github.com/codegen/codegen/pkg/codegen"
	samples "github.com/codegen/codegen/template-local"
)

// createSamples leaves a rule that exists as it is, so that edits survive.
func createSamples(ctx context.Context, generator *codegen.Generator) error {
	rules, err := samples.Rules()
	if err != nil {
		return err
	}
	for _, rule := range rules {
		_, err := generator.CreateRule(ctx, rule)
		if err != nil && !errors.Is(err, codegen.ErrRuleExists) {
			return fmt.Errorf("creating the sample rule %s: %w", rule.RuleCode, err)
		}
	}
	return nil
}

// sampleRequest is a curl line to paste. It never shows the token.
func sampleRequest(address *net.TCPAddr, needsToken bool) string {
	line := fmt.Sprintf(`curl http://%s%s -d '{"ruleCode":"ORDER_CODE"}'`, reachable(address), wire.GeneratePath)
	if needsToken {
		line += fmt.Sprintf(` -H "Authorization: Bearer $%s"`, envname.Token)
	}
	return line
}

// reachable turns the address of every interface into one to connect to.
func reachable(address *net.TCPAddr) *net.TCPAddr {
	if address.IP.IsUnspecified() {
		return &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: address.Port}
	}
	return address
}
