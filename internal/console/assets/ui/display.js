import { html, useEffect, useState } from '../lib.js';
import { ruleStatuses } from '../constants.js';
import { t } from '../preferences.js';
import { coloursOf } from '../editor/colours.js';
import { kindName } from '../editor/kinds.js';

/**
 * A code in large type, with each segment in its colour and named beneath.
 * @param {{code: string, texts: string[], segments?: Segment[]}} props
 */
export function ColouredCode({ code, texts, segments = [] }) {
  // The characters that belong to no segment are the separators, which all have the same length.
  const gap = texts.length > 1 ? (code.length - texts.join('').length) / (texts.length - 1) : 0;
  const separator = code.slice(texts[0].length, texts[0].length + gap);
  const colours = coloursOf(segments);
  return html`<div class="coloured" data-code=${code}>${texts.map((text, index) => html`
    ${index > 0 && separator && html`<span class="part"><code>${separator}</code></span>`}
    <span class="part tinted" data-colour=${colours[index]}>
      <code>${text}</code>${segments[index] && html`<small>${kindName(segments[index].type)}</small>`}
    </span>`)}</div>`;
}

/** @param {{label: string, headings: string[], children: Children}} props */
export const Table = ({ label, headings, children }) => html`
  <div class="scroll" role="region" aria-label=${label} tabindex="0">
    <table>
      <thead><tr>${headings.map((heading) => html`<th scope="col">
        ${heading || html`<span class="unseen">${t('Actions', '操作')}</span>`}
      </th>`)}</tr></thead>
      <tbody>${children}</tbody>
    </table>
  </div>`;

/** @param {{rule: Rule}} props */
export const Status = ({ rule }) => (rule.status === ruleStatuses.disabled
  ? html`<span class="badge">${t('Disabled', '已停用')}</span>`
  : html`<span class="badge good">${t('Enabled', '已启用')}</span>`);

/** @param {{text: string}} props */
export function CopyButton({ text }) {
  const [copied, setCopied] = useState(/** @type {boolean | undefined} */ (undefined));
  useEffect(() => setCopied(undefined), [text]);
  async function copy() {
    try {
      await navigator.clipboard.writeText(text);
      setCopied(true);
    } catch {
      // Browsers withhold the clipboard from plain HTTP, except on loopback.
      setCopied(false);
    }
  }
  const outcome = copied ? t('Copied', '已复制') : t('Select the text to copy it', '请选中文本后手动复制');
  return html`<button type="button" aria-live="polite" onClick=${copy}>
    ${copied === undefined ? t('Copy', '复制') : outcome}
  </button>`;
}
