import { html, useId } from '../lib.js';
import { formatCount, t } from '../preferences.js';

/** @param {() => unknown} action */
export const submitting = (action) => (/** @type {Event} */ event) => {
  event.preventDefault();
  action();
};

/**
 * Reads a typed integer. One that may exceed 2^53 stays a string. So does invalid text, for the API to report.
 * @param {string} text
 */
function readInteger(text) {
  if (text.trim() === '') return undefined;
  return /^\d{1,15}$/.test(text) ? Number(text) : text;
}

/**
 * A labelled input, or a menu if it has options.
 * @param {{label: string, value: any, onChange: (value: any) => void,
 *   hint?: string, type?: string, options?: Option[]}} props
 */
export function Field({ label, value, onChange, hint, type = 'text', options, ...attributes }) {
  const id = useId();
  const shared = { id, 'aria-describedby': hint && `${id}-hint`, ...attributes };
  /** @param {FieldEvent} event */
  const change = ({ currentTarget: input }) => {
    if (options) onChange(options.find(([option]) => String(option) === input.value)?.[0]);
    else if (type === 'checkbox') onChange(input.checked);
    else onChange(type === 'integer' ? readInteger(input.value) : input.value);
  };
  const typed = {
    checkbox: { type, checked: Boolean(value) },
    integer: { inputmode: 'numeric', pattern: '[0-9]*', value: value ?? '' },
  }[type] ?? { type, value: value ?? '' };
  return html`<div class=${type === 'checkbox' ? 'field tick' : 'field'}>
    <label for=${id}>${label}</label>
    ${options
      ? html`<select ...${shared} value=${String(value ?? options[0][0])} onChange=${change}>
          ${options.map(([option, text]) => html`<option value=${String(option)}>${text}</option>`)}
        </select>`
      : html`<input ...${shared} ...${typed} autocomplete="off" spellcheck=${false} onInput=${change} />`}
    ${hint && html`<small id="${id}-hint">${hint}</small>`}
  </div>`;
}

/** @param {Rule} rule */
export const businessFields = (rule) => rule.segments.filter(({ type, field }) => type === 'BIZ_FIELD' && field);

/**
 * Leaves out what is blank, and the values of fields that the rule no longer prints.
 * @param {Rule} rule @param {RequestValues} values @returns {RequestValues}
 */
export function requestFor(rule, values) {
  const printed = Object.entries(values.bizParams ?? {})
    .filter(([name, value]) => value && businessFields(rule).some(({ field }) => field === name));
  return { bizDate: values.bizDate || undefined, bizParams: printed.length ? Object.fromEntries(printed) : undefined };
}

/**
 * The date and the business fields that a request to this rule can carry.
 * @param {{rule: Rule, values: RequestValues, onChange: (values: RequestValues) => void, required?: boolean}} props
 */
export function RequestFields({ rule, values, onChange, required }) {
  const typed = new Map(Object.entries(values.bizParams ?? {}));
  /** @param {string} field @param {string} value */
  const setParam = (field, value) => onChange({ ...values, bizParams: { ...values.bizParams, [field]: value } });
  return html`${businessFields(rule).map(({ field }) => html`
    <${Field} label=${field} value=${typed.get(field)} required=${required}
      onChange=${(/** @type {string} */ value) => setParam(field, value)} />`)}
    <${Field} label=${t('Document date', '单据日期')} type="date" value=${values.bizDate}
      hint=${t('Blank means now', '留空表示现在')}
      onChange=${(/** @type {string} */ bizDate) => onChange({ ...values, bizDate })} />`;
}

/** @param {{page: number, size: number, total: number, atLeast?: boolean, onChange: (page: number) => void}} props */
export function Pager({ page, size, total, atLeast, onChange }) {
  if (total <= size && page === 1) return null;
  const range = `${formatCount((page - 1) * size + 1)}–${formatCount(Math.min(page * size, total))}`;
  const count = formatCount(total) + (atLeast ? '+' : '');
  return html`<div class="row pager">
    <span class="muted">${t(`${range} of ${count}`, `第 ${range} 条，共 ${count} 条`)}</span>
    <button disabled=${page === 1} onClick=${() => onChange(page - 1)}>${t('Previous', '上一页')}</button>
    <button disabled=${page * size >= total} onClick=${() => onChange(page + 1)}>${t('Next', '下一页')}</button>
  </div>`;
}
