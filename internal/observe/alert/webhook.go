// Package alert takes counter alerts to a DingTalk robot or a plain webhook:
// through a [Queue] in a server, and on Lambda through the log and a
// [Forwarder], which also tells of the workflows' parked tasks.
package alert

import (
	"bytes"
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/codegen/codegen/internal/network/outbound"
	"github.com/codegen/codegen/pkg/codegen"
)

const (
	maxReplyBytes = 16 << 10
	// postInterval keeps a process under DingTalk's 20 messages a minute.
	postInterval = 4 * time.Second
)

// Webhook is where alerts go. Its URL is a credential, which no error shows.
type Webhook struct {
	url    *url.URL
	secret string
}

// ParseWebhook reads a URL, or JSON with a url and the secret of a DingTalk
// robot. A URL with a secret, or whose path ends in /robot/send, is a robot.
func ParseWebhook(text string) (*Webhook, error) {
	var setting struct {
		URL    string `json:"url"`
		Secret string `json:"secret"`
	}
	text = strings.TrimSpace(strings.TrimPrefix(text, "\uFEFF"))
	if !strings.HasPrefix(text, "{") {
		setting.URL = text
	} else if json.Unmarshal([]byte(text), &setting, json.RejectUnknownMembers(true)) != nil {
		return nil, errors.New(`the webhook's JSON must be {"url":"...","secret":"..."}, with no other field`)
	}
	address, err := outbound.ParseURL(setting.URL, true)
	if err != nil {
		return nil, fmt.Errorf(`the webhook %w; `+
			`give it alone, or in JSON such as {"url":"https://...","secret":"SEC..."}`, err)
	}
	return &Webhook{url: address, secret: setting.Secret}, nil
}

// message is the body that a plain webhook gets. One log never fills both lists.
type message struct {
	Stage  string          `json:"stage"`
	Alerts []codegen.Alert `json:"alerts,omitempty"`
	Parked []parkedTask    `json:"parked,omitempty"`
}

func (m message) count() int { return len(m.Alerts) + len(m.Parked) }

// Send makes one attempt to post the alerts, as one message.
func (w *Webhook) Send(ctx context.Context, stage string, alerts []codegen.Alert) error {
	return w.send(ctx, message{Stage: stage, Alerts: alerts})
}

func (w *Webhook) send(ctx context.Context, m message) error {
	if w.secret == "" && !strings.HasSuffix(w.url.Path, "/robot/send") {
		_, err := post(ctx, w.url, m)
		return err
	}
	reply, err := post(ctx, signed(*w.url, w.secret, time.Now()), robotMessage(m))
	if err != nil {
		return err
	}
	return robotError(reply)
}

func post(ctx context.Context, address *url.URL, content any) ([]byte, error) {
	body, err := json.Marshal(content, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address.String(), bytes.NewReader(body))
	if err != nil {
		return nil, errors.New("the webhook's URL is malformed")
	}
	request.Header.Set("Content-Type", "application/json")
	// Posts are too rare for a connection to be worth keeping.
	request.Close = true
	reply, err := outbound.Do(request, maxReplyBytes)
	if err != nil {
		return nil, fmt.Errorf("the webhook %w", err)
	}
	if failed := reply.Failure(); failed != nil {
		return nil, fmt.Errorf("the webhook %w", failed)
	}
	return reply.Body, nil
}
