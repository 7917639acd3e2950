package journal

import (
	"bytes"
	"slices"
	"testing"
)

// memoryFile grows as it is written.
type memoryFile struct{ data []byte }

func (f *memoryFile) WriteAt(p []byte, offset int64) (int, error) {
	f.data = append(f.data, make([]byte, max(int(offset)+len(p)-len(f.data), 0))...)
	return copy(f.data[offset:], p), nil
}

func (f *memoryFile) positions(t testing.TB, place Place) (positions []int64) {
	commits, err := Read(bytes.NewReader(f.data), place)
	if err != nil {
		t.Fatal(err)
	}
	for _, commit := range commits {
		positions = append(positions, commit.Position)
	}
	return positions
}

func write(t testing.TB, w *Writer, positions ...int64) {
	for _, position := range positions {
		if err := w.Append(Commit{position, []byte("payload")}); err != nil {
			t.Fatal(err)
		}
	}
}

func TestAReusedHalfShowsOnlyItsNewCommits(t *testing.T) {
	file, place := &memoryFile{}, Place{Start: 100, Salt: 7}
	w := NewWriter(file, place)
	write(t, w, 1, 2, 3)
	w.SwitchHalves()
	write(t, w, 4, 5)
	w.SwitchHalves()
	write(t, w, 6) // Commits 2 and 3 still follow it, whole.
	if got := file.positions(t, place); !slices.Equal(got, []int64{4, 5, 6}) {
		t.Errorf("got commits %v", got)
	}
	if got := file.positions(t, Place{Start: 100, Salt: 8}); got != nil {
		t.Errorf("with another salt, got commits %v", got)
	}
}

func TestACommitNeverCrossesIntoTheOtherHalf(t *testing.T) {
	w := NewWriter(&memoryFile{}, Place{})
	write(t, w, 1)
	if err := w.Append(Commit{2, make([]byte, HalfBytes-headBytes)}); err == nil {
		t.Error("a commit that does not fit was written")
	}
}

func FuzzDecodeHalf(f *testing.F) {
	file := &memoryFile{}
	write(f, NewWriter(file, Place{}), 8, 9)
	f.Add(file.data[:100])
	f.Fuzz(func(t *testing.T, data []byte) {
		// Whatever is read must be exactly what a writer would have written.
		again := &memoryFile{}
		w := NewWriter(again, Place{})
		for _, commit := range decodeHalf(data, 0) {
			if err := w.Append(commit); err != nil {
				t.Fatal(err)
			}
		}
		if !bytes.HasPrefix(data, again.data[:w.used]) {
			t.Fatalf("%x was read as %x", data, again.data[:w.used])
		}
	})
}
