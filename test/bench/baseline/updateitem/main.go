// Command updateitem is a baseline: a Lambda function that loads the SDK's
// configuration, and makes one UpdateItem for each event.
package main

import (
	"context"
	"log"
	"net/http"
	"os"

	"github.com/aws/aws-lambda-go/events"
	"github.com/aws/aws-lambda-go/lambda"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"github.com/codegen/codegen/internal/envname"
)

func main() {
	settings, err := config.LoadDefaultConfig(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	client := dynamodb.NewFromConfig(settings)
	type request = events.APIGatewayV2HTTPRequest
	lambda.Start(func(ctx context.Context, _ request) (events.APIGatewayV2HTTPResponse, error) {
		// The key's names are spelled out, since importing the store would slow the start.
		name := &types.AttributeValueMemberS{Value: "baseline"}
		one := &types.AttributeValueMemberN{Value: "1"}
		updated, err := client.UpdateItem(ctx, &dynamodb.UpdateItemInput{
			TableName:                 new(os.Getenv(envname.Table)),
			Key:                       map[string]types.AttributeValue{"pk": name, "sk": name},
			UpdateExpression:          new("ADD n :one"),
			ExpressionAttributeValues: map[string]types.AttributeValue{":one": one},
			ReturnValues:              types.ReturnValueUpdatedNew,
		})
		if err != nil {
			return events.APIGatewayV2HTTPResponse{}, err
		}
		number := updated.Attributes["n"].(*types.AttributeValueMemberN)
		return events.APIGatewayV2HTTPResponse{StatusCode: http.StatusOK, Body: number.Value}, nil
	})
}
