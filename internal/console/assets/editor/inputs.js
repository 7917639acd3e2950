import { html } from '../lib.js';
import { t } from '../preferences.js';
import { Field } from '../ui/fields.js';

/**
 * Edits an object's properties, with the rarely needed ones under "More options".
 * @param {{inputs: Input[], values: Record<string, any>, onChange: (values: any) => void}} props
 */
export function Inputs({ inputs, values, onChange }) {
  /** @param {Input} input */
  const field = (input) => html`<${Field} key=${input.name} ...${{ ...input, rare: undefined }}
    value=${values[input.name]}
    onChange=${(/** @type {unknown} */ value) => onChange({ ...values, [input.name]: value })} />`;
  const rare = inputs.filter((input) => input.rare);
  return html`<div class="fields">${inputs.filter((input) => !input.rare).map(field)}</div>
    ${rare.length > 0 && html`<details>
      <summary>${t('More options', '更多选项')}</summary>
      <div class="fields">${rare.map(field)}</div>
    </details>`}`;
}
