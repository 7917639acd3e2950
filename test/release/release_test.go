package release_test

import (
	"bytes"
	"encoding/json/v2"
	"testing"

	"github.com/codegen/codegen/internal/testkit/memrows"
	"github.com/codegen/codegen/internal/workflow/rowstore"
	"github.com/codegen/codegen/test/release"
)

func TestTheEmbeddedStoreServes(t *testing.T) {
	recording := release.ReadRecording(t, release.EmbeddedAnswers)
	recording.CheckServes(t, release.OpenEmbedded(t, release.EmbeddedStore))
}

func TestTheBackupIsRecoveredByMargin(t *testing.T) {
	recording := release.ReadRecording(t, release.EmbeddedAnswers)
	recording.CheckRecoveryByMargin(t, release.OpenEmbedded(t, release.Backup))
}

func TestTheBackupIsRecoveredByMerge(t *testing.T) {
	recording := release.ReadRecording(t, release.EmbeddedAnswers)
	original := release.OpenEmbedded(t, release.EmbeddedStore)
	recording.CheckRecoveryByMerge(t, release.OpenEmbedded(t, release.Backup), original)
}

func TestARetiredStoreStaysRetired(t *testing.T) {
	recording := release.ReadRecording(t, release.EmbeddedAnswers)
	recording.CheckRefuses(t, release.OpenEmbedded(t, release.RetiredStore), "retired")
}

func TestTheWorkflowsFinishTheirTasks(t *testing.T) {
	release.CheckWorkflows(t, func(rows []byte) rowstore.Table {
		table := &memrows.Table{}
		for _, row := range parseItems(t, rows) {
			item := rowstore.Item{
				Key:       rowstore.Key{Partition: row["pk"].S, Sort: row["sk"].S},
				Tag:       row["tag"].S,
				Value:     []byte(row["v"].S),
				Label:     row["label"].S,
				Positions: map[rowstore.Index]rowstore.Position{},
			}
			for _, index := range []string{"queue", "listing"} {
				if name := row[index+"Name"].S; name != "" {
					item.Positions[rowstore.Index(index)] = rowstore.Position{Name: name, Rank: row[index+"Rank"].S}
				}
			}
			must(t, table.Put(t.Context(), item, ""))
		}
		return table
	})
}

// attribute is a value in DynamoDB's JSON.
type attribute struct {
	S, N string
	B    []byte
	L    []attribute
}

func parseItems(t *testing.T, lines []byte) (items []map[string]attribute) {
	t.Helper()
	for line := range bytes.Lines(lines) {
		var item map[string]attribute
		must(t, json.Unmarshal(line, &item))
		items = append(items, item)
	}
	return items
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
