package cli

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"net/url"
	"slices"

	"github.com/spf13/cobra"

	"github.com/codegen/codegen/internal/cli/rulefile"
	"github.com/codegen/codegen/pkg/codegen"
)

// savedKind is a plan or a shop: settings that are saved whole, under a name.
type savedKind struct {
	rulefile.Kind
	savePath, getPath string
}

func (w workflow) newApplyCommand(kind savedKind, example string) *cobra.Command {
	return w.verb(&cobra.Command{
		Use:   "apply FILE...",
		Short: fmt.Sprintf("Create and replace %ss from JSON or YAML files", kind.Noun),
		Long: fmt.Sprintf(`Create and replace %ss from JSON or YAML files that hold one or a list. - is
standard input.

Each is matched by its field %q, and replaced whole. One that is refused does not
stop the others. If the file gives a version, a %[1]s that someone has changed
since is refused. It is safe to repeat.`, kind.Noun, kind.NameField),
		Example: "  " + example,
	}, kind.apply)
}

func (k savedKind) apply(c workflowCall) error {
	documents, err := c.parseFiles(k.Read, c.args...)
	if err == nil {
		err = refuseRepeats(documents)
	}
	if err != nil {
		return fmt.Errorf("nothing was changed:\n%w", err)
	}
	var saved []jsontext.Value
	var rows [][]string
	err = c.forEach("Saving", documents, func(document *rulefile.Document) error {
		outcome, stored, err := k.save(c, document)
		if err == nil {
			saved = append(saved, stored)
			version := decoded[object](stored).text("version")
			rows = append(rows, row(fmt.Sprintf("%s %s, version %s", outcome, document.Name, version)))
		}
		return locate(document, err)
	})
	return errors.Join(err, c.print(saved, rows...))
}

// save stores a document. A version conflict is no error if the stored settings
// already equal the file's, so that applying a file twice succeeds.
func (k savedKind) save(c workflowCall, document *rulefile.Document) (outcome string, _ jsontext.Value, _ error) {
	var stored jsontext.Value
	err := c.ask(k.savePath, nil, document.JSON, &stored)
	if errors.Is(err, codegen.ErrVersionConflict) {
		readErr := c.ask(k.getPath, url.Values{k.NameField: {document.Name}}, nil, &stored)
		if readErr == nil && slices.Equal(settingsOf(stored), settingsOf(document.JSON)) {
			return "unchanged", stored, nil
		}
	}
	return "saved", stored, err
}

// settingsOf drops the members that the service sets, and sorts the rest for comparison.
func settingsOf(whole jsontext.Value) jsontext.Value {
	members := decoded[object](whole)
	for _, name := range []string{"version", "updater", "updateTime", "cursors"} {
		delete(members, name)
	}
	var settings jsontext.Value
	// Neither step can fail on what has been decoded.
	settings, _ = json.Marshal(members)
	_ = settings.Format(jsontext.ReorderRawObjects(true))
	return settings
}

func refuseRepeats(documents []*rulefile.Document) error {
	first := map[string]*rulefile.Document{}
	for _, document := range documents {
		if earlier := first[document.Name]; earlier != nil {
			return document.Locate(fmt.Errorf("it is given twice; the first is at %s", earlier.Place()))
		}
		first[document.Name] = document
	}
	return nil
}

// locate names the place in the file, unless the failure has nothing to do with the file.
func locate(document *rulefile.Document, err error) error {
	if !refusesItem(err) {
		return err
	}
	return document.Locate(err)
}
