package cli

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/codegen/codegen/internal/cli/terminal"
	"github.com/codegen/codegen/internal/testkit/workflowtest"
)

const planYAML = `orderType: sale
name: 销售
fees:
  - {feeType: receivable, amount: total, ruleCode: N}
  - {feeType: handling, condition: true, amount: 2.50, places: 2, ruleCode: N}
example: {total: 12345678901234567890.10}
`

func newBillingStack(t *testing.T) stack {
	s := newStack(t, billingWorkflow)
	s.run(exitOK, "billing plans apply", s.file("plan.yaml", planYAML)).is("saved sale, version 1\n")
	return s
}

func orderLines(count int, data string) (lines []string) {
	for i := range count {
		lines = append(lines, fmt.Sprintf(`{"orderType":"sale","orderNo":"S%d","data":%s}`, i+1, data))
	}
	return lines
}

func (s stack) submit(status int, lines ...string) printed {
	s.Helper()
	return s.run(status, "billing submit", s.file("orders.jsonl", strings.Join(lines, "\r\n")))
}

func TestPlansRoundTrip(t *testing.T) {
	s := newBillingStack(t)
	s.run(exitOK, "billing plans list").says("sale 销售 receivable, handling 1")
	for _, format := range []string{"yaml", "json"} {
		got := s.run(exitOK, "billing plans get sale --json="+fmt.Sprint(format == "json"))
		got.says(`"2.50"`, "12345678901234567890.10")
		file := s.file("plan."+format, got.stdout)
		s.run(exitOK, "billing plans apply", file).says("saved sale")
		s.run(exitOK, "billing plans apply", file).says("unchanged sale")
		s.run(exitRefused, "billing plans apply", s.file("old."+format, strings.Replace(got.stdout, "2.50", "3", 1))).
			says("(16 ")
	}
	bad := strings.NewReplacer("sale", "bad", "2.50", "2 +").Replace(planYAML) + "---\n" +
		strings.Replace(planYAML, "sale", "007", 1)
	s.run(exitRefused, "billing plans apply", s.file("p.yaml", bad)).says("p.yaml:5: bad: fees[1].amount", "saved 007")
	s.run(exitFailed, "billing plans apply", s.file("p.yaml", planYAML+"---\n"+planYAML)).
		says("nothing was changed", "p.yaml:8: sale: it is given twice")
	s.run(exitOK, "billing plans list --json --tenant other").is("[]\n")
	s.run(exitOK, "billing plans delete sale").says("Deleted")
	s.run(exitRefused, "billing plans get sale").says("no plan has")
}

func TestSubmitInBatchesAndListAcrossPages(t *testing.T) {
	s := newBillingStack(t)
	lines := orderLines(450, `{"total":1}`)
	broken := slices.Concat(lines[:420], []string{`{"orderType":"sale","orderNo":"X"}`})
	s.submit(exitRefused, broken...).says("after 400 of 421", "orders.jsonl:421: order 421: data is required")
	s.submit(exitRefused, lines[0], "", `{"orderNumber":1}`).
		says("orders.jsonl:3: order 2: orderNumber is an unknown field")
	s.submit(exitFailed, lines[449], "{oops").says("nothing was sent", "line 2")
	s.loseReplies(1)
	s.submit(exitOK, lines...).is("50 created, 0 updated, 400 unchanged, 0 outdated\n")
	s.loseReplies(unsettledAttempts)
	s.submit(exitUnavailable, lines...).says("safe to run again")

	s.run(exitOK, "billing orders --json --limit 250").lists(250).says("More may follow")
	if all := s.run(exitOK, "billing orders --json --limit 0 --status not-generated").lists(450); all.stderr != "" {
		t.Errorf("nothing more is left, but it says %s", all.stderr)
	}
	s.run(exitOK, "billing orders --json --status 3").lists(0)
	s.run(exitFailed, "billing orders --status paid").says("one of not-generated")
}

func TestSubmitKeepsWithinTheBodyLimit(t *testing.T) {
	s := newBillingStack(t)
	padded := func(size int) string { return `{"note":"` + strings.Repeat("x", size) + `"}` }
	s.submit(exitOK, orderLines(12, padded(100_000))...).says("12 created")
	s.submit(exitRefused, orderLines(1, "{}")[0], orderLines(2, padded(2<<20))[1]).
		says("after 1 of 2", "orders.jsonl:2: order 2:")
}

func TestParkedBillingIsRetriedAndClosed(t *testing.T) {
	s := newStack(t, billingWorkflow)
	hook := s.Webhook("")
	webhook := fmt.Sprintf("webhook: {url: %q, secret: %s}", hook.URL, hook.Secret)
	s.run(exitOK, "billing plans apply", s.file("p.yaml", planYAML+webhook))
	s.Receiver.Answer(func(workflowtest.Delivery) int { return http.StatusInternalServerError })
	s.submit(exitOK, orderLines(3, `{"total":90071992547409.93,"note":"\u001b[2J\u0085"}`)...)
	s.Pass(workflowtest.FirstRetry)
	s.settle()

	s.run(exitOK, "billing orders --status failed").says("sale S1 failed")
	s.run(exitOK, "billing documents --status parked --fee receivable --json").lists(3)
	s.run(exitOK, "billing tasks --state parked").says("bill/sale/S2 parked 4", "service:")
	s.run(exitOK, "billing task bill/sale/S2").says("STATE parked", "errors: TIME CAUSE REASON")
	s.run(exitFailed, "billing close bill/sale/S3").says("--reason")
	s.run(exitRefused, "billing close none bill/sale/S3 --reason paper").says("no task has", "closed bill/sale/S3")
	s.run(exitFailed, "billing retry").says("give either")

	s.Receiver.Answer(nil)
	s.run(exitOK, "billing retry --parked --json").lists(2)
	s.settle()
	s.run(exitOK, "billing retry --parked").says("No task is parked")
	order := s.run(exitOK, "billing order sale S1")
	order.says("FEE STATUS succeeded", "receivable 90071992547409.93 succeeded", `"total": 90071992547409.93`)
	if strings.ContainsFunc(strings.ReplaceAll(order.stdout, "\n", ""), terminal.IsControl) {
		t.Errorf("printed %q", order.stdout)
	}
}
