package client_test

import (
	"context"
	"errors"
	"fmt"

	"github.com/codegen/codegen/pkg/client"
	"github.com/codegen/codegen/pkg/codegen"
)

// Create a gapless series once, and then number documents with it.
func Example() {
	ctx := context.Background()
	service := startService() // It stands in for `codegen serve`, or the API on AWS.
	defer service.Close()

	codes, err := client.New(service.URL, client.Options{Token: token})
	if err != nil {
		panic(err)
	}
	_, err = codes.CreateRule(ctx, codegen.Rule{
		RuleCode:    "INVOICE",
		RuleName:    "Invoices",
		SeqStrategy: codegen.Strict,
		Segments: codegen.Segments{
			codegen.Prefix{Value: "INV-"},
			codegen.Sequence{ResetBy: codegen.Global, PaddingLen: 5},
		},
	})
	if err != nil {
		panic(err)
	}

	// The key names the document, so asking again returns the same code.
	for _, order := range []string{"order-17", "order-18", "order-17"} {
		code, err := codes.Generate(ctx, codegen.Request{RuleCode: "INVOICE", IdempotencyKey: order})
		if err != nil {
			panic(err)
		}
		fmt.Println(order, code)
	}
	// Output:
	// order-17 INV-00001
	// order-18 INV-00002
	// order-17 INV-00001
}

// Tell a call that may have taken a number from one that was refused.
func ExampleClient_Generate_errors() {
	service := startService()
	defer service.Close()
	codes, err := client.New(service.URL, client.Options{Token: token})
	if err != nil {
		panic(err)
	}

	code, err := codes.Generate(context.Background(), codegen.Request{RuleCode: "RECEIPT"})
	unsettled, isUnsettled := errors.AsType[*client.UnsettledError](err)
	switch {
	case isUnsettled:
		fmt.Println("no answer; send the request again with the RetryKey", unsettled.Key)
	case errors.Is(err, codegen.ErrRuleNotFound):
		fmt.Println("create the rule first")
	case err != nil:
		fmt.Println("no number was taken:", err)
	default:
		fmt.Println(code)
	}
	// Output: create the rule first
}
