package workflowhost

import (
	"context"
	"errors"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager/types"
	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/codegen/codegen/internal/network/failure"
)

const (
	// secretLife is how long a changed secret takes to reach every worker.
	secretLife    = 30 * time.Second
	cachedSecrets = 1024
)

type secretCache struct {
	client *secretsmanager.Client
	known  *lru.Cache[string, knownSecret]
}

type knownSecret struct {
	value string
	until time.Time
}

func newSecretCache(client *secretsmanager.Client) secretCache {
	known, _ := lru.New[string, knownSecret](cachedSecrets) // It fails only for a size below 1.
	return secretCache{client, known}
}

func (c secretCache) fetch(ctx context.Context, name string) (string, error) {
	if secret, found := c.known.Get(name); found && time.Now().Before(secret.until) {
		return secret.value, nil
	}
	output, err := c.client.GetSecretValue(ctx, &secretsmanager.GetSecretValueInput{SecretId: &name})
	if _, absent := errors.AsType[*types.ResourceNotFoundException](err); absent {
		return "", nil
	}
	if _, deleted := errors.AsType[*types.InvalidRequestException](err); deleted {
		reason := "the secret " + name + " is not in use; if it awaits deletion, restore it"
		return "", &failure.Error{Class: failure.Permanent, Cause: failure.Credentials, Reason: reason, Detail: err}
	}
	if err != nil {
		reason := "the secret " + name + " cannot be read"
		return "", &failure.Error{Class: failure.Transient, Cause: failure.Credentials, Reason: reason, Detail: err}
	}
	value := aws.ToString(output.SecretString)
	// Round drops the monotonic reading, which may not advance while Lambda has the process frozen.
	c.known.Add(name, knownSecret{value, time.Now().Round(0).Add(secretLife)})
	return value, nil
}
