package apitest

import (
	"encoding/json/jsontext"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/codegen/codegen/pkg/codegen"
)

type ruleData struct {
	ID          int64            `json:"id"`
	RuleName    string           `json:"ruleName"`
	RuleCode    string           `json:"ruleCode"`
	Segments    []jsontext.Value `json:"segments"`
	SeqStrategy string           `json:"seqStrategy"`
	Remark      string           `json:"remark"`
	Version     int64            `json:"version"`
	CreateTime  int64            `json:"createTime"`
}

type pageData struct {
	List  []ruleData `json:"list"`
	Total int        `json:"total"`
}

func wantTrue(t *testing.T, reply Reply) {
	t.Helper()
	if !reply.Data[bool](t) {
		t.Errorf("got %s, want true", reply.Body)
	}
}

func testCreateAndGet(t *testing.T, target Target) {
	rule := target.NewRule(t, 4)
	queries := []string{rule.byID(), "?ruleCode=" + rule.Code, "?id=&ruleCode=" + strings.ToLower(rule.Code)}
	for _, query := range queries {
		got := target.Do(t, GetRule+query, "").Data[ruleData](t)
		if got.ID != rule.ID || got.RuleCode != rule.Code || got.RuleName != "测试 "+rule.Code ||
			len(got.Segments) != 2 || got.SeqStrategy != "segment" {
			t.Errorf("%s: got %+v", query, got)
		}
		if age := time.Since(time.UnixMilli(got.CreateTime)); age.Abs() > time.Hour {
			t.Errorf("createTime %d is not now in epoch milliseconds", got.CreateTime)
		}
	}
	duplicate := ruleBody(strings.ToLower(rule.Code), serial(uniqueCode(), 4))
	target.Do(t, CreateRule, duplicate).WantError(t, 409, codegen.ErrRuleExists)
}

func testUpdate(t *testing.T, target Target) {
	rule := target.NewRule(t, 4, Strict, `"remark":"kept"`)
	asRead := target.Do(t, GetRule+rule.byID(), "").Data[jsontext.Value](t)
	wantTrue(t, target.Do(t, UpdateRule, string(asRead)))

	before := target.Do(t, GetRule+rule.byID(), "").Data[ruleData](t)
	version := fmt.Sprintf(`"version":%d`, before.Version)
	wantTrue(t, target.Do(t, UpdateRule, rule.update(version, `"ruleName":"renamed"`, `"remark":null`)))
	target.Do(t, UpdateRule, rule.update(version, `"ruleName":"stale"`)).WantError(t, 409, codegen.ErrVersionConflict)
	target.Do(t, UpdateRule, rule.update(`"ruleCode":"OTHER"`)).WantError(t, 400, codegen.ErrBadRequest, "ruleCode")

	got := target.Do(t, GetRule+rule.byID(), "").Data[ruleData](t)
	if got.RuleName != "renamed" || got.Remark != "kept" || got.SeqStrategy != "lock" ||
		len(got.Segments) != 2 || got.Version != before.Version+1 {
		t.Errorf("got %+v, want only the name and version changed from %+v", got, before)
	}

	wantTrue(t, target.Do(t, UpdateRule, fmt.Sprintf(`{"id":"%d","remark":""}`, rule.ID)))
	if got := target.Do(t, GetRule+rule.byID(), "").Data[ruleData](t); got.Remark != "" {
		t.Errorf("the remark is still %q", got.Remark)
	}
}

func testDelete(t *testing.T, target Target) {
	rule := target.NewRule(t, 4)
	wantTrue(t, target.Do(t, DeleteRule+rule.byID(), ""))

	target.Do(t, GetRule+rule.byID(), "").WantError(t, 404, codegen.ErrRuleNotFound)
	target.Do(t, DeleteRule+rule.byID(), "").WantError(t, 404, codegen.ErrRuleNotFound)
	target.Do(t, UpdateRule, rule.update(`"remark":"x"`)).WantError(t, 404, codegen.ErrRuleNotFound)
}

func testPageAndList(t *testing.T, target Target) {
	family := uniqueCode()
	var newestFirst []string
	for i := range 12 {
		code := fmt.Sprintf("%s%02dX", family, i)
		target.create(t, code, ruleBody(code, serial(code, 4), fmt.Sprintf(`"status":%d`, i/11)))
		newestFirst = slices.Insert(newestFirst, 0, code)
	}
	disabled, enabled := newestFirst[:1], newestFirst[1:]

	byCode := "?ruleCode=" + family
	for _, test := range []struct {
		query string
		want  []string
		total int
	}{
		{byCode, newestFirst[:10], 12},
		{byCode + "&ruleName=&status=&pageNo=&pageSize=", newestFirst[:10], 12},
		{byCode + "&pageNo=2", newestFirst[10:], 12},
		{byCode + "&pageNo=2&pageSize=5", newestFirst[5:10], 12},
		{byCode + "&pageNo=2147483647&pageSize=200", nil, 12},
		{byCode + "&status=1", disabled, 1},
		{byCode + "&status=0&pageSize=200", enabled, 11},
		{"?ruleName=" + url.QueryEscape("试 "+family+"1"), newestFirst[:2], 2},
		{byCode + "NONE", nil, 0},
	} {
		got := target.Do(t, PageRules+test.query, "").Data[pageData](t)
		codes := codesOf(got.List, family)
		if got.List == nil || !slices.Equal(codes, test.want) || got.Total != test.total {
			t.Errorf("%s: got %v of %d, want %v of %d", test.query, codes, got.Total, test.want, test.total)
		}
	}

	if got := codesOf(target.Do(t, ListRules, "").Data[[]ruleData](t), family); !slices.Equal(got, enabled) {
		t.Errorf("simple-list has %v, want %v", got, enabled)
	}
}

func codesOf(rules []ruleData, prefix string) (codes []string) {
	for _, rule := range rules {
		if strings.HasPrefix(rule.RuleCode, prefix) {
			codes = append(codes, rule.RuleCode)
		}
	}
	return codes
}

func testChangesReachCallers(t *testing.T, target Target) {
	edited, disabled, deleted := target.NewRule(t, 9), target.NewRule(t, 9), target.NewRule(t, 9)
	for _, rule := range []Rule{edited, disabled, deleted} {
		target.Do(t, Generate, rule.Request()).WantText(t, rule.Code+"000000001")
	}
	newPrefix := uniqueCode()
	wantTrue(t, target.Do(t, UpdateRule, edited.update(`"segments":`+serial(newPrefix, 9))))
	wantTrue(t, target.Do(t, UpdateRule, disabled.update(`"status":1`)))
	wantTrue(t, target.Do(t, DeleteRule+deleted.byID(), ""))

	promised := time.Now().Add(5 * time.Second)
	afterChange := func(rule Rule) Reply {
		for {
			due := time.Now().After(promised)
			reply := target.Do(t, Generate, rule.Request())
			if due || !strings.HasPrefix(reply.Body, rule.Code) {
				return reply
			}
			time.Sleep(100 * time.Millisecond)
		}
	}
	if got := afterChange(edited).Body; !strings.HasPrefix(got, newPrefix) {
		t.Errorf("got %s, want the new prefix %s", got, newPrefix)
	}
	afterChange(disabled).WantError(t, 409, codegen.ErrRuleDisabled)
	afterChange(deleted).WantError(t, 404, codegen.ErrRuleNotFound)
}
