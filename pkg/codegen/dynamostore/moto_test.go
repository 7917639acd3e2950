//go:build extra

package dynamostore_test

import (
	"testing"

	"github.com/codegen/codegen/internal/testkit/dynamotest"
	"github.com/codegen/codegen/internal/testkit/generatortest"
	"github.com/codegen/codegen/pkg/codegen"
	"github.com/codegen/codegen/pkg/codegen/storetest"
)

// moto shares no code with dynalite, so the store cannot lean on a quirk of either.
func TestConformanceOnMoto(t *testing.T) {
	endpoint := dynamotest.Moto(t)
	empty := func(t *testing.T) codegen.Store {
		store := dynamotest.Open(t, endpoint, dynamotest.TableName(t, endpoint))
		expect(t, store.CreateTable(t.Context()), nil)
		return store
	}
	storetest.Run(t, empty)
	generatortest.Run(t, empty)
}
