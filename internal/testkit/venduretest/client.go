package venduretest

import (
	"bytes"
	"context"
	"encoding/json/v2"
	"fmt"
	"io"
	"net/http"

	"github.com/tidwall/gjson"
)

type object = map[string]any

// client is a session with one of Vendure's APIs. Its first call stores the
// session's token, so calls may be concurrent only after that one.
type client struct{ url, token string }

func (s *Shop) logIn(ctx context.Context) (*client, error) {
	admin := &client{url: s.URL + "/admin-api"}
	_, err := admin.call(ctx, `mutation ($username: String!, $password: String!) {
		login(username: $username, password: $password) { `+orError+` }
	}`, object{"username": username, "password": s.password})
	return admin, err
}

// orError is a GraphQL fragment that asks for an ErrorResult's code. Vendure returns
// such errors as data, and call can only detect one whose code was asked for.
const orError = `... on ErrorResult { errorCode message }`

// call returns the data of a GraphQL reply.
func (c *client) call(ctx context.Context, query string, variables object) (gjson.Result, error) {
	body, err := json.Marshal(object{"query": query, "variables": variables})
	if err != nil {
		return gjson.Result{}, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.url, bytes.NewReader(body))
	if err != nil {
		return gjson.Result{}, err
	}
	request.Header.Set("Content-Type", "application/json")
	if c.token != "" {
		request.Header.Set("Authorization", "Bearer "+c.token)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return gjson.Result{}, err
	}
	defer response.Body.Close()
	body, err = io.ReadAll(response.Body)
	if err != nil {
		return gjson.Result{}, err
	}
	if c.token == "" {
		c.token = response.Header.Get("Vendure-Auth-Token")
	}
	reply := gjson.ParseBytes(body)
	if !reply.Get("data").IsObject() || reply.Get("errors").Exists() || reply.Get("data.*.errorCode").Exists() {
		return gjson.Result{}, fmt.Errorf("the shop answered %.600s", body)
	}
	return reply.Get("data"), nil
}

// ExpireToken ends the session that has this token.
func (s *Shop) ExpireToken(ctx context.Context, token string) error {
	_, err := (&client{s.admin.url, token}).call(ctx, `mutation { logout { success } }`, nil)
	return err
}
