package orderpull

import (
	"encoding/json/v2"
	"strconv"
	"testing"

	"github.com/codegen/codegen/internal/network/failure"
	"github.com/codegen/codegen/internal/store/storerules"
	"github.com/codegen/codegen/internal/workflow/connector"
)

func TestACensusTooLargeForItsRowIsParked(t *testing.T) {
	k, page := walk{Size: 100, Census: &census{}}, connector.Page{Total: 3 * mostMet}
	for id := range page.Total {
		page.Records = append(page.Records, connector.Record{ID: strconv.Itoa(id)})
	}
	k.Census.meet(page)
	if checkpoint, err := json.Marshal(k); err != nil || len(checkpoint) > storerules.MaxValueBytes*3/4 {
		t.Errorf("the checkpoint has %d bytes (%v)", len(checkpoint), err)
	}
	if err := k.Census.again(&k, k.Size); k.Census.complete() || err == nil || failure.Of(err).Class != failure.Permanent {
		t.Errorf("got %v, want a lasting failure", err)
	}
}
