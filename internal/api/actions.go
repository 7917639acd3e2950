package api

import (
	"cmp"
	"context"
	"encoding/json/jsontext"

	"github.com/codegen/codegen/internal/api/wire"
	"github.com/codegen/codegen/pkg/codegen"
)

const (
	defaultAction = "generate"
	// directCaller is the author of a direct invocation. Lambda does not say who made it.
	directCaller = "direct"
)

// actions are the operations of a direct invocation. Path holds the action's name.
// Each handler decodes the whole payload strictly, so it must embed directFields.
var actions = []Route{
	{Path: defaultAction, Right: RightGenerate, handle: generateDirectly},
	{Path: "lookup", Right: RightGenerate, handle: lookupDirectly},
	{Path: "check", Right: RightGenerate, handle: checkDirectly},
	{Path: "void", Right: RightManage, handle: voidDirectly},
}

// directFields are the members of a direct invocation that replace HTTP's path and tenant header.
type directFields struct {
	Action   string `json:"action"`
	TenantID string `json:"tenantId"`
}

// Invoke answers the direct invocation of a function, for any tenant. The reply
// has either an Err, or a Body that is JSON with no envelope.
func (a *API) Invoke(ctx context.Context, payload []byte) Response {
	if len(payload) > wire.MaxBody {
		return Failure(TooLarge(wire.MaxBody))
	}
	var head struct {
		directFields
		IdempotencyKey *string        `json:"idempotencyKey"`
		Rest           jsontext.Value `json:",embed"`
	}
	if err := (call{body: payload}).decode(&head); err != nil {
		return Failure(err)
	}
	action, err := a.action(cmp.Or(head.Action, defaultAction))
	if err != nil {
		return Failure(err)
	}
	// An empty key usually means that a workflow's variable was not set. Treating it
	// as absent would take a new number at each retry.
	if head.IdempotencyKey != nil && *head.IdempotencyKey == "" {
		return Failure(codegen.ErrBadRequest.Errorf(
			"idempotencyKey is empty; give the document's id, or leave the field out"))
	}
	return a.answer(ctx, action, &Request{Caller: directCaller, Tenant: head.TenantID, Body: payload})
}

func (a *API) action(name string) (*Route, error) {
	var known []string
	for i, action := range a.actions {
		if action.Path == name {
			return &a.actions[i], nil
		}
		known = append(known, action.Path)
	}
	return nil, codegen.ErrBadRequest.Errorf("action is %.64q; this function takes %s", name, listOrNone(known))
}
