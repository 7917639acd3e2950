import { session } from '../api.js';
import { paths, tenantHeader } from '../constants.js';

/** @param {string} text */
const shellQuote = (text) => `'${text.replaceAll("'", "'\\''")}'`;

// A JSON string is also a Go string.
const goQuote = JSON.stringify;

/** @param {Record<string, string>} values */
const goEntries = (values) => Object.entries(values)
  .map(([name, value]) => `${goQuote(name)}: ${goQuote(value)}`)
  .join(', ');

/** @param {unknown[]} parts */
const lines = (parts, separator = '\n') => parts.filter(Boolean).join(separator);

/** @typedef {RequestValues & {ruleCode: string, idempotencyKey: string}} SnippetRequest */

/** @param {SnippetRequest} request */
function curl(request) {
  const { endpoint, auth } = session.config;
  return lines([
    `curl ${shellQuote(endpoint.replace(/\/$/, '') + paths.generate)}`,
    auth === 'token' && '-H "Authorization: Bearer $CODEGEN_TOKEN"',
    auth === 'aws' && '--aws-sigv4 "aws:amz:$AWS_REGION:execute-api"',
    auth === 'aws' && '--user "$AWS_ACCESS_KEY_ID:$AWS_SECRET_ACCESS_KEY"',
    auth === 'aws' && '-H "x-amz-security-token: $AWS_SESSION_TOKEN"',
    session.tenant && `-H ${shellQuote(`${tenantHeader}: ${session.tenant}`)}`,
    `-d ${shellQuote(JSON.stringify(request))}`,
  ], ' \\\n  ');
}

/** @param {SnippetRequest} request */
function goClient({ ruleCode, idempotencyKey, bizDate, bizParams }) {
  const { endpoint, auth } = session.config;
  const options = lines([
    auth === 'token' && 'Token: os.Getenv("CODEGEN_TOKEN")',
    auth === 'aws' && 'AWS: &awsConfig',
    session.tenant && `Tenant: ${goQuote(session.tenant)}`,
  ], ', ');
  return lines([
    `c, err := client.New(${goQuote(endpoint)}, client.Options{${options}})`,
    'if err != nil {\n\treturn err\n}',
    'code, err := c.Generate(ctx, codegen.Request{',
    `\tRuleCode:       ${goQuote(ruleCode)},`,
    `\tIdempotencyKey: ${goQuote(idempotencyKey)},`,
    bizDate && `\tBizDate:        ${goQuote(bizDate)},`,
    bizParams && `\tBizParams:      codegen.Params{${goEntries(bizParams)}},`,
    '})',
  ]);
}

/** @param {SnippetRequest} request */
function stepFunctions({ ruleCode, bizDate, bizParams }) {
  return lines([
    'task := cdk.NewGenerateTask(stack, "Number document", cdk.GenerateTaskProps{',
    '\tFunction:       codes.Generate,',
    `\tRuleCode:       ${goQuote(ruleCode)},`,
    '\tIdempotencyKey: "$.documentId",',
    session.tenant && `\tTenantID:       ${goQuote(session.tenant)},`,
    bizDate && `\tBizDate:        ${goQuote(bizDate)},`,
    bizParams && `\tBizParams:      map[string]string{${goEntries(bizParams)}},`,
    '})',
  ]);
}

/** @type {Record<string, (request: SnippetRequest) => string>} */
export const snippets = { curl, Go: goClient, 'Step Functions': stepFunctions };
