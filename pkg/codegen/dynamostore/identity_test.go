package dynamostore_test

import (
	"testing"

	"github.com/codegen/codegen/pkg/codegen/driver"
)

func TestIdentity(t *testing.T) {
	for table, want := range map[string]string{
		`{"TableId":"e0a1","CreationDateTime":1784073600.25}`: "e0a1@1784073600250",
		`{"CreationDateTime":1784073600}`:                     "table@1784073600000",
	} {
		store, _ := storeOn(t, reply(200, `{"Table":`+table+`}`))
		if got, err := store.Identity(t.Context()); err != nil || got != want {
			t.Errorf("%s: got %q, %v, want %q", table, got, err, want)
		}
	}

	store, _ := storeOn(t, reply(200, `{"Table":{}}`))
	_, err := store.Identity(t.Context())
	expectPermanent(t, err, "without its creation time")

	store, _ = storeOn(t, refusal(400, "ResourceNotFoundException"))
	_, err = store.Identity(t.Context())
	expect(t, err, driver.ErrTransient)
}
