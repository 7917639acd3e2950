package orderpull

import (
	"encoding/json/v2"
	"strconv"
	"testing"

	"github.com/codegen/codegen/internal/network/failure"
	"github.com/codegen/codegen/internal/store/storerules"
	"github.com/codegen/codegen/internal/workflow/connector"
)

func TestARecountTooLargeForItsRowIsParked(t *testing.T) {
	pages, page := pager{Size: 100, Recount: &recount{}}, connector.Page{Total: 3 * maxSeen}
	for id := range page.Total {
		page.Records = append(page.Records, connector.Record{ID: strconv.Itoa(id)})
	}
	pages.Recount.add(page)
	if checkpoint, err := json.Marshal(pages); err != nil || len(checkpoint) > storerules.MaxValueBytes*3/4 {
		t.Errorf("the checkpoint has %d bytes (%v)", len(checkpoint), err)
	}
	err := pages.Recount.nextPass(&pages, pages.Size)
	if pages.Recount.complete() || err == nil || failure.Of(err).Class != failure.Permanent {
		t.Errorf("got %v, want a lasting failure", err)
	}
}
