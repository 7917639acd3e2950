package alert

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json/v2"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/codegen/codegen/pkg/codegen"
)

// maxTextBytes is readable in a chat, and far below DingTalk's 20,000 for a body.
const maxTextBytes = 4000

func signed(address url.URL, secret string, now time.Time) *url.URL {
	if secret == "" {
		return &address
	}
	timestamp := strconv.FormatInt(now.UnixMilli(), 10)
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write([]byte(timestamp + "\n" + secret))
	query := address.Query()
	query.Set("timestamp", timestamp)
	query.Set("sign", base64.StdEncoding.EncodeToString(mac.Sum(nil)))
	address.RawQuery = query.Encode()
	return &address
}

// robotMessage is plain text, so that no name in it is taken for markup.
func robotMessage(m message) any {
	subject := "counter alerts"
	if len(m.Alerts) == 0 {
		subject = "parked tasks"
	}
	var lines []string
	for _, alert := range exhaustedFirst(m.Alerts) {
		lines = append(lines, describe(alert))
	}
	for _, task := range m.Parked {
		lines = append(lines, describeParked(task))
	}
	// A robot can be set to demand a keyword, so the first word never changes.
	text := strings.TrimSpace("codegen "+m.Stage) + ": " + subject
	for i, line := range lines {
		if len(text)+len(line) >= maxTextBytes {
			text += fmt.Sprintf("\nand %d more, which are in the log", len(lines)-i)
			break
		}
		text += "\n" + line
	}
	return map[string]any{"msgtype": "text", "text": map[string]string{"content": text}}
}

func exhaustedFirst(alerts []codegen.Alert) []codegen.Alert {
	rank := map[codegen.AlertKind]int{codegen.AlertExhausted: -1}
	return slices.SortedStableFunc(slices.Values(alerts), func(a, b codegen.Alert) int {
		return rank[a.Kind] - rank[b.Kind]
	})
}

// describe returns an alert's line. It quotes users' text, so that a line break
// in a name cannot forge another line.
func describe(alert codegen.Alert) string {
	line := fmt.Sprintf("%s: rule %.64q", strings.ToUpper(string(alert.Kind)), alert.RuleCode)
	if alert.Tenant != "" {
		line += fmt.Sprintf(", tenant %.64q", alert.Tenant)
	}
	// The dash is the id of a period's only counter.
	if alert.CounterID != "-" {
		line += fmt.Sprintf(", counter %.64q", alert.CounterID)
	}
	return line + fmt.Sprintf(", period %s: %d of %d numbers used", alert.ResetKey, alert.Used, alert.Size)
}

func describeParked(task parkedTask) string {
	line := fmt.Sprintf("PARKED: %s task %.200q", task.Workflow, task.TaskID)
	if task.Tenant != "" {
		line += fmt.Sprintf(", tenant %.64q", task.Tenant)
	}
	return line + fmt.Sprintf(", cause %s: %.300q", task.Cause, task.Reason)
}

// robotError reads the failures that DingTalk reports with HTTP 200. It leaves
// out errmsg, which may repeat the URL.
func robotError(reply []byte) error {
	var result struct {
		Code *codegen.Int `json:"errcode"`
	}
	if json.Unmarshal(reply, &result) != nil || result.Code == nil {
		return errors.New("the reply has no errcode, so it is not from a DingTalk robot")
	}
	if *result.Code != 0 {
		return fmt.Errorf("the DingTalk robot refused the message with errcode %d", *result.Code)
	}
	return nil
}
