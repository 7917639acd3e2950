package memstore_test

import (
	"testing"

	"github.com/codegen/codegen/internal/store/memstore"
	"github.com/codegen/codegen/pkg/codegen"
	"github.com/codegen/codegen/pkg/codegen/storetest"
)

func TestConformance(t *testing.T) {
	storetest.Run(t, func(*testing.T) codegen.Store { return memstore.New() })
}
