// Package journal makes commits durable with one write and one sync each.
//
// The journal has two halves, which are filled in turn. A half is written over
// once all its commits are safely in the tables. Since the space is reused, a sync
// has only data to write, and not the file's size or layout too.
//
// A commit is its checksum and its length, 4 bytes each, its position in 8 bytes,
// and then its payload. Numbers are little-endian.
package journal

import (
	"cmp"
	"encoding/binary"
	"errors"
	"io"
	"slices"

	"github.com/codegen/codegen/pkg/codegen/boltstore/internal/disk"
)

const (
	// HalfBytes bounds what a start after a crash must replay, and so a payload too.
	HalfBytes = 4 << 20
	headBytes = 16
	// growthBytes is how many zeros are added at once while the file is still growing.
	growthBytes = 128 << 10
)

// Place says where in its file a journal is.
type Place struct {
	Start int64
	// Salt starts every checksum. Callers do not know it, so text that they stored in
	// a half's earlier round can never pass for a commit.
	Salt uint32
}

// Commit is one atomic change. Positions count a store's commits from 1.
type Commit struct {
	Position int64
	Payload  []byte
}

// Read returns the whole commits that the journal holds, by position.
//
// Each half is read up to the first commit that is not whole or not the next one.
// That is normally its end, or a write that a crash cut short. Damage looks the
// same, so the caller must know from elsewhere how far the journal should reach.
func Read(file io.ReaderAt, place Place) ([]Commit, error) {
	var commits []Commit
	for half := range int64(2) {
		data, err := io.ReadAll(io.NewSectionReader(file, place.Start+half*HalfBytes, HalfBytes))
		if err != nil {
			return nil, err
		}
		commits = append(commits, decodeHalf(data, place.Salt)...)
	}
	slices.SortFunc(commits, func(a, b Commit) int { return cmp.Compare(a.Position, b.Position) })
	return commits, nil
}

func decodeHalf(data []byte, salt uint32) (commits []Commit) {
	for len(data) >= headBytes {
		end := headBytes + int64(binary.LittleEndian.Uint32(data[4:]))
		if end > int64(len(data)) || disk.Checksum(salt, data[4:end]) != binary.LittleEndian.Uint32(data) {
			break
		}
		position := int64(binary.LittleEndian.Uint64(data[8:]))
		if position < 1 || commits != nil && position != commits[len(commits)-1].Position+1 {
			break
		}
		commits, data = append(commits, Commit{position, data[headBytes:end]}), data[end:]
	}
	return commits
}

// Writer appends to a journal that starts empty. It is not safe for concurrent use.
type Writer struct {
	file  io.WriterAt
	place Place
	// half is the offset of the half in use, and used is how much of it is.
	half, used int64
	// size is how much of the journal exists in the file.
	size   int64
	buffer []byte
}

// NewWriter takes a file that ends at place.Start.
func NewWriter(file io.WriterAt, place Place) *Writer { return &Writer{file: file, place: place} }

// Size is how many bytes of the file the journal has taken, at least.
func (w *Writer) Size() int64 { return w.size }

// Fits reports whether the half in use has room for a payload.
func (w *Writer) Fits(payload []byte) bool { return w.used+headBytes+int64(len(payload)) <= HalfBytes }

// SwitchHalves starts to write over the other half.
func (w *Writer) SwitchHalves() { w.half, w.used = HalfBytes-w.half, 0 }

// Append writes a commit, which is durable once the file is synced. After an error
// the commit is not whole, and the next one takes its place.
func (w *Writer) Append(commit Commit) error {
	if !w.Fits(commit.Payload) {
		return errors.New("a commit is too large for the journal")
	}
	data := binary.LittleEndian.AppendUint32(append(w.buffer[:0], 0, 0, 0, 0), uint32(len(commit.Payload)))
	data = append(binary.LittleEndian.AppendUint64(data, uint64(commit.Position)), commit.Payload...)
	binary.LittleEndian.PutUint32(data, disk.Checksum(w.place.Salt, data[4:]))
	w.buffer = data

	offset := w.half + w.used
	if err := w.growTo(offset + int64(len(data))); err != nil {
		return err
	}
	if _, err := w.file.WriteAt(data, w.place.Start+offset); err != nil {
		return err
	}
	w.used += int64(len(data))
	return nil
}

// growTo writes real zeros. Space that is only reserved would still have to be
// marked as written, at each sync that reaches it.
func (w *Writer) growTo(size int64) error {
	for w.size < size {
		if _, err := w.file.WriteAt(make([]byte, growthBytes), w.place.Start+w.size); err != nil {
			return err
		}
		w.size += growthBytes
	}
	return nil
}
