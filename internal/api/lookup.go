package api

import (
	"github.com/codegen/codegen/internal/api/wire"
	"github.com/codegen/codegen/pkg/codegen"
)

func lookup(c call) (Response, error) {
	var request wire.LookupRequest
	if err := c.decode(&request); err != nil {
		return Response{}, err
	}
	keyed := codegen.Request{IdempotencyKey: request.IdempotencyKey}
	if err := c.applyHeaderKey(&keyed); err != nil {
		return Response{}, err
	}
	return reply(c.generator.Lookup(c.ctx, request.RuleCode, keyed.IdempotencyKey))
}

func lookupDirectly(c call) (Response, error) {
	var request struct {
		wire.LookupRequest
		directFields
	}
	if err := c.decode(&request); err != nil {
		return Response{}, err
	}
	batch, err := c.generator.Lookup(c.ctx, request.RuleCode, request.IdempotencyKey)
	switch {
	case err != nil:
		return Response{}, err
	case batch == nil:
		return bareJSON(nil)
	}
	return directResult(*batch)
}
