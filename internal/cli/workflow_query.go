package cli

import (
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/codegen/codegen/internal/api/wire"
)

const defaultListLimit = 50

// queryVerb describes a verb that turns its arguments and flags into a route's query.
type queryVerb struct {
	use, short, example string
	path                string
	// arguments holds the parameter for each argument that use names.
	arguments []string
	filters   []filter
}

// filter is a flag that sets a parameter.
type filter struct {
	flag, parameter, usage string
	// numbered, if set, names the values 1, 2 and so on.
	numbered []string
}

func (q queryVerb) command() *cobra.Command {
	command := &cobra.Command{Use: q.use, Short: q.short, Example: "  " + q.example}
	for _, filter := range q.filters {
		command.Flags().String(filter.flag, "", filter.usage)
	}
	return command
}

func (q queryVerb) query(in *invocation) (url.Values, error) {
	query := url.Values{}
	for i, argument := range in.args {
		query.Set(q.arguments[i], argument)
	}
	for _, filter := range q.filters {
		value := in.command.Flag(filter.flag).Value.String()
		if err := refuseEmpty(in.command, filter.flag); err != nil {
			return nil, err
		} else if value == "" {
			continue
		}
		if at := slices.Index(filter.numbered, value); at >= 0 {
			value = strconv.Itoa(at + 1)
		} else if _, err := strconv.Atoi(value); err != nil && filter.numbered != nil {
			return nil, fmt.Errorf("--%s is %q; it must be one of %s",
				filter.flag, value, strings.Join(filter.numbered, ", "))
		}
		query.Set(filter.parameter, value)
	}
	return query, nil
}

// showVerb returns a verb that prints one thing.
func (w workflow) showVerb(q queryVerb, show func(*invocation, jsontext.Value) error) *cobra.Command {
	return w.verb(q.command(), func(c workflowCall) error {
		var value jsontext.Value
		query, err := q.query(c.invocation)
		if err == nil {
			err = c.ask(q.path, query, nil, &value)
		}
		if err != nil {
			return err
		}
		return show(c.invocation, value)
	})
}

func showSettings(in *invocation, value jsontext.Value) error {
	return printSettings(in.command.OutOrStdout(), value, in.output.json)
}

// listVerb returns a verb that prints a table.
func (w workflow) listVerb(q queryVerb, columns ...column) *cobra.Command {
	command := q.command()
	limit := command.Flags().Int("limit", defaultListLimit, "print at most `N`, or all with 0")
	return w.verb(command, func(c workflowCall) error {
		query, err := q.query(c.invocation)
		if err != nil {
			return err
		} else if *limit < 0 {
			return errors.New("--limit must not be negative; 0 means all")
		}
		list, more, err := c.readList(q.path, query, *limit)
		if err != nil {
			return err
		}
		var objects []object
		if !c.output.json {
			for _, item := range list {
				objects = append(objects, decoded[object](item))
			}
		}
		err = c.print(list, tableOf(columns, objects)...)
		if more {
			c.notef("More may follow these %d. Raise --limit, or give --limit 0 for all.", len(list))
		}
		return err
	})
}

// readList returns up to limit items of a paged list, or all if limit is 0. The
// result more is true if the service may have further items.
func (c workflowCall) readList(path string, query url.Values, limit int) (list []jsontext.Value, more bool, _ error) {
	progress := newProgress(c.command, "Reading", -1)
	defer progress.Close()
	read := func(cursor string) ([]jsontext.Value, string, error) {
		size := wire.MaxPageSize
		if limit > 0 {
			size = min(size, limit-len(list))
		}
		query.Set("limit", strconv.Itoa(size))
		if cursor != "" {
			query.Set("cursor", cursor)
		}
		var page struct {
			List   []jsontext.Value `json:"list"`
			Cursor string           `json:"cursor"`
		}
		err := c.ask(path, query, nil, &page)
		more = page.Cursor != ""
		return page.List, page.Cursor, err
	}
	for items, err := range wire.Pages(read) {
		if err != nil {
			return nil, false, err
		}
		list = append(list, items...)
		if limit > 0 && len(list) >= limit {
			break
		}
		_ = progress.Add(len(items))
	}
	return list, more, nil
}
