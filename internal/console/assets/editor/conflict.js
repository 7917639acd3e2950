import { html } from '../lib.js';
import { t } from '../preferences.js';
import { Differences, differences } from './differences.js';

/**
 * Applies the changes between base and draft to a newer version. The segments count as one setting.
 * @param {Rule} base @param {Rule} draft @param {Rule} newer @returns {Rule}
 */
function rebase(base, draft, newer) {
  const changed = Object.keys({ ...base, ...draft })
    .filter((name) => JSON.stringify(draft[name]) !== JSON.stringify(base[name]));
  return { ...newer, ...Object.fromEntries(changed.map((name) => [name, draft[name]])) };
}

/** @param {{base: Rule, draft: Rule, newer: Rule, onResolve: (draft: Rule) => void}} props */
export function Conflict({ base, draft, newer, onResolve }) {
  const merged = rebase(base, draft, newer);
  // Merge the other way round too. The results differ only in the settings that both sides changed.
  const overwritten = differences(rebase(base, newer, merged), merged);
  const clash = overwritten.length > 0;
  return html`<div class="notice warn stack" role="alert">
    <strong>${t('Not saved: this rule was changed while you were editing', '未保存：您编辑期间，此规则已被修改')}</strong>
    <${Differences} list=${differences(base, newer)} />
    ${clash && html`<div class="notice bad stack overwritten">
      <strong>${t('You both changed the same part. Keeping yours overwrites theirs:',
        '双方修改了同一部分。保留您的修改将覆盖对方的修改：')}</strong>
      <${Differences} list=${overwritten} />
    </div>`}
    <div class="row">
      <button type="button" onClick=${() => onResolve(merged)}>
        ${clash ? t('Overwrite theirs with mine', '用我的修改覆盖') : t('Put my changes on top', '在新版本上保留我的修改')}
      </button>
      <button type="button" onClick=${() => onResolve(newer)}>${t('Discard my changes', '放弃我的修改')}</button>
    </div>
  </div>`;
}
