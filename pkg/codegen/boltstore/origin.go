package boltstore

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"

	"github.com/codegen/codegen/pkg/codegen/boltstore/internal/disk"
)

// Origin says whether a directory holds the store itself, or a copy of it.
type Origin string

// The origins.
const (
	// Original is the store that served last, as far as can be told.
	Original Origin = "original"
	// Copied files are not the ones that the store was written to. They may be a
	// deliberate move, which [Options.Moved] accepts.
	Copied Origin = "copied"
	// RolledBack files are known to be older than the store's last commit.
	RolledBack Origin = "rolledBack"
	// Restored files come from a [Backup].
	Restored Origin = "restored"
)

// ErrRolledBack means that a copy cannot take the place of the store, as with [Options.Moved].
var ErrRolledBack = errors.New("an older copy of a store that has been used since")

// copyNote records that a store was given a new identity because it was a copy.
type copyNote struct {
	Origin Origin `json:"origin"`
	// Position is the store's at the time. Once it has moved, the copy has been
	// recovered, and is a store in its own right.
	Position int64 `json:"position"`
	// Of is the identity of the original, for a copy that may yet take its place.
	Of string `json:"of,omitzero"`
}

func (n copyNote) originAt(position int64) Origin {
	if n.Origin != "" && n.Position == position {
		return n.Origin
	}
	return Original
}

// judge returns the header that a store should have, given the file that it is in
// and its high-water mark. A copy gets a new identity, which is what makes a
// Generator refuse to issue from it until it is recovered.
func judge(main *mainFile, found *examination, markDir string) (header, error) {
	h := main.header
	file, err := disk.IDOf(main.file)
	if err != nil {
		return h, err
	}
	origin, original := h.Copy.originAt(found.position), h.Identity
	if origin == Copied {
		original = h.Copy.Of
	}
	marked := max(readOuterMark(markDir, h.Identity), readOuterMark(markDir, original))
	behind := found.mainFileBehind || found.position < marked
	// Options.Moved gave it the original's identity, but nothing was written to confirm that.
	unconfirmed := origin == Copied && h.Identity == original
	if !behind && !unconfirmed && file.Matches(h.File) {
		return h, nil
	}
	h.Identity, h.File = rand.Text(), file
	switch {
	case origin == RolledBack || origin == Restored:
		// It stays that, and can never be taken for a move.
	case behind:
		h.Copy = copyNote{Origin: RolledBack, Position: found.position}
	default:
		h.Copy = copyNote{Origin: Copied, Position: found.position, Of: original}
	}
	return h, nil
}

// settleIdentity stores the judgement of the files, and locks the high-water mark.
func (s *Store) settleIdentity(found *examination, options Options, converted bool) error {
	h, err := judge(s.main, found, options.MarkDir)
	if err != nil {
		return err
	}
	origin := h.Copy.originAt(found.position)
	moving := options.Moved && origin == Copied
	switch {
	case options.Moved && origin == RolledBack:
		return fmt.Errorf("%s holds %w", s.main.dir(), ErrRolledBack)
	case moving:
		// The note stays, and lapses with the first commit.
		h.Identity = h.Copy.Of
	case origin != Original && origin != Restored && found.position == 0:
		// A Generator notices a new identity by the old one in its data, and there is none.
		return fmt.Errorf("%s is a copy of a store from before anything was written to it. "+
			"Use the store that it was copied from or, if that has never served, create a new one", s.main.dir())
	}
	s.identity, s.copyNote = h.Identity, h.Copy
	if moving {
		s.copyNote = copyNote{}
	}
	// The judgement is stored first, so that it lasts even if the mark cannot be written.
	if h != s.main.header {
		if err := s.main.writeHeader(h); err != nil {
			return err
		}
	}
	return s.openOuterMark(options.MarkDir, !converted && origin == Original)
}

// ConfirmMove makes [Options.Moved] last, as any write would. The original then
// refuses to issue, if the two share a high-water mark.
func (s *Store) ConfirmMove(ctx context.Context) error {
	return s.write(ctx, func(*transaction) error { return nil })
}
