package memstore_test

import (
	"testing"

	"github.com/codegen/codegen/internal/store/memstore"
	"github.com/codegen/codegen/internal/testkit/generatortest"
	"github.com/codegen/codegen/pkg/codegen"
	"github.com/codegen/codegen/pkg/codegen/storetest"
)

func TestConformance(t *testing.T) {
	empty := func(*testing.T) codegen.Store { return memstore.New() }
	storetest.Run(t, empty)
	generatortest.Run(t, empty)
}
