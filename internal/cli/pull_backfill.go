package cli

import (
	"cmp"
	"crypto/rand"
	"encoding/json/jsontext"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/codegen/codegen/internal/workflow/workflowapi"
)

type backfillRequest struct {
	Shop     string   `json:"shop,omitzero"`
	Type     string   `json:"type,omitzero"`
	From     int64    `json:"from,omitzero"`
	To       int64    `json:"to,omitzero"`
	By       string   `json:"by,omitzero"`
	OrderIDs []string `json:"orderIds,omitempty"`
	Key      string   `json:"key"`
}

func newBackfillCommand() *cobra.Command {
	var request backfillRequest
	var span spanFlags
	command := &cobra.Command{
		Use:   "backfill [SHOP]",
		Short: "Pull a span of time, or some orders, again",
		Long: `Pull a span of time again, or the orders with the given ids, and print the tasks that
will do it. Without SHOP, a span is pulled from every shop that is not paused. No
cursor moves, and no order gets a second number.

A TIME is a date such as 2026-07-15, a time such as "2026-07-15 08:30", or an
RFC 3339 instant. A date given to --to is included whole.`,
		Example: `  codegen pull backfill tmall --from 2026-07-01 --to 2026-07-15
  codegen pull backfill tmall --order 2001 --order 2002`,
	}
	flags := command.Flags()
	flags.StringVar(&span.from, "from", "", "begin at `TIME`")
	flags.StringVar(&span.to, "to", "", "end at `TIME` (default: now)")
	flags.StringVar(&span.zone, "time-zone", "",
		"read a TIME that has no offset in the IANA `ZONE` (default: this machine's)")
	flags.StringArrayVar(&request.OrderIDs, "order", nil,
		"pull the order with the platform's `ID`, in place of a span; repeat for more")
	flags.StringVar(&request.By, "by", "",
		"`WHICH` of an order's times must be in the span: created or modified (default: modified)")
	flags.StringVar(&request.Type, "type", "", businessTypeUsage+" (default: all for a span, orders for ids)")
	flags.StringVar(&request.Key, "key", "",
		"a `KEY` with which the same command queues nothing new (default: a random one)")
	return pullWorkflow.verb(command, func(c workflowCall) (err error) {
		request.Shop, request.Key = c.arg(0), cmp.Or(request.Key, rand.Text())
		request.From, request.To, err = span.milliseconds()
		if err = cmp.Or(refuseEmpty(command, "from", "to", "time-zone", "by", "type", "key"), err); err != nil {
			return err
		} else if (span.from == "") == (len(request.OrderIDs) == 0) {
			return fmt.Errorf("give either --from, or SHOP and --order; see `%s --help`", command.CommandPath())
		}
		var queued jsontext.Value
		if err := c.ask(workflowapi.BackfillPath, nil, request, &queued); err != nil {
			return withKey(err, request.Key)
		}
		return c.print(queued, queuedRows(queued)...)
	})
}

func queuedRows(queued jsontext.Value) (rows [][]string) {
	for _, id := range decoded[[]string](decoded[object](queued)["taskIds"]) {
		rows = append(rows, row(id))
	}
	return rows
}

type spanFlags struct{ from, to, zone string }

// milliseconds gives 0 for an end that was left out.
func (f spanFlags) milliseconds() (from, to int64, err error) {
	zone := time.Local
	if f.zone != "" {
		if _, err = timeZone(f.zone); err == nil {
			zone, err = time.LoadLocation(f.zone)
		}
	}
	if err == nil {
		from, err = parseMoment("--from", f.from, zone, 0)
	}
	if err == nil {
		to, err = parseMoment("--to", f.to, zone, 1)
	}
	return from, to, err
}

// parseMoment returns a flag's time in epoch milliseconds, or 0 if it is empty. A date
// with no time means the start of the day that comes daysOn days later.
func parseMoment(flag, text string, zone *time.Location, daysOn int) (int64, error) {
	if text == "" {
		return 0, nil
	}
	if day, err := time.Parse(time.DateOnly, text); err == nil {
		return time.Date(day.Year(), day.Month(), day.Day()+daysOn, 0, 0, 0, 0, zone).UnixMilli(), nil
	}
	// Accept what this command prints too, such as "2026-07-15 08:30:00 +08:00".
	joined := strings.ReplaceAll(strings.Replace(text, " ", "T", 1), " ", "")
	layouts := []string{time.RFC3339, "2006-01-02T15:04Z07:00", "2006-01-02T15:04:05", "2006-01-02T15:04"}
	for _, layout := range layouts {
		if moment, err := time.ParseInLocation(layout, joined, zone); err == nil {
			return moment.UnixMilli(), nil
		}
	}
	return 0, fmt.Errorf(`%s is %q; it must be like 2026-07-15, "2026-07-15 08:30" or 2026-07-15T08:30:00+08:00`,
		flag, text)
}
