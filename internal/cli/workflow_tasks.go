package cli

import (
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"net/url"
	"slices"

	"github.com/spf13/cobra"
)

func lastError(task object) string {
	failures := task.list("errors")
	if len(failures) == 0 {
		return ""
	}
	last := failures[len(failures)-1]
	return last.text("cause") + ": " + last.text("reason")
}

// taskVerbs are the same for both workflows. The prefix is the command line that
// leads to them, and groups are the filters that the workflow's tasks allow.
func (w workflow) taskVerbs(prefix string, groups ...filter) []*cobra.Command {
	summary := []column{
		textColumn("ID", "id"),
		textColumn("STATE", "state"),
		textColumn("ATTEMPTS", "attempts"),
		timeColumn("UPDATED", "updateTime"),
	}
	state := filter{
		flag:      "state",
		parameter: "state",
		usage:     "only tasks in the `STATE` pending (which includes running), parked, done or closed",
	}
	return []*cobra.Command{
		w.listVerb(queryVerb{
			use:     "tasks",
			short:   "List tasks, newest first",
			example: prefix + " tasks --state parked",
			path:    w.PageTasksPath(),
			filters: append([]filter{state}, groups...),
		}, slices.Concat(summary, []column{{"LAST ERROR", lastError}})...),
		w.showVerb(queryVerb{
			use:       "task ID",
			short:     "Show a task with its errors",
			example:   prefix + " task ID",
			path:      w.GetTaskPath(),
			arguments: []string{"id"},
		}, detail{
			fields: slices.Concat(summary, []column{
				timeColumn("CREATED", "createTime"),
				timeColumn("DUE", "dueTime"),
				textColumn("RESTARTS", "restarts"),
				textColumn("PARENT", "parent"),
				textColumn("BY", "updater"),
				textColumn("REMARK", "remark"),
			}),
			tables: []memberTable{{"errors", []column{
				timeColumn("TIME", "time"),
				textColumn("CAUSE", "cause"),
				textColumn("REASON", "reason"),
			}}},
			raw: []string{"settings", "checkpoint"},
		}.print),
		w.newRetryCommand(prefix, groups),
		w.newCloseCommand(prefix),
	}
}

func (w workflow) newRetryCommand(prefix string, groups []filter) *cobra.Command {
	retry := queryVerb{
		use:     "retry [ID...]",
		short:   "Give parked or closed tasks all of their attempts again",
		example: prefix + " retry ID\n  " + prefix + " retry --parked",
		filters: groups,
	}
	command := retry.command()
	allParked := command.Flags().Bool("parked", false, "retry every parked task")
	return w.verb(command, func(c workflowCall) error {
		narrowed := slices.ContainsFunc(groups, func(group filter) bool { return command.Flag(group.flag).Changed })
		if *allParked == (len(c.args) > 0) || narrowed && !*allParked {
			return fmt.Errorf("give either IDs, or --parked with any filter; see `%s --help`", command.CommandPath())
		}
		ids := c.args
		if *allParked {
			query, err := retry.query(c.invocation)
			if err == nil {
				ids, err = c.parkedIDs(query)
			}
			if err != nil {
				return err
			}
		}
		return c.changeTasks(w.RetryTaskPath(), ids, "")
	})
}

// parkedIDs lists all parked tasks. The list is read whole before any retry, so that
// a task that parks again is not retried twice.
func (c workflowCall) parkedIDs(query url.Values) (ids []string, _ error) {
	query.Set("state", "parked")
	tasks, _, err := c.readList(c.PageTasksPath(), query, 0)
	for _, task := range tasks {
		ids = append(ids, decoded[object](task).text("id"))
	}
	if err == nil && ids == nil {
		c.notef("No task is parked.")
	}
	return ids, err
}

func (w workflow) newCloseCommand(prefix string) *cobra.Command {
	command := &cobra.Command{
		Use:     "close ID...",
		Short:   "Give parked tasks up",
		Example: "  " + prefix + ` close ID --reason "settled by hand"`,
	}
	reason := command.Flags().String("reason", "", "`TEXT` to keep with each task (required)")
	return w.verb(command, func(c workflowCall) error {
		if *reason == "" {
			return errors.New("--reason is required, since it is kept with the task")
		}
		return c.changeTasks(w.CloseTaskPath(), c.args, *reason)
	})
}

func (c workflowCall) changeTasks(path string, ids []string, reason string) error {
	var changed []jsontext.Value
	var rows [][]string
	err := c.forEach("Tasks", ids, func(id string) error {
		choice := map[string]string{"id": id}
		if reason != "" {
			choice["reason"] = reason
		}
		var task jsontext.Value
		err := c.ask(path, nil, choice, &task)
		if err == nil {
			changed = append(changed, task)
			rows = append(rows, row(decoded[object](task).text("state"), id))
		}
		return err
	})
	return errors.Join(err, c.print(changed, rows...))
}
