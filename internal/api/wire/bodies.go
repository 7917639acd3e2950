package wire

import "github.com/codegen/codegen/pkg/codegen"

// BatchRequest is the body of [BatchPath].
type BatchRequest struct {
	codegen.Request
	Count int `json:"count"`
}

// LookupRequest is the body of [LookupPath].
type LookupRequest struct {
	RuleCode       string `json:"ruleCode"`
	IdempotencyKey string `json:"idempotencyKey"`
}

// ParseRequest is the body of [ParsePath].
type ParseRequest struct {
	RuleCode string `json:"ruleCode"`
	Code     string `json:"code"`
}

// PreviewRequest is the body of [PreviewPath].
type PreviewRequest struct {
	RuleCode  string         `json:"ruleCode,omitzero"`
	Rule      *codegen.Rule  `json:"rule,omitzero"`
	BizParams codegen.Params `json:"bizParams,omitzero"`
	BizDate   string         `json:"bizDate,omitzero"`
}

// VoidRequest is the body of [VoidPath].
type VoidRequest struct {
	RuleCode string `json:"ruleCode"`
	Code     string `json:"code"`
	Reason   string `json:"reason"`
}
