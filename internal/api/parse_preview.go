package api

import (
	"github.com/codegen/codegen/internal/api/wire"
	"github.com/codegen/codegen/pkg/codegen"
)

func parseCode(c call) (Response, error) {
	var request wire.ParseRequest
	if err := c.decode(&request); err != nil {
		return Response{}, err
	}
	return reply(c.generator.Parse(c.ctx, request.RuleCode, request.Code))
}

func previewCode(c call) (Response, error) {
	var request wire.PreviewRequest
	if err := c.decode(&request); err != nil {
		return Response{}, err
	}
	if (request.RuleCode == "") == (request.Rule == nil) {
		return Response{}, codegen.ErrBadRequest.Errorf("give exactly one of ruleCode, for a saved rule, and rule")
	}
	asked := codegen.Request{RuleCode: request.RuleCode, BizParams: request.BizParams, BizDate: request.BizDate}
	if request.Rule != nil {
		return reply(c.generator.PreviewRule(c.ctx, *request.Rule, asked))
	}
	return reply(c.generator.Preview(c.ctx, asked))
}
