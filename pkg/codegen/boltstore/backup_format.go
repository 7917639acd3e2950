package boltstore

import (
	"bufio"
	"cmp"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"slices"

	"github.com/codegen/codegen/pkg/codegen/boltstore/internal/disk"
)

// A backup's body is a gzip stream, which ends with a checksum and its length. It
// holds each item's key and value, each after its length in 4 little-endian bytes.

// maxFieldBytes is above the size of any key or value, and bounds what a damaged
// length can ask for.
const maxFieldBytes = 16 << 20

func writeBackup(w io.Writer, items itemSource) error {
	start, err := header{Format: formatVersion, Backup: true}.appendTo(notice)
	if err != nil {
		return err
	}
	buffered := bufio.NewWriterSize(w, 64<<10)
	if _, err := buffered.Write(start); err != nil {
		return err
	}
	zipper, _ := gzip.NewWriterLevel(buffered, gzip.BestSpeed) // It fails only for an unknown level.
	var item []byte
	err = items(func(key, value []byte) error {
		item = append(binary.LittleEndian.AppendUint32(item[:0], uint32(len(key))), key...)
		item = append(binary.LittleEndian.AppendUint32(item, uint32(len(value))), value...)
		_, err := zipper.Write(item)
		return err
	})
	// After an error the stream is left without its end, so that it cannot pass for whole.
	if err != nil {
		return err
	}
	return cmp.Or(zipper.Close(), buffered.Flush())
}

// backupItems is an [itemSource].
func (m *mainFile) backupItems(visit visitItem) error {
	zipped, err := gzip.NewReader(io.NewSectionReader(m.file, bodyStart, math.MaxInt64-bodyStart))
	if err != nil {
		return m.unreadableBackup(err)
	}
	body := bufio.NewReaderSize(zipped, 64<<10)
	var key, value []byte
	for {
		key, err = readField(body, key)
		if errors.Is(err, io.EOF) {
			return nil
		} else if err == nil {
			value, err = readField(body, value)
		}
		if err != nil {
			return m.unreadableBackup(err)
		}
		if err := visit(key, value); err != nil {
			return err
		}
	}
}

// readField returns [io.EOF] only if the stream ended, whole, before the field.
func readField(r io.Reader, buffer []byte) ([]byte, error) {
	var prefix [4]byte
	if _, err := io.ReadFull(r, prefix[:]); err != nil {
		return nil, err
	}
	length := binary.LittleEndian.Uint32(prefix[:])
	if length > maxFieldBytes {
		return nil, errors.New("an item has an impossible length")
	}
	buffer = slices.Grow(buffer[:0], int(length))[:length]
	_, err := io.ReadFull(r, buffer)
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	return buffer, err
}

func (m *mainFile) unreadableBackup(cause error) error {
	if errors.Is(cause, io.EOF) || errors.Is(cause, io.ErrUnexpectedEOF) {
		return disk.Damaged(m.path, "the backup is cut short")
	}
	return disk.Damaged(m.path, "the backup cannot be read: %v", cause)
}
