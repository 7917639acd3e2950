package formula_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/codegen/codegen/internal/workflow/formula"
)

// No error may hold "SECRET" or "7777".
const order = `{
	"total": 100.10, "price": "12.50", "code": "007", "paid": true, "note": null, "count": 3,
	"id": 12345678901234567890123456789012345678, "tiny": 1e-3, "day": "2026-03-01",
	"token": "SECRET", "pin": 7777, "long": "7777777777777777777777777777777777777777",
	"buyer": {"region": "east", "tax-id": "A1", "matches": 2}, "买家": {"地区": "华东"},
	"tags": ["gift", "rush"], "rates": [0.1, "0.2"], "none": [], "holes": [1, null],
	"lines": [
		{"sku": "A-1", "price": 19.99, "quantity": 3, "parts": [1, 2]},
		{"sku": "B-2", "price": "0.01", "quantity": 2, "parts": [3], "discount": 1}
	]
}`

func values(t testing.TB, data string) formula.Values {
	t.Helper()
	v, err := formula.NewValues([]byte(data))
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func evaluate[T any](compile func(string) (formula.Formula[T], error), source string, v formula.Values) (T, error) {
	f, err := compile(source)
	if err != nil {
		var zero T
		return zero, fmt.Errorf("compiling: %w", err)
	}
	return f.Eval(v)
}

func checkResults[T any](t *testing.T, compile func(string) (formula.Formula[T], error), cases map[string]string) {
	t.Helper()
	v := values(t, order)
	for source, want := range cases {
		if got, err := evaluate(compile, source, v); err != nil || fmt.Sprint(got) != want {
			t.Errorf("%s = %v, %v; want %s", source, got, err, want)
		}
	}
}

func checkError(t *testing.T, input string, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("%.80s: got %v; want %q", input, err, want)
	} else if strings.Contains(err.Error(), "SECRET") || strings.Contains(err.Error(), "7777") {
		t.Errorf("%.80s: the error quotes a value: %v", input, err)
	}
}

func TestConditions(t *testing.T) {
	checkResults(t, formula.Condition, map[string]string{
		`0.1 + 0.2 == 0.3`:                          "true",
		`1 / 3 * 3 == 1`:                            "true",
		`0.10000000000000000001 > 0.1`:              "true",
		`price == 12.5 and 12.5 == price`:           "true",
		`price == "12.5"`:                           "false",
		`price != "12.5"`:                           "true",
		`price > "9"`:                               "true",
		`price <= 12.5 && price >= 12.5`:            "true",
		`price < 12.5 || price > 12.5`:              "false",
		`100 < total < 101`:                         "true",
		`day >= "2026-01-01"`:                       "true",
		`paid == true and not (paid != true)`:       "true",
		`!paid and typo`:                            "false",
		`paid or typo`:                              "true",
		`code in [6, 7]`:                            "true",
		`code in ["7"]`:                             "false",
		`"gift" not  in tags`:                       "false",
		`买家.地区 == "华东" and 0.5 < 1`:                 "true",
		`(seller.region ?? "") == "east"`:           "false",
		`any(lines, .sku startsWith "B")`:           "true",
		`all(lines, .sku endsWith "1")`:             "false",
		`all(none, .x) and not any(none, .x)`:       "true",
		`"a//b" contains "//"`:                      "true",
		"`a/b` contains `/`":                        "true",
		`long == long and long startsWith "7"`:      "true",
		`any(lines, sum(.parts) == 3 and .price<1)`: "true",
	})
}

func TestAmounts(t *testing.T) {
	checkResults(t, formula.Amount, map[string]string{
		`total * 0.006`:           "0.6006",
		`price`:                   "12.5",
		`price + code - -1`:       "20.5",
		`1_000 * tiny + .5 + 1e2`: "101.5",
		`id - 12345678901234567890123456789012345677`: "1",
		`round(0.25 / 30 * 15, 2)`:                    "0.13",
		`round(-2.5, 0)`:                              "-3",
		`2 / 3`:                                       "0.666666666666666666667",
		`sum(lines, .price * .quantity)`:              "59.99",
		`sum(lines, .discount ?? 0)`:                  "1",
		`sum(rates) + sum(none)`:                      "0.3",
		`sum(rates, # * count)`:                       "0.9",
		`count(lines, .quantity > 2)`:                 "1",
		`len(filter(lines, .price < 1))`:              "1",
		`len(买家.地区)`:                                  "2",
		`min(total, price, 50) + max(rates)`:          "12.7",
		`abs(1 - price)`:                              "11.5",
		`paid ? 1 : 1 / 0`:                            "1",
		`note ?? typo.x[2] ?? 5`:                      "5",
		`lines[2].price ?? 0`:                         "0",
		`buyer.matches`:                               "2",
	})
}

func TestTexts(t *testing.T) {
	checkResults(t, formula.Text, map[string]string{
		`code`:                             "007",
		`max(code, 1)`:                     "7",
		`total`:                            "100.1",
		`1e3`:                              "1000",
		`id`:                               "12345678901234567890123456789012345678",
		`buyer["tax-id"]`:                  "A1",
		`filter(lines, .price < 1)[0].sku`: "B-2",
		`total > 200 ? "L" : "S"`:          "S",
	})
}

func TestRefusedWhenCompiled(t *testing.T) {
	for source, want := range map[string]string{
		` `:                       "empty",
		`地区 in 1..9`:              `".." is not allowed (at character 8)`,
		`a matches "x"`:           `"matches" is not allowed (at character 3)`,
		`a > now()`:               "now() is not allowed (at character 5)",
		`repeat("a", 9) == a`:     "repeat() is not allowed",
		`tax(a)`:                  "tax() is not allowed",
		`a.b()`:                   "a.b() is not allowed",
		`2 ** 3 > 1`:              `"**" is not allowed`,
		`a % 2 == 0`:              `"%" is not allowed`,
		`a | all(#)`:              `"|" is not allowed`,
		`a?.b`:                    `"?." is not allowed`,
		`let a = true; a`:         `"let" is not allowed`,
		`{a: true}.a`:             `"{" is not allowed`,
		`1 < a // 2`:              "a comment is not allowed (at character 7)",
		`not /* x */ a`:           "a comment is not allowed",
		`a[1:2] == b`:             "a slice is not allowed",
		`a[b]`:                    "a computed index is not allowed",
		`a[99999999999999999999]`: "the index is too large",
		`a ?: b`:                  "?: with nothing between",
		`a == nil`:                "nil is not allowed",
		`a != null`:               "null is not allowed",
		`a == b"x"`:               "is not allowed",
		`any(a, #index > 0)`:      "#index is not allowed",
		`a > 0x10`:                "0x10 is not a decimal",
		`a > 1e99`:                "1e99 is not a decimal",
		`a >`:                     "unexpected token",
		`a == "x`:                 "not terminated",
		`1 + 2`:                   "gives a number where a boolean is needed (at character 3)",
		`a ? true : 1`:            "gives a number where a boolean is needed",
		`a + "x" > 1`:             "gives text where a number is needed",
		`len(a) == "x"`:           "gives text where a number is needed",
		`len(a) in ["x"]`:         "gives text where a number is needed",
		`a in "abc"`:              "gives text where a list is needed",
		`any(a, .typo) ?? false`:  "?? must follow a field",
		`round(a) > 1`:            "round takes",
		`abs() > 1`:               "abs takes",
		`len() > 1`:               "len takes",
		`min() > 1`:               "min takes",

		strings.Repeat("字", 1001):                                       "over 1000 characters",
		strings.Repeat("1<(", 60) + "a" + strings.Repeat("?1:2)<3", 60): "too complex",
	} {
		_, err := formula.Condition(source)
		checkError(t, source, err, want)
	}
	_, err := formula.Amount(`a > b`)
	checkError(t, "an amount", err, "gives a boolean where a number is needed")
	_, err = formula.Text(`[a]`)
	checkError(t, "a text", err, "gives a list where a number or text is needed")
}

func TestRefusedWhenEvaluated(t *testing.T) {
	v := values(t, order)
	for source, want := range map[string]string{
		`buyer.regoin == "east"`: "buyer.regoin is absent or null; " +
			"if that is expected, give a default with ?? (at character 7)",
		`seller.region != "east"`:               "seller is absent",
		`note == "x"`:                           "note is absent or null",
		`lines[2].sku == "x"`:                   "lines[2] is absent",
		`buyer["a b"]`:                          `buyer["a b"] is absent`,
		`typo ?? other`:                         "other is absent",
		`2 in holes`:                            "holes[1] is absent",
		`"x" in [typo]`:                         "typo is absent",
		`all(filter(lines, .price < 1), .typo)`: "lines[1].typo is absent",
		`filter(lines, .typo)[0].gift ?? false`: "lines[0].typo is absent",
		`token`:                                 "token is text where a boolean is needed",
		`token == pin`:                          "token is text where a number is needed",
		`pin == "x"`:                            "pin reads as a number, but is compared with text",
		`"2026-01-01" < code`:                   "code reads as a number",
		`token > price`:                         "token is text where a number is needed",
		`token == true`:                         "token is text where a boolean is needed",
		`paid == token`:                         "token is text where a boolean is needed",
		`token in lines`:                        "lines[0] is an object where text is needed",
		`token.x ?? true`:                       "token is text where an object is needed",
		`pin startsWith "1"`:                    "pin is a number where text is needed",
		`long > 1`:                              "long is not a decimal of at most 38 digits",
		`-long > 1`:                             "long is not a decimal of at most 38 digits",
		`max(tags) > 1`:                         "tags[0] is text",
		`min(none) > 1`:                         "min of an empty list",
		`pin / (count - 3) > 1`:                 "division by zero (at character 5)",
		`round(1, pin) > 1`:                     "places from 0 to 38",
		`round(1, 0.5) > 1`:                     "places from 0 to 38",
		`id * id * id * id * id > 1`:            "too many digits",
	} {
		f, err := formula.Condition(source)
		if err != nil {
			t.Errorf("%s: %v", source, err)
			continue
		}
		_, err = f.Eval(v)
		checkError(t, source, err, want)
	}
}

func TestRefusedData(t *testing.T) {
	nested := func(depth int) string {
		return `{"a":` + strings.Repeat("[", depth-1) + strings.Repeat("]", depth-1) + `}`
	}
	values(t, nested(16))
	for data, want := range map[string]string{
		``:                       "must be a JSON object",
		`["SECRET"]`:             "must be a JSON object",
		`{} 7777`:                "must end after",
		`{"a":[SECRET]}`:         "a[0] is malformed",
		`{"a":[1,]}`:             "malformed",
		`{"a":[`:                 "malformed",
		"{\"a\":\"SECRET\xff\"}": "a is malformed",
		`{"a":{"b":1,"b":2}}`:    "a repeats a member",
		`{"a":[{"b":7777e35}]}`:  "a[0].b is not a decimal",
		`{"a":7777e-39}`:         "a is not a decimal",
		`{"a":0e999999999999}`:   "a is not a decimal",
		nested(17):               "[0] is nested over 16 deep",

		`{"a":7.` + strings.Repeat("7", 38) + `}`:  "a is not a decimal",
		`{"a":` + strings.Repeat("7", 1<<20) + `}`: "a is not a decimal",
	} {
		_, err := formula.NewValues([]byte(data))
		checkError(t, data, err, want)
	}
}

func TestWorkIsBounded(t *testing.T) {
	lines := make([]string, 5000)
	for i := range lines {
		lines[i] = fmt.Sprintf(`{"sku":"A-%d","price":"19.99","quantity":%d}`, i, i+1)
	}
	v := values(t, `{"id":1234567890123456789012345678901234567.1,"memo":"`+strings.Repeat("字", 100_000)+
		`","lines":[`+strings.Join(lines, ",")+`]}`)
	for source, want := range map[string]string{
		`sum(filter(lines, .sku startsWith "A" and .quantity > 0), ` +
			`round(.price * .quantity * 1.13 / 1.13, 2))`: "249924975",
		`round(sum(lines, 1 / .quantity), 8)`: "9.09450885",
	} {
		if got, err := evaluate(formula.Amount, source, v); err != nil || got.String() != want {
			t.Errorf("%s = %v, %v; want %s", source, got, err, want)
		}
	}
	for _, source := range []string{
		`sum(lines, sum(lines, .price * .quantity))`,
		`sum(lines, count(lines, true))`,
		`sum(lines, sum(lines, id * id * id / (id + .price)))`,
		`sum(lines, len(memo))`,
		`count(lines, memo contains .sku)`,
	} {
		t.Run(source, func(t *testing.T) {
			_, err := evaluate(formula.Amount, source, v)
			checkError(t, source, err, "too much work")
		})
	}
}

func TestZeroValues(t *testing.T) {
	_, err := evaluate(formula.Text, `a`, formula.Values{})
	checkError(t, "no data", err, "a is absent")
	_, err = formula.Formula[bool]{}.Eval(formula.Values{})
	checkError(t, "no formula", err, "not compiled")
}

func TestConcurrentEvaluations(t *testing.T) {
	v := values(t, order)
	f, err := formula.Amount(`max(sum(lines, .price * .quantity), abs(-count))`)
	if err != nil {
		t.Fatal(err)
	}
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			for range 100 {
				if got, err := f.Eval(v); err != nil || got.String() != "59.99" {
					t.Errorf("got %v, %v", got, err)
				}
			}
		})
	}
	group.Wait()
}
