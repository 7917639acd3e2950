package stack

import (
	"encoding"
	"encoding/json/v2"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-cdk-go/awscdk/v2/awslogs"

	"github.com/codegen/codegen/infra/cdk"
	"github.com/codegen/codegen/internal/input/validate"
)

const productionStage = "prod"

type settings struct {
	service cdk.ServiceProps
	example bool

	billing, orderPull    bool
	billingProps          cdk.BillingProps
	orderPullProps        cdk.WorkflowProps
	billingDelay          time.Duration
	secretPrefix          string
	existingWorkflowTable string

	stage          string
	existingTable  string
	alarmTopicArn  string
	alarmEmail     string
	alertSecretArn string
	domainName     string
	certificateArn string

	jwt              cdk.JWT
	logRetentionDays int
}

// fields maps each context key to the place of its value.
func (s *settings) fields() map[string]any {
	return map[string]any{
		"timeZone":          &s.service.TimeZone,
		"disposable":        &s.service.Disposable,
		"existingTable":     &s.existingTable,
		"jwtIssuer":         &s.jwt.Issuer,
		"jwtAudience":       &s.jwt.Audience,
		"jwtGenerateScope":  &s.jwt.GenerateScope,
		"jwtManageScope":    &s.jwt.ManageScope,
		"jwtTenantClaim":    &s.jwt.TenantClaim,
		"roleTenants":       &s.service.RoleTenants,
		"corsOrigins":       &s.service.CORSOrigins,
		"domainName":        &s.domainName,
		"certificateArn":    &s.certificateArn,
		"requestsPerSecond": &s.service.RequestsPerSecond,
		"alarmTopicArn":     &s.alarmTopicArn,
		"alarmEmail":        &s.alarmEmail,
		"alertSecretArn":    &s.alertSecretArn,
		"logRetentionDays":  &s.logRetentionDays,
		"example":           &s.example,

		"billing":               &s.billing,
		"billingEvery":          (*positiveDuration)(&s.billingProps.Every),
		"billingRetryEvery":     (*positiveDuration)(&s.billingProps.RetryEvery),
		"billingFirstRetry":     (*positiveDuration)(&s.billingProps.FirstRetry),
		"billingDelay":          (*duration)(&s.billingDelay),
		"orderPull":             &s.orderPull,
		"orderPullEvery":        (*positiveDuration)(&s.orderPullProps.Every),
		"orderPullRetryEvery":   (*positiveDuration)(&s.orderPullProps.RetryEvery),
		"orderPullFirstRetry":   (*positiveDuration)(&s.orderPullProps.FirstRetry),
		"secretPrefix":          &s.secretPrefix,
		"existingWorkflowTable": &s.existingWorkflowTable,
	}
}

var (
	// The CDK's own context keys all hold a colon, a slash or a hyphen.
	settingName = regexp.MustCompile(`^\w+$`)
	stageName   = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9-]{0,31}$`)
	tableName   = regexp.MustCompile(`^[\w.-]{3,255}$`)

	formats = map[string]struct {
		pattern *regexp.Regexp
		wanted  string
	}{
		"existingTable":         {tableName, "a table's name"},
		"existingWorkflowTable": {tableName, "a table's name"},
		"alarmEmail":            {regexp.MustCompile(`^[^@\s]+@[^@\s]+$`), "one email address"},
		"alarmTopicArn":         {arn("sns", `[\w-]+`), "the ARN of a standard SNS topic"},
		"certificateArn":        {arn("acm", `certificate/.+`), "the ARN of an ACM certificate"},
		"alertSecretArn": {
			arn("secretsmanager", `secret:.+-[A-Za-z0-9]{6}`),
			"a secret's whole ARN, with its last six random characters",
		},
	}

	retentions = map[int]awslogs.RetentionDays{
		7:    awslogs.RetentionDays_ONE_WEEK,
		14:   awslogs.RetentionDays_TWO_WEEKS,
		30:   awslogs.RetentionDays_ONE_MONTH,
		90:   awslogs.RetentionDays_THREE_MONTHS,
		180:  awslogs.RetentionDays_SIX_MONTHS,
		365:  awslogs.RetentionDays_ONE_YEAR,
		731:  awslogs.RetentionDays_TWO_YEARS,
		1827: awslogs.RetentionDays_FIVE_YEARS,
		3653: awslogs.RetentionDays_TEN_YEARS,
	}
)

func arn(service, resource string) *regexp.Regexp {
	return regexp.MustCompile(`^arn:aws[a-z-]*:` + service + `:[a-z0-9-]+:\d{12}:` + resource + `$`)
}

// readSettings refuses a key that it does not know: a misspelt existingTable
// would otherwise deploy an empty table, whose counters start again.
func readSettings(context map[string]any) (*settings, error) {
	s := &settings{stage: productionStage, logRetentionDays: 30, billingDelay: cdk.DefaultBillingDelay}
	if stage, given := context["stage"]; given {
		s.stage, _ = stage.(string)
		if !stageName.MatchString(s.stage) {
			return nil, validate.Errorf("stage is %q; it must have 1 to 32 ASCII letters, digits and hyphens", stage)
		}
	}
	values, err := stageValues(context, s.stage)
	if err != nil {
		return nil, err
	}
	var check validate.Checker
	for _, name := range slices.Sorted(maps.Keys(values)) {
		check.Add(s.set(name, values[name]))
	}
	check.That(s.service.TimeZone != "", "timeZone is required, since it decides when a day's numbers start again: "+
		"run `make deploy TIME_ZONE=Asia/Shanghai`, pass `-c timeZone=Asia/Shanghai`, or set it in cdk.json")
	check.That(!s.service.Disposable || s.stage != productionStage,
		"the stage %s cannot be disposable; name another, as with `-c stage=dev`", s.stage)
	s.service.LogRetention = retentions[s.logRetentionDays]
	check.That(s.service.LogRetention != "",
		"logRetentionDays is %d; it must be one of %v", s.logRetentionDays, slices.Sorted(maps.Keys(retentions)))

	if !reflect.ValueOf(s.jwt).IsZero() {
		s.service.JWT = &s.jwt
	}
	s.billingProps.Delay = &s.billingDelay
	s.billingProps.SecretPrefix, s.orderPullProps.SecretPrefix = s.secretPrefix, s.secretPrefix
	return s, check.All()
}

// stageValues returns the settings in stages.STAGE, overridden by those at the top of the context.
func stageValues(context map[string]any, stage string) (map[string]any, error) {
	var stages map[string]map[string]any
	if value := context["stages"]; value != nil && decode(value, &stages) != nil {
		return nil, validate.Errorf(
			`stages must hold the settings of each stage, as in {"prod": {"timeZone": "Asia/Shanghai"}}`)
	}
	if _, listed := stages[stage]; !listed && len(stages) > 0 {
		return nil, validate.Errorf("stages in cdk.json has no entry for the stage %q; add one, or choose from %v",
			stage, slices.Sorted(maps.Keys(stages)))
	}
	values := map[string]any{}
	maps.Copy(values, stages[stage])
	for name, value := range context {
		if settingName.MatchString(name) && name != "stage" && name != "stages" {
			values[name] = value
		}
	}
	return values, nil
}

func (s *settings) set(name string, value any) error {
	field, known := s.fields()[name]
	if !known {
		names := slices.Sorted(maps.Keys(s.fields()))
		return validate.Errorf("%q is not a setting; the settings are %s", name, strings.Join(names, ", "))
	}
	// An empty value is probably an unset shell variable, so do not take it to mean the default.
	if value == "" {
		return validate.Errorf("%s is empty; give it a value or leave it out", name)
	}
	if err := decode(value, field); err != nil {
		return validate.Errorf("%s is %v; it must be %s", name, value, describe(field))
	}
	if format, has := formats[name]; has && !format.pattern.MatchString(*field.(*string)) {
		return validate.Errorf("%s is %q; it must be %s", name, value, format.wanted)
	}
	return nil
}

// decode takes a JSON value from cdk.json, or the text of a -c flag.
func decode(value, field any) error {
	// Unmarshal would set the field to zero, but null means the default.
	if value == nil {
		return nil
	}
	if text, isText := value.(string); isText {
		switch field.(type) {
		case *string, encoding.TextUnmarshaler:
		case *[]string:
			value = strings.Fields(strings.ReplaceAll(text, ",", " "))
		default:
			return json.Unmarshal([]byte(text), field)
		}
	}
	encoded, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return json.Unmarshal(encoded, field)
}

func describe(field any) string {
	switch field.(type) {
	case *bool:
		return "true or false"
	case *int:
		return "a whole number"
	case *duration:
		return "a duration such as 0s or 5m"
	case *positiveDuration:
		return "a duration above zero, such as 5m"
	case *[]string:
		return "a list of strings"
	case *map[string]string:
		return "a JSON object of strings"
	default:
		return "a string"
	}
}
