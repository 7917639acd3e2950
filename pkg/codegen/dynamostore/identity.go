package dynamostore

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"github.com/codegen/codegen/pkg/codegen/driver"
)

// Identity implements [driver.Store]. DynamoDB restores only into a new table,
// which has another id and creation time. Some local servers give no id, and the
// name then stands in for it.
//
// An absent table is reported as transient: DescribeTable is eventually
// consistent, and may not find one that was just created.
func (s *Store) Identity(ctx context.Context) (string, error) {
	input := &dynamodb.DescribeTableInput{TableName: &s.table}
	described, err := s.call(ctx, itemTimeout, s.client.DescribeTable, input)
	if _, absent := errors.AsType[*types.ResourceNotFoundException](err); absent {
		return "", fmt.Errorf("%w: %w", driver.ErrTransient, err)
	}
	if err != nil {
		return "", err
	}
	table := described.Table
	if table == nil || table.CreationDateTime == nil {
		return "", fmt.Errorf("DynamoDB table %q is described without its creation time, "+
			"so a restore could not be told from it", s.table)
	}
	return fmt.Sprintf("%s@%d", cmp.Or(aws.ToString(table.TableId), s.table), table.CreationDateTime.UnixMilli()), nil
}
