package boltstore

import (
	"bytes"
	_ "embed"
	"encoding/binary"
	"encoding/json/v2"
	"fmt"
	"regexp"
	"slices"

	"github.com/codegen/codegen/pkg/codegen/boltstore/internal/disk"
)

// formatVersion numbers the layout of the embedded store's files, and of backups.
const formatVersion = 3

// The main file starts with a notice and then a header. Its body follows: the
// journal of a store, or the items of a backup.
const (
	// headerBytes is one sector, which a disk writes whole or not at all.
	headerBytes = 512
	headerStart = bodyStart - headerBytes
	bodyStart   = 8 << 10
	headerMagic = "\x00codegen header\x00"
)

// header says what a main file is. It is stored as JSON, after headerMagic and
// padded with spaces. Its last four bytes are a checksum of the file so far.
type header struct {
	Format int `json:"format"`
	// Backup is set in a backup, which has none of the fields below.
	Backup bool `json:"backup,omitzero"`

	Identity string `json:"identity,omitzero"`
	// Tables is random text in the name of the tables' directory.
	Tables string `json:"tables,omitzero"`
	// File is the main file's own identity, which a copy of it does not have.
	File disk.FileID `json:"file,omitzero"`
	// Position is the number of the last commit before the journal was last emptied.
	Position int64    `json:"position,omitzero"`
	Copy     copyNote `json:"copy,omitzero"`
}

// randomName matches what [rand.Text] returns. Such text becomes part of a path.
var randomName = regexp.MustCompile(`^[A-Z2-7]{26,64}$`)

// appendTo returns the start of a main file, given its notice.
func (h header) appendTo(notice []byte) ([]byte, error) {
	text, err := json.Marshal(h)
	if err != nil {
		return nil, err
	}
	start := fmt.Appendf(slices.Clip(notice), "%s%-*s", headerMagic, headerBytes-len(headerMagic)-4, text)
	if len(start) != bodyStart-4 {
		return nil, fmt.Errorf("the header is too long: %s", text)
	}
	return binary.LittleEndian.AppendUint32(start, disk.Checksum(0, start)), nil
}

func hasHeader(start []byte) bool {
	return len(start) == bodyStart && bytes.HasPrefix(start[headerStart:], []byte(headerMagic))
}

func parseHeader(path string, start []byte) (header, error) {
	content, sum := start[:bodyStart-4], binary.LittleEndian.Uint32(start[bodyStart-4:])
	var h header
	if disk.Checksum(0, content) != sum || json.Unmarshal(content[headerStart+len(headerMagic):], &h) != nil {
		return h, disk.Damaged(path, "its header has a wrong checksum")
	}
	if h.Format != formatVersion {
		return h, unknownFormat(path, h.Format)
	}
	if !h.Backup && (!randomName.MatchString(h.Identity) || !randomName.MatchString(h.Tables)) {
		return h, disk.Damaged(path, "its header is malformed")
	}
	return h, nil
}

func unknownFormat(path string, version int) error {
	if version > formatVersion {
		return fmt.Errorf("%s has format version %d, and this release reads up to %d: upgrade codegen",
			path, version, formatVersion)
	}
	return fmt.Errorf("%s has format version %d, which no release has used: start with a new store", path, version)
}

// notice is a tiny bbolt database that holds only the format version. The release
// that used bbolt reads it, refuses the file, and tells its user to upgrade. If it
// took the file for a broken one, the user might delete it and count from 1.
//
//go:embed notice.db
var notice []byte
