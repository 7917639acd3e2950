package dynamorows

import (
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"github.com/codegen/codegen/internal/workflow/rowstore"
)

// The attributes that the table's definition names. All are strings except
// ExpiresAttribute, which is in epoch seconds, as DynamoDB's time to live requires.
const (
	PartitionKey = "pk"
	SortKey      = "sk"
	// LabelAttribute is the only attribute that an index holds besides the keys.
	LabelAttribute   = "label"
	ExpiresAttribute = "expires"
)

// IndexKeys names the partition key and the sort key of a global secondary index.
func IndexKeys(index rowstore.Index) (name, rank string) {
	return string(index) + "Name", string(index) + "Rank"
}

// Definition is the request that creates the table.
func Definition(table string) *dynamodb.CreateTableInput {
	input := &dynamodb.CreateTableInput{TableName: &table, BillingMode: types.BillingModePayPerRequest}
	keys := func(partition, sort string) []types.KeySchemaElement {
		input.AttributeDefinitions = append(input.AttributeDefinitions,
			types.AttributeDefinition{AttributeName: &partition, AttributeType: types.ScalarAttributeTypeS},
			types.AttributeDefinition{AttributeName: &sort, AttributeType: types.ScalarAttributeTypeS})
		return []types.KeySchemaElement{
			{AttributeName: &partition, KeyType: types.KeyTypeHash},
			{AttributeName: &sort, KeyType: types.KeyTypeRange},
		}
	}
	input.KeySchema = keys(PartitionKey, SortKey)
	for _, index := range rowstore.Indexes {
		input.GlobalSecondaryIndexes = append(input.GlobalSecondaryIndexes, types.GlobalSecondaryIndex{
			IndexName: new(string(index)),
			KeySchema: keys(IndexKeys(index)),
			Projection: &types.Projection{
				ProjectionType:   types.ProjectionTypeInclude,
				NonKeyAttributes: []string{LabelAttribute},
			},
		})
	}
	return input
}
