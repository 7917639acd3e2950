// What each kind of segment is called, and which inputs it offers. The API validates the values.
import { defaults, letterCases, limits, ruleStatuses, strategies } from '../constants.js';
import { t } from '../preferences.js';

/** @returns {Record<Period, string>} */
const periodLabels = () => ({
  GLOBAL: t('Never', '从不'),
  YEAR: t('Every year', '每年'),
  FISCAL_YEAR: t('Every fiscal year', '每财年'),
  QUARTER: t('Every quarter', '每季度'),
  MONTH: t('Every month', '每月'),
  WEEK: t('Every week', '每周'),
  DAY: t('Every day', '每天'),
  HOUR: t('Every hour', '每小时'),
});

/** @returns {Record<CheckAlgorithm, string>} */
const algorithmLabels = () => ({
  LUHN: 'Luhn',
  GS1: 'GS1',
  MOD7: t('Remainder by 7', '除 7 取余'),
  MOD11_2: 'ISO 7064 MOD 11-2',
  MOD97_10: 'ISO 7064 MOD 97-10',
  ISO11649: 'ISO 11649',
  ISO6346: 'ISO 6346',
  UPU_S10: 'UPU S10',
});

/** @returns {Record<Charset, string>} */
const charsetLabels = () => ({
  ALPHANUMERIC: t('Letters and digits', '字母和数字'),
  DIGITS: t('Digits', '数字'),
  LETTERS: t('Letters', '字母'),
});

/** @returns {Option[]} */
export const statusOptions = () => [
  [ruleStatuses.enabled, t('Enabled', '已启用')],
  [ruleStatuses.disabled, t('Disabled', '已停用')],
];

/** @returns {Record<SegmentType, {name: string, start: Partial<Segment>, inputs: Input[]}>} */
export const kinds = () => ({
  PREFIX: { name: t('Text', '固定文本'), start: { value: 'NO' }, inputs: [{ name: 'value', label: t('Text', '文本') }] },
  DATE: {
    name: t('Date', '日期'),
    start: { format: 'yyyyMMdd' },
    inputs: [{
      name: 'format', label: t('Date format', '日期格式'),
      hint: t('yyyy year, MM month, dd day, HH hour', 'yyyy 年，MM 月，dd 日，HH 时'),
    }],
  },
  SEQUENCE: {
    name: t('Number', '流水号'),
    start: { resetBy: 'GLOBAL', paddingLen: 4 },
    inputs: [
      { name: 'resetBy', label: t('Start again', '重新计数'), options: Object.entries(periodLabels()) },
      { name: 'paddingLen', label: t('Digits', '位数'), type: 'integer' },
      { name: 'startAt', label: t('First number', '起始值'), type: 'integer', placeholder: defaults.startAt, rare: true },
      { name: 'maxValue', label: t('Last number', '最大值'), type: 'integer', rare: true },
      { name: 'paddingChar', label: t('Pad with', '补位字符'), placeholder: defaults.paddingChar, rare: true },
      { name: 'letters', label: t('Leading letters', '前置字母位数'), type: 'integer', hint: 'AA999 → AB001', rare: true },
      { name: 'alphabet', label: t('Symbols to count in', '计数字符集'), placeholder: defaults.alphabet, rare: true },
    ],
  },
  FISCAL_YEAR: {
    name: t('Fiscal year', '财年'),
    start: { format: 'ss-ee' },
    inputs: [{ name: 'format', label: t('Year format', '财年格式'), hint: 'ss-ee → 26-27, ssss-ee → 2026-27' }],
  },
  BIZ_FIELD: {
    name: t('Field', '业务字段'),
    start: { field: 'branch', pattern: '[A-Z]{2}' },
    inputs: [
      { name: 'field', label: t('Field name', '字段名') },
      { name: 'pattern', label: t('Pattern', '匹配模式'), hint: t('[A-Z]{2} is two capitals', '[A-Z]{2} 表示两个大写字母') },
      { name: 'length', label: t('Exact length', '固定长度'), type: 'integer' },
      { name: 'ownCounter', label: t('Count each value separately', '每个取值单独计数'), type: 'checkbox' },
    ],
  },
  RANDOM: {
    name: t('Random', '随机字符'),
    start: { length: 4 },
    inputs: [
      { name: 'length', label: t('Length', '长度'), type: 'integer' },
      { name: 'charset', label: t('Made of', '字符范围'), options: Object.entries(charsetLabels()) },
    ],
  },
  CHECK: {
    name: t('Check digit', '校验位'),
    start: { algorithm: 'MOD97_10' },
    inputs: [{ name: 'algorithm', label: t('Method', '算法'), options: Object.entries(algorithmLabels()) }],
  },
  SUFFIX: { name: t('Suffix', '后缀'), start: { value: 'X' }, inputs: [{ name: 'value', label: t('Text', '文本') }] },
});

/** @param {SegmentType} type */
export const kindName = (type) => kinds()[type]?.name ?? type;

/**
 * Stands for what a segment prints, such as #### for a number of four digits.
 * @param {Segment} segment
 */
export function sketch(segment) {
  switch (segment.type) {
    case 'SEQUENCE': return '#'.repeat(Math.max(1, segment.paddingLen ?? 0) + (segment.letters ?? 0));
    case 'BIZ_FIELD': return `{${segment.field}}`;
    case 'RANDOM': return '?'.repeat(segment.length ?? 1);
    default: return segment.value ?? segment.format ?? '✓';
  }
}

/** @param {number} month */
const monthName = (month) => new Date(2000, month - 1).toLocaleString(t('en', 'zh-CN'), { month: 'long' });

/** @returns {Input[]} */
export const ruleInputs = () => [
  { name: 'ruleName', label: t('Name', '规则名称'), required: true },
  {
    name: 'ruleCode', label: t('Rule code', '规则编码'), required: true,
    hint: t('Programs call it by this. It cannot change.', '供程序调用，保存后不可修改。'),
  },
  {
    name: 'seqStrategy', label: t('Numbering', '发号方式'),
    hint: t('Invoices usually need no gaps.', '发票通常要求连续无断号。'),
    options: [
      [strategies.leased, t('Fast, with gaps', '高速（可能断号）')],
      [strategies.strict, t('Strict, no gaps', '严格连续')],
    ],
  },
  { name: 'separator', label: t('Between segments', '分隔符') },
  {
    name: 'letterCase', label: t('Letter case', '大小写'), rare: true,
    options: [
      [letterCases.asIs, t('As typed', '保持原样')],
      [letterCases.upper, t('Upper case', '全部大写')],
      [letterCases.lower, t('Lower case', '全部小写')],
    ],
  },
  {
    name: 'totalLength', label: t('Longest code', '最大长度'), type: 'integer', rare: true,
    hint: t(`0 allows ${limits.codeLength}`, `0 表示最多 ${limits.codeLength} 位`),
  },
  { name: 'timeZone', label: t('Time zone', '时区'), hint: t('Such as Asia/Shanghai', '例如 Asia/Shanghai'), rare: true },
  {
    name: 'fiscalYearStart', label: t('Fiscal year starts in', '财年起始月'), rare: true,
    options: Array.from({ length: 12 }, (_, index) => [index + 1, monthName(index + 1)]),
  },
  { name: 'warnAt', label: t('Warn at % full', '用量预警（%）'), type: 'integer', placeholder: defaults.warnAt, rare: true },
  {
    name: 'leaseSize', label: t('Smallest block', '最小号段'), type: 'integer', rare: true,
    placeholder: defaults.leaseSize,
  },
  { name: 'remark', label: t('Remark', '备注'), rare: true },
  {
    name: 'allowRepeats', label: t('Let codes repeat, as queue tickets do', '允许编号重复（如排队号）'),
    type: 'checkbox', rare: true,
  },
];
