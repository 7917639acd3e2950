// Labels for the workflows' states and types. A value that a newer service adds is shown untranslated.
import { html } from '../lib.js';
import { feeStatuses } from '../constants.js';
import { t } from '../preferences.js';

/** @typedef {[label: string, tone?: string]} Wording */
/** @typedef {Record<string, Wording>} Words */

/** @returns {Record<TaskState, Wording>} */
export const taskStateLabels = () => ({
  parked: [t('Parked', '已挂起'), 'bad'],
  pending: [t('Pending', '待处理'), 'warn'],
  running: [t('Running', '处理中'), 'warn'],
  done: [t('Done', '已完成'), 'good'],
  closed: [t('Closed', '已关闭')],
});

/** @returns {Record<FeeStatus, Wording>} */
export const feeStatusLabels = () => ({
  [feeStatuses.notGenerated]: [t('Not generated', '未生成')],
  [feeStatuses.generating]: [t('Generating', '生成中'), 'warn'],
  [feeStatuses.succeeded]: [t('Succeeded', '生成成功'), 'good'],
  [feeStatuses.failed]: [t('Failed', '生成失败'), 'bad'],
});

/** @returns {Record<DocumentStatus, Wording>} */
export const documentStatusLabels = () => ({
  issued: [t('Awaiting delivery', '待推送'), 'warn'],
  succeeded: [t('Succeeded', '成功'), 'good'],
  failed: [t('To be retried', '待重试'), 'warn'],
  parked: taskStateLabels().parked,
  closed: taskStateLabels().closed,
});

/** @returns {Record<BusinessType, Wording>} */
export const businessTypeLabels = () => ({
  orders: [t('Orders', '订单')],
  refunds: [t('Refunds', '退款单')],
  returns: [t('Returns', '退货单')],
  exchanges: [t('Exchanges', '换货单')],
});

/** @returns {Words} */
export const cursorModeLabels = () => ({ full: [t('Full', '全量')], incremental: [t('Incremental', '增量')] });

/** @returns {Record<Cause, Wording>} */
export const causeLabels = () => ({
  network: [t('Network', '网络')],
  service: [t('Service fault', '对方故障')],
  'rate-limit': [t('Rate limit', '限流')],
  credentials: [t('Credentials', '凭据')],
  refused: [t('Refused', '被拒绝')],
  'not-found': [t('Not found', '未找到')],
  malformed: [t('Malformed', '数据有误')],
  settings: [t('Settings', '配置')],
  numbering: [t('Numbering', '取号')],
  crash: [t('Crash', '进程中断')],
  internal: [t('Internal', '内部错误')],
});

/** @param {Words} words @param {string | number} word */
export const labelOf = (words, word) => words[word]?.[0] ?? String(word);

/** @param {{words: Words, word: string | number}} props */
export const Badge = ({ words, word }) => html`
  <span class="badge ${words[word]?.[1] ?? ''}">${labelOf(words, word)}</span>`;

/** @param {Words} words @param {string[]} [chosen] @returns {Option[]} */
export const optionsOf = (words, chosen = Object.keys(words)) => chosen.map((word) => [word, labelOf(words, word)]);

/** @param {Option[]} options @returns {Option[]} */
export const orAll = (options) => [['', t('All', '全部')], ...options];
