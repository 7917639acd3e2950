import { html } from '../lib.js';
import { t } from '../preferences.js';
import { kindName, kinds, ruleInputs, statusOptions } from './kinds.js';

/** @typedef {{what: string, before: string, after: string}} Difference */

/** @param {Input} input @param {unknown} value */
function show(input, value) {
  if (input.type === 'checkbox') return value ? t('Yes', '是') : t('No', '否');
  if (input.options) return input.options.find(([option]) => option === value)?.[1] ?? input.options[0][1];
  return Array.isArray(value) ? value.map((index) => index + 1).join(', ') : String(value ?? '');
}

/**
 * @param {Input[]} inputs @param {Record<string, any>} before @param {Record<string, any>} after
 * @returns {Difference[]}
 */
const compare = (inputs, before, after, prefix = '') => inputs.map((input) => ({
  what: prefix + input.label,
  before: show(input, before[input.name]),
  after: show(input, after[input.name]),
}));

/** @param {Segment} segment @returns {Input[]} */
const segmentInputs = ({ type }) => [...kinds()[type].inputs, { name: 'over', label: t('Covers', '校验范围') }];

/** @param {Segment} segment */
function describe(segment) {
  const values = segmentInputs(segment)
    .filter(({ name }) => segment[name])
    .map((input) => show(input, segment[input.name]));
  return `${kindName(segment.type)} (${values.join(', ')})`;
}

/** @param {Rule} before @param {Rule} after @returns {Difference[]} */
function segmentDifferences({ segments: before }, { segments: after }) {
  const sameKinds = String(before.map(({ type }) => type)) === String(after.map(({ type }) => type));
  const all = sameKinds
    ? after.flatMap((segment, i) => {
      const prefix = `${i + 1}. ${kindName(segment.type)} · `;
      return compare(segmentInputs(segment), before[i], segment, prefix);
    })
    : [{ what: t('Segments', '分段'), before: before.map(describe).join(' + '), after: after.map(describe).join(' + ') }];
  return all.filter((difference) => difference.before !== difference.after);
}

/** @param {Rule} before @param {Rule} after @returns {Difference[]} */
export function differences(before, after) {
  /** @type {Input[]} */
  const inputs = [
    ...ruleInputs(),
    { name: 'status', label: t('Status', '状态'), options: statusOptions() },
    { name: 'closedThrough', label: t('Closed through', '关账至') },
  ];
  const settings = compare(inputs, before, after).filter((difference) => difference.before !== difference.after);
  return [...settings, ...segmentDifferences(before, after)];
}

/** @param {{list: Difference[]}} props */
export const Differences = ({ list }) => html`<ul class="differences">${list.map(({ what, before, after }) => html`<li>
  <span>${what}</span> <del>${before || t('none', '无')}</del> → <ins>${after || t('none', '无')}</ins>
</li>`)}</ul>`;
