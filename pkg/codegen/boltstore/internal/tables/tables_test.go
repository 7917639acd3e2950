package tables

import (
	"bytes"
	"log/slog"
	"testing"
)

// Pebble keeps a closed batch's buffer for the next batch of any store in the process.
// The rest of a payload's buffer holds the commits that are still to be replayed.
func TestReplayLeavesTheJournalsBufferAlone(t *testing.T) {
	tables, err := Open(t.TempDir(), Create, slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	defer tables.Close()
	first := tables.NewBatch()
	defer first.Close()
	payload := first.Finish(1)
	buffer := append(bytes.Clone(payload), make([]byte, 1000)...)
	want := bytes.Clone(buffer)

	if err := tables.Replay(buffer[:len(payload)]); err != nil {
		t.Fatal(err)
	}
	other := tables.NewBatch()
	defer other.Close()
	other.Set([]byte("key"), bytes.Repeat([]byte("x"), 100))
	if !bytes.Equal(buffer[len(payload):], want[len(payload):]) {
		t.Error("another batch wrote over the commits that follow")
	}
}
