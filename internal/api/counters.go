package api

import (
	"math"

	"github.com/codegen/codegen/internal/api/wire"
	"github.com/codegen/codegen/pkg/codegen"
)

func pageCounters(c call) (Response, error) {
	skip, size, err := c.query.page()
	if err != nil {
		return Response{}, err
	}
	list, total, err := c.generator.CounterPage(c.ctx, codegen.CounterQuery{
		RuleCode: c.query["ruleCode"], ResetKey: c.query["resetKey"], After: c.query["after"],
		Skip: int(min(skip, math.MaxInt)), Limit: size,
	})
	return reply(wire.Page[codegen.CounterInfo]{List: list, Total: total}, err)
}

func advanceCounter(c call) (Response, error) {
	var advance codegen.Advance
	if err := c.decode(&advance); err != nil {
		return Response{}, err
	}
	return reply(true, c.generator.Advance(c.ctx, advance))
}

func voidCode(c call) (Response, error) {
	var request wire.VoidRequest
	if err := c.decode(&request); err != nil {
		return Response{}, err
	}
	return reply(true, c.generator.Void(c.ctx, request.RuleCode, request.Code, request.Reason))
}

func voidDirectly(c call) (Response, error) {
	var request struct {
		wire.VoidRequest
		directFields
	}
	if err := c.decode(&request); err != nil {
		return Response{}, err
	}
	if err := c.generator.Void(c.ctx, request.RuleCode, request.Code, request.Reason); err != nil {
		return Response{}, err
	}
	return bareJSON(true)
}

func readLedger(c call) (_ Response, err error) {
	asked := codegen.LedgerQuery{
		RuleCode:  c.query["ruleCode"],
		ResetKey:  c.query["resetKey"],
		CounterID: c.query["counterId"],
		Cursor:    c.query["cursor"],
	}
	if asked.From, err = c.query.bound("from"); err != nil {
		return Response{}, err
	}
	if asked.To, err = c.query.bound("to"); err != nil {
		return Response{}, err
	}
	limit, err := c.query.integerOr("limit", 1, codegen.MaxLedgerPage, 0)
	if err != nil {
		return Response{}, err
	}
	asked.Limit = int(limit)
	return reply(c.generator.Ledger(c.ctx, asked))
}

func auditPeriod(c call) (Response, error) {
	return reply(c.generator.Audit(c.ctx, c.query["ruleCode"], c.query["resetKey"], c.query["counterId"]))
}

func importRule(c call) (Response, error) {
	var imported codegen.Import
	if err := c.decode(&imported); err != nil {
		return Response{}, err
	}
	return reply(c.generator.Import(c.ctx, imported))
}
