// Package apitest holds the one test suite that every way of serving the API
// must pass, and a small client for tests.
package apitest

import (
	"crypto/rand"
	"fmt"
	"testing"
)

// Run tests the service at target. It makes its own rules under random names,
// so the service may hold others, and may be several processes. Every
// exchange is checked against the OpenAPI document that the service serves.
func Run(t *testing.T, target Target) {
	t.Helper()
	contract := target.Contract(t)
	for name, test := range map[string]func(*testing.T, Target){
		"CodesCountUp":          testCodesCountUp,
		"DateAndSeparator":      testDateAndSeparator,
		"BodyAsClientsSendIt":   testBodyAsClientsSendIt,
		"TextStaysText":         testTextStaysText,
		"Batch":                 testBatch,
		"IdempotencyKey":        testIdempotencyKey,
		"ConcurrentStrictCalls": testConcurrentStrictCalls,
		"RangeAndLength":        testRangeAndLength,
		"Tenants":               testTenants,
		"TenantLookalikes":      testLookalikesStayApart,
		"TenantSpellings":       testNoSpellingReachesAnotherTenant,
		"Authors":               testAuthorsAreNotTakenFromTheBody,
		"CreateAndGet":          testCreateAndGet,
		"Update":                testUpdate,
		"Delete":                testDelete,
		"PageAndList":           testPageAndList,
		"ChangesReachCallers":   testChangesReachCallers,
		"PreviewAndParse":       testPreviewAndParse,
		"RepeatsAreRefused":     testRepeatsAreRefused,
		"History":               testHistory,
		"BadRequests":           testBadRequests,
		"BodyLimit":             testBodyLimit,
		"UnknownRoutes":         testUnknownRoutes,
		"Lookup":                testLookup,
		"RetryKey":              testRetryKey,
		"Void":                  testVoid,
		"Advance":               testAdvance,
		"AdvanceEndsLeases":     testAdvanceEndsLeases,
		"ClosedPeriod":          testClosedPeriod,
		"OwnCounters":           testOwnCounters,
		"Ledger":                testLedger,
		"LeasesAreAudited":      testLeasesAreAudited,
		"Import":                testImport,
		"BadOperations":         testBadOperations,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, contract.Enforce(t, target))
		})
	}
}

// Rule is a rule made for one test. Its codes are Code and then digits.
type Rule struct {
	ID   int64
	Code string
}

// Request is the body that asks the rule for a code, with more members if given.
func (r Rule) Request(members ...string) string {
	return object(fmt.Sprintf(`"ruleCode":%q`, r.Code), members)
}

func (r Rule) update(members ...string) string {
	return object(fmt.Sprintf(`"id":%d`, r.ID), members)
}

func (r Rule) byID() string { return fmt.Sprintf("?id=%d", r.ID) }

// Strict is the member that makes a rule's numbers consecutive.
const Strict = `"seqStrategy":"lock"`

// NewRule creates a rule of a random prefix and a number of that many digits,
// with more members if given.
func (target Target) NewRule(t *testing.T, digits int, members ...string) Rule {
	t.Helper()
	code := uniqueCode()
	return target.create(t, code, ruleBody(code, serial(code, digits), members...))
}

func (target Target) create(t *testing.T, code, body string, headers ...string) Rule {
	t.Helper()
	return Rule{ID: target.Do(t, CreateRule, body, headers...).Data[int64](t), Code: code}
}

func uniqueCode() string { return "T" + rand.Text()[:12] + "X" }

func serial(prefix string, digits int) string {
	return fmt.Sprintf(`[{"type":"PREFIX","value":%q},{"type":"SEQUENCE","resetBy":"GLOBAL","paddingLen":%d}]`,
		prefix, digits)
}

func ruleBody(code, segments string, members ...string) string {
	return object(fmt.Sprintf(`"ruleName":"测试 %s","ruleCode":%q,"segments":%s`, code, code, segments), members)
}

func object(first string, more []string) string {
	for _, member := range more {
		first += "," + member
	}
	return "{" + first + "}"
}
