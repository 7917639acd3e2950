package codegen_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/codegen/codegen/pkg/codegen"
	"github.com/codegen/codegen/pkg/codegen/boltstore"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func Example() {
	ctx, dir := context.Background(), must(os.MkdirTemp("", "codegen"))
	defer os.RemoveAll(dir)

	store := must(boltstore.Open(dir))
	defer store.Close()
	gen := must(codegen.New(store, codegen.Options{TimeZone: "Asia/Shanghai"}))
	must(gen.CreateRule(ctx, codegen.Rule{RuleName: "Orders", RuleCode: "ORDER", Segments: codegen.Segments{
		codegen.Prefix{Value: "ORD"},
		codegen.Date{Format: "yyyyMMdd"},
		codegen.Sequence{ResetBy: codegen.Day, PaddingLen: 4},
	}}))
	// Without a BizDate, the code is dated today.
	fmt.Println(must(gen.Generate(ctx, codegen.Request{RuleCode: "ORDER", BizDate: "2026-07-15"})))
	// Output: ORD202607150001
}

// invoiceRule prints INV-2026-00001, and starts again each year.
var invoiceRule = codegen.Rule{
	RuleName: "Invoices", RuleCode: "INVOICE", SeqStrategy: codegen.Strict, Separator: "-",
	Segments: codegen.Segments{
		codegen.Prefix{Value: "INV"},
		codegen.Date{Format: "yyyy"},
		codegen.Sequence{ResetBy: codegen.Year, PaddingLen: 5},
	},
}

// openInvoices returns a Generator on a new store that holds invoiceRule.
func openInvoices() (gen *codegen.Generator, cleanUp func()) {
	dir := must(os.MkdirTemp("", "codegen"))
	store := must(boltstore.Open(dir))
	gen = must(codegen.New(store, codegen.Options{TimeZone: "Europe/Berlin"}))
	must(gen.CreateRule(context.Background(), invoiceRule))
	return gen, func() {
		store.Close()
		os.RemoveAll(dir)
	}
}

func invoiceFor(key string) codegen.Request {
	return codegen.Request{RuleCode: "INVOICE", BizDate: "2026-07-15", IdempotencyKey: key}
}

// A request that is repeated with its idempotency key gets the same code, so a
// retry never leaves a gap.
func ExampleGenerator_Generate() {
	ctx := context.Background()
	gen, cleanUp := openInvoices()
	defer cleanUp()

	for _, key := range []string{"order-17", "order-17", "order-18"} {
		request := codegen.Request{RuleCode: "INVOICE", BizDate: "2026-07-15", IdempotencyKey: key}
		fmt.Println(key, must(gen.Generate(ctx, request)))
	}
	// Output:
	// order-17 INV-2026-00001
	// order-17 INV-2026-00001
	// order-18 INV-2026-00002
}

func ExampleGenerator_GenerateBatch() {
	gen, cleanUp := openInvoices()
	defer cleanUp()

	batch := must(gen.GenerateBatch(context.Background(), invoiceFor("july-run"), 3))
	fmt.Println(batch.Codes, batch.Replayed)
	// Output: [INV-2026-00001 INV-2026-00002 INV-2026-00003] false
}

// A rule that could ever repeat a code is refused, with the evidence and a fix.
func ExampleGenerator_CreateRule() {
	ctx := context.Background()
	gen, cleanUp := openInvoices()
	defer cleanUp()

	// The number starts again each day, but the date shows only the year.
	_, err := gen.CreateRule(ctx, codegen.Rule{RuleName: "Tickets", RuleCode: "TICKET", Segments: codegen.Segments{
		codegen.Date{Format: "yyyy"},
		codegen.Sequence{ResetBy: codegen.Day, PaddingLen: 3},
	}})
	if errors.Is(err, codegen.ErrMayRepeat) {
		fix := codegen.AsError(err).Collision.Fix
		fmt.Println(fix.Description)
		must(gen.CreateRule(ctx, fix.Rule))
	}
	// Output: set segments[0].format to "yyyyMMdd"
}

func ExampleGenerator_UpdateRule() {
	ctx := context.Background()
	gen, cleanUp := openInvoices()
	defer cleanUp()

	fmt.Println(must(gen.Generate(ctx, invoiceFor("order-17"))))
	rule := must(gen.RuleByCode(ctx, "INVOICE"))
	must(gen.UpdateRule(ctx, rule.ID, func(rule *codegen.Rule) error {
		rule.Segments[0] = codegen.Prefix{Value: "RE"}
		return nil
	}))
	// The counter carries on, and an earlier key keeps its code.
	fmt.Println(must(gen.Generate(ctx, invoiceFor("order-18"))))
	fmt.Println(must(gen.Generate(ctx, invoiceFor("order-17"))))
	// Output:
	// INV-2026-00001
	// RE-2026-00002
	// INV-2026-00001
}

func ExampleGenerator_Parse() {
	gen, cleanUp := openInvoices()
	defer cleanUp()

	parsed := must(gen.Parse(context.Background(), "INVOICE", "INV-2026-00042"))
	fmt.Println(parsed.Valid, parsed.ResetKey, *parsed.Sequence)
	// Output: true 2026 42
}

func ExampleGenerator_Void() {
	ctx := context.Background()
	gen, cleanUp := openInvoices()
	defer cleanUp()

	code := must(gen.Generate(ctx, invoiceFor("order-17")))
	if err := gen.As("accounts").Void(ctx, "INVOICE", code, "the order was cancelled"); err != nil {
		panic(err)
	}
	fmt.Println(must(gen.Lookup(ctx, "INVOICE", "order-17")).Voided)
	// Output: [INV-2026-00001]
}

func ExampleGenerator_Ledger() {
	ctx := context.Background()
	gen, cleanUp := openInvoices()
	defer cleanUp()
	must(gen.Generate(ctx, invoiceFor("order-17")))
	must(gen.Generate(ctx, invoiceFor("order-18")))

	query := codegen.LedgerQuery{RuleCode: "INVOICE", ResetKey: "2026"}
	for {
		page := must(gen.Ledger(ctx, query))
		for _, entry := range page.List {
			fmt.Println(entry.Kind, entry.Code, entry.IdempotencyKey)
		}
		if page.Cursor == "" {
			break
		}
		query.Cursor = page.Cursor
	}
	// Output:
	// issued INV-2026-00001 order-17
	// issued INV-2026-00002 order-18
}

func ExampleGenerator_Audit() {
	ctx := context.Background()
	gen, cleanUp := openInvoices()
	defer cleanUp()
	must(gen.GenerateBatch(ctx, invoiceFor("july-run"), 40))

	audit := must(gen.Audit(ctx, "INVOICE", "2026", ""))
	fmt.Printf("%d to %d: %d issued, %d unaccounted\n", audit.First, audit.Last, audit.Issued, audit.Unaccounted)
	// Output: 1 to 40: 40 issued, 0 unaccounted
}

// Each tenant has its own rules, counters and keys.
func ExampleGenerator_ForTenant() {
	ctx := context.Background()
	gen, cleanUp := openInvoices()
	defer cleanUp()

	for _, name := range []string{"north", "south"} {
		tenant := must(gen.ForTenant(name))
		must(tenant.CreateRule(ctx, invoiceRule))
		fmt.Println(name, must(tenant.Generate(ctx, invoiceFor("order-17"))))
	}
	// Output:
	// north INV-2026-00001
	// south INV-2026-00001
}

// A restored backup has old counters, so it issues nothing until it is recovered.
func ExampleGenerator_Recover() {
	ctx := context.Background()
	liveDir, restoredDir := must(os.MkdirTemp("", "live")), must(os.MkdirTemp("", "restored"))
	defer os.RemoveAll(liveDir)
	defer os.RemoveAll(restoredDir)

	live := must(boltstore.Open(liveDir))
	defer live.Close()
	gen := must(codegen.New(live, codegen.Options{TimeZone: "UTC"}))
	must(gen.CreateRule(ctx, invoiceRule))
	must(gen.Generate(ctx, invoiceFor("order-17")))
	backup, file := must(live.Backup(ctx)), must(os.Create(filepath.Join(restoredDir, boltstore.FileName)))
	must(backup.WriteTo(file))
	if err := errors.Join(file.Close(), backup.Close()); err != nil {
		panic(err)
	}

	restored := must(boltstore.Open(restoredDir))
	defer restored.Close()
	gen = must(codegen.New(restored, codegen.Options{}))
	_, err := gen.Generate(ctx, invoiceFor("order-18"))
	fmt.Println(errors.Is(err, codegen.ErrUnavailable))

	// The live store is lost, and has issued at most 100 numbers since the backup.
	must(gen.Recover(ctx, codegen.Recovery{Margin: 100}))
	fmt.Println(must(gen.Generate(ctx, invoiceFor("order-18"))))
	// Output:
	// true
	// INV-2026-00102
}
