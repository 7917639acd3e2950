package api

import (
	"strconv"

	"github.com/codegen/codegen/internal/api/wire"
	"github.com/codegen/codegen/pkg/codegen"
)

func generate(c call) (Response, error) {
	var request codegen.Request
	if err := c.decode(&request); err != nil {
		return Response{}, err
	}
	if err := c.applyHeaderKey(&request); err != nil {
		return Response{}, err
	}
	if request.IdempotencyKey != "" || request.RetryKey != "" {
		// Unlike Generate, GenerateBatch reports whether the code was replayed or voided.
		return c.issue(request, 1, bareCode)
	}
	code, err := c.generator.Generate(c.ctx, request)
	response := Text(code)
	response.RuleCode, response.Issued = request.RuleCode, 1
	return response, err
}

func bareCode(batch codegen.Batch) (Response, error) {
	response := Text(batch.Codes[0])
	if len(batch.Voided) > 0 {
		response = response.withHeader(wire.HeaderVoided, "true")
	}
	return response, nil
}

func generateBatch(c call) (Response, error) {
	var request wire.BatchRequest
	if err := c.decode(&request); err != nil {
		return Response{}, err
	}
	if err := c.applyHeaderKey(&request.Request); err != nil {
		return Response{}, err
	}
	respond := func(batch codegen.Batch) (Response, error) { return success(batch) }
	return c.issue(request.Request, request.Count, respond)
}

func generateDirectly(c call) (Response, error) {
	var request struct {
		codegen.Request
		Count int `json:"count"`
		directFields
	}
	request.Count = 1
	if err := c.decode(&request); err != nil {
		return Response{}, err
	}
	return c.issue(request.Request, request.Count, directResult)
}

func checkDirectly(c call) (Response, error) {
	var request struct {
		codegen.Request
		directFields
	}
	if err := c.decode(&request); err != nil {
		return Response{}, err
	}
	checked, err := c.generator.Check(c.ctx, request.Request)
	if err != nil {
		return Response{}, err
	}
	return bareJSON(checked)
}

func directResult(batch codegen.Batch) (Response, error) {
	return bareJSON(struct {
		Code string `json:"code"`
		codegen.Batch
	}{batch.Codes[0], batch})
}

// issue generates count codes, has respond build the reply, and fills in its Outcome.
func (c call) issue(
	request codegen.Request, count int, respond func(codegen.Batch) (Response, error),
) (response Response, err error) {
	batch, err := c.generator.GenerateBatch(c.ctx, request, count)
	if err == nil {
		response, err = respond(batch)
	}
	response.RuleCode = request.RuleCode
	if !batch.Replayed {
		response.Issued = len(batch.Codes)
	}
	return response, err
}

func (c call) applyHeaderKey(request *codegen.Request) error {
	if c.headerKey == "" {
		return nil
	}
	key := c.headerKey
	// The IETF's form of this header is a quoted string.
	if unquoted, err := strconv.Unquote(key); err == nil && key[0] == '"' && key != request.IdempotencyKey {
		key = unquoted
	}
	if request.IdempotencyKey != "" && request.IdempotencyKey != key {
		return codegen.ErrBadRequest.Errorf("the %s header and the body's idempotencyKey differ; send only one",
			wire.HeaderIdempotencyKey)
	}
	request.IdempotencyKey = key
	return nil
}
