import { html, useState } from '../lib.js';
import { t } from '../preferences.js';
import { workflowLink } from '../routes.js';
import { Table } from '../ui/display.js';
import { useLoad } from '../ui/hooks.js';
import { Loaded } from '../ui/problem.js';

const pageSize = 20;

/**
 * Draws the tab that the address names. The tab loses its state whenever the address changes.
 * @param {{workflow: string, query: URLSearchParams, tabs: [name: string, label: string, content: Children][]}} props
 */
export function Tabs({ workflow, query, tabs }) {
  const [shown, , content] = tabs.find(([name]) => name === query.get('tab')) ?? tabs[0];
  return html`<nav class="tabs">${tabs.map(([name, label]) => html`
      <a href=${workflowLink(workflow, name)} aria-current=${name === shown ? 'page' : undefined}>${label}</a>`)}</nav>
    <div class="stack" key=${String(query)}>${content}</div>`;
}

/**
 * Holds a form's values, and gives each field its props.
 * @template {Record<string, string>} T
 * @param {T} initial
 */
export function useValues(initial) {
  const [values, setValues] = useState(initial);
  /** @param {keyof T} name */
  const bind = (name) => ({
    value: values[name],
    onChange: (/** @type {string} */ value) => setValues({ ...values, [name]: value }),
  });
  return { values, setValues, bind };
}

/**
 * Reads one page at a time, and goes back to the first page when the filter changes.
 * @template T
 * @param {(filter: object) => Promise<CursorPage<T>>} readPage @param {object} filter
 */
export function usePages(readPage, filter) {
  const signature = JSON.stringify(filter);
  const [trail, setTrail] = useState({ signature, cursors: /** @type {string[]} */ ([]) });
  if (trail.signature !== signature) setTrail({ signature, cursors: [] });
  const cursors = trail.signature === signature ? trail.cursors : [];
  const load = useLoad(() => readPage({ ...filter, cursor: cursors.at(-1), limit: pageSize }), [filter, cursors]);
  const next = load.data?.cursor;
  return {
    ...load,
    previous: cursors.length ? () => setTrail({ signature, cursors: cursors.slice(0, -1) }) : undefined,
    next: next ? () => setTrail({ signature, cursors: [...cursors, next] }) : undefined,
  };
}

/** @param {{load: {reload: () => void}}} props */
export const Refresh = ({ load }) => html`<button type="button" onClick=${load.reload}>${t('Refresh', '刷新')}</button>`;

/**
 * A table of what usePages reads, under its filters.
 * @template T
 * @param {{pages: ReturnType<typeof usePages<T>>, label: string, headings: string[],
 *   row: (item: T) => Children, children?: Children}} props
 */
export function PagedTable({ pages, label, headings, row, children }) {
  /** @param {string} text @param {() => void} [turn] */
  const pageButton = (text, turn) => html`
    <button aria-disabled=${String(!turn)} onClick=${() => !pages.pending && turn?.()}>${text}</button>`;
  return html`<div class="fields filters">${children}<${Refresh} load=${pages} /></div>
    <${Loaded} load=${pages}>${(/** @type {CursorPage<T>} */ { list, cursor }) => (list.length
      ? html`<${Table} label=${label} headings=${headings}>${list.map(row)}<//>`
      : html`<p class="empty">${cursor
        ? t('None so far. There are older ones to search.', '暂未找到，可继续查找更早的记录。')
        : t('There are none.', '没有记录。')}</p>`)}<//>
    ${(pages.previous || pages.next) && html`<div class="row pager">
      ${pageButton(t('Previous', '上一页'), pages.previous)}${pageButton(t('Next', '下一页'), pages.next)}
    </div>`}`;
}

/** @param {{title: string, text: string}} props */
export const Listing = ({ title, text }) => html`<h3>${title}</h3><pre tabindex="0">${text}</pre>`;

/** @param {{title: string, value: unknown}} props */
export const Data = ({ title, value }) => html`<${Listing} title=${title} text=${JSON.stringify(value, null, 2)} />`;
