package apitest

import (
	"fmt"
	"net/url"
	"strings"
	"testing"

	"github.com/codegen/codegen/pkg/codegen"
)

func testTenants(t *testing.T, target Target) {
	const acme, globex = "tenant-id: acme", "tenant-id: globex"
	code := uniqueCode()
	body := ruleBody(code, serial(code, 4), Strict)
	rule := target.create(t, code, body, acme)
	target.create(t, code, body, globex)

	target.Do(t, Generate, rule.Request(), acme).WantText(t, code+"0001")
	target.Do(t, Generate, rule.Request(), acme).WantText(t, code+"0002")
	target.Do(t, Generate, rule.Request(), globex).WantText(t, code+"0001")
	target.Do(t, Generate, rule.Request()).WantError(t, 404, codegen.ErrRuleNotFound, code)
	target.Do(t, GetRule+"?ruleCode="+code, "").WantError(t, 404, codegen.ErrRuleNotFound)
}

// Each of these would share a rule, a counter or a key with another, if names
// were joined by a character that they may hold, or compared without case.
func testLookalikesStayApart(t *testing.T, target Target) {
	base := uniqueCode()
	type address struct{ tenant, rule, key string }
	addresses := []address{
		{"", base + "R", "k"},
		{base, "R", "k"},
		{strings.ToLower(base), "R", "k"},
		{base + "R", "K", "k"},
		{base, "RK", "k"},
	}
	for _, joint := range []string{":", ".", "-", "_"} {
		addresses = append(addresses,
			address{base + joint + "A", "B", "k"},
			address{base, "A" + joint + "B", "k"},
			address{"", base + joint + "A" + joint + "B", "k"})
	}
	addresses = append(addresses, address{base, "A", "B#k"}, address{base + "@A", "B", "k"})

	for i, a := range addresses {
		prefix := fmt.Sprintf("%s%02dX", base, i)
		rule := target.create(t, a.rule, ruleBody(a.rule, serial(prefix, 4), Strict), "tenant-id: "+a.tenant)
		target.Do(t, Generate, rule.Request(), "tenant-id: "+a.tenant, "Idempotency-Key: "+a.key).
			WantText(t, prefix+"0001")
		target.Do(t, Generate, rule.Request(), "tenant-id: "+a.tenant).WantText(t, prefix+"0002")
	}
}

func testNoSpellingReachesAnotherTenant(t *testing.T, target Target) {
	owner, other, code := uniqueCode(), uniqueCode(), uniqueCode()
	asOwner, asOther := "tenant-id: "+owner, "tenant-id: "+other
	rule := target.create(t, code, ruleBody(code, serial(code, 4), Strict), asOwner)
	keyed := rule.Request(`"idempotencyKey":"k"`)
	target.Do(t, Generate, keyed, asOwner).WantText(t, code+"0001")

	malformed := []string{
		owner + "#", "#" + owner, owner + "#" + code, other + "," + owner, other + "/../" + owner, owner + "%00", "*",
	}
	for _, tenant := range malformed {
		target.Do(t, Generate, keyed, "tenant-id: "+tenant).WantError(t, 400, codegen.ErrBadRequest, "tenant")
		target.Do(t, ListRules, "", "tenant-id: "+tenant).WantError(t, 400, codegen.ErrBadRequest, "tenant")
	}
	spellings := []string{owner + "#" + code, "#" + owner + "#" + code, "../" + owner + "/" + code}
	for _, caller := range []string{asOther, "tenant-id: "} {
		for _, spelling := range spellings {
			target.Do(t, Generate, Rule{Code: spelling}.Request(`"idempotencyKey":"k"`), caller).
				WantError(t, 404, codegen.ErrRuleNotFound)
			target.Do(t, GetRule+"?ruleCode="+url.QueryEscape(spelling), "", caller).
				WantError(t, 404, codegen.ErrRuleNotFound)
			target.Do(t, CreateRule, ruleBody(spelling, serial(code, 4)), caller).
				WantError(t, 400, codegen.ErrBadRequest, "ruleCode")
		}
	}

	target.Do(t, Generate, rule.Request(fmt.Sprintf(`"tenantId":%q`, owner)), asOther).
		WantError(t, 400, codegen.ErrBadRequest, "tenantId")
	target.Do(t, GetRule+rule.byID(), "", asOther).WantError(t, 404, codegen.ErrRuleNotFound)
	target.Do(t, UpdateRule, rule.update(`"status":1`), asOther).WantError(t, 404, codegen.ErrRuleNotFound)
	target.Do(t, DeleteRule+rule.byID(), "", asOther).WantError(t, 404, codegen.ErrRuleNotFound)
	if page := target.Do(t, PageRules, "", asOther).Data[pageData](t); page.Total != 0 {
		t.Errorf("a new tenant sees %+v", page.List)
	}

	prefix := uniqueCode()
	target.create(t, code, ruleBody(code, serial(prefix, 4), Strict), asOther)
	for i, key := range []string{"k", owner + "#" + code + "#k", "../" + owner + "/" + code + "/k"} {
		target.Do(t, Generate, rule.Request(), asOther, "Idempotency-Key: "+key).
			WantText(t, fmt.Sprintf("%s%04d", prefix, i+1))
	}
	target.Do(t, Generate, rule.Request(), asOwner).WantText(t, code+"0002")
}

func testAuthorsAreNotTakenFromTheBody(t *testing.T, target Target) {
	const forged = `"creator":"mallory","updater":"mallory"`
	rule := target.NewRule(t, 4, forged)
	created, _ := target.Authors(t, rule)
	wantTrue(t, target.Do(t, UpdateRule, rule.update(forged, `"remark":"edited"`)))
	creator, updater := target.Authors(t, rule)
	if creator != created || updater != created || created == "" || created == "mallory" {
		t.Errorf("the creator was %q and is %q, and the updater is %q; want the caller each time",
			created, creator, updater)
	}
}

// Authors returns a rule's creator and updater.
func (target Target) Authors(t *testing.T, rule Rule) (creator, updater string) {
	t.Helper()
	type authors struct {
		Creator string `json:"creator"`
		Updater string `json:"updater"`
	}
	got := target.Do(t, GetRule+rule.byID(), "").Data[authors](t)
	return got.Creator, got.Updater
}
