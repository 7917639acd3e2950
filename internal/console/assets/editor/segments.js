import { html, Sortable, useLayoutEffect, useRef, useState } from '../lib.js';
import { t } from '../preferences.js';
import { Field } from '../ui/fields.js';
import { coloursOf } from './colours.js';
import { Inputs } from './inputs.js';
import { kindName, kinds } from './kinds.js';

/**
 * Keeps the segments at the given indexes, in that order. A check digit still covers the same segments.
 * @param {Segment[]} segments @param {number[]} order
 */
function rearrange(segments, order) {
  return order.map((from) => {
    const over = segments[from].over?.map((covered) => order.indexOf(covered)).filter((index) => index >= 0);
    return over ? { ...segments[from], over: over.length ? over.sort((a, b) => a - b) : undefined } : segments[from];
  });
}

/** @param {{segments: Segment[], index: number, onChange: (segment: Segment) => void}} props */
function Coverage({ segments, index, onChange }) {
  const indexes = [...segments.keys()];
  const over = segments[index].over ?? indexes.slice(0, index);
  /** @param {number} toggled */
  function toggle(toggled) {
    const covered = indexes.filter((i) => (i === toggled ? !over.includes(i) : over.includes(i)));
    onChange({ ...segments[index], over: covered });
  }
  return html`<fieldset class="row">
    <legend>${t('Covers', '校验范围')}</legend>
    ${segments.map((segment, i) => i !== index && html`
      <${Field} type="checkbox" label="${i + 1}. ${kindName(segment.type)}"
        value=${over.includes(i)} onChange=${() => toggle(i)} />`)}
  </fieldset>`;
}

/** @param {{segments: Segment[], onChange: (segments: Segment[]) => void}} props */
export function Segments({ segments, onChange }) {
  const list = useRef(/** @type {HTMLElement | null} */ (null));
  // Selects the control that takes the focus after the next redraw.
  const focusNext = useRef('');
  const [announcement, announce] = useState('');

  /** @param {number} from @param {number} to @param {string} control */
  function move(from, to, control) {
    if (to < 0 || to >= segments.length || to === from) return;
    const order = [...segments.keys()];
    order.splice(to, 0, ...order.splice(from, 1));
    focusNext.current = `li:nth-child(${to + 1}) .${control}`;
    const name = kindName(segments[from].type);
    announce(t(`${name} is now segment ${to + 1}`, `${name}已移到第 ${to + 1} 段`));
    onChange(rearrange(segments, order));
  }
  /** @param {number} index */
  function remove(index) {
    focusNext.current = `li:nth-child(${Math.max(index, 1)}) .up`;
    onChange(rearrange(segments, [...segments.keys()].filter((i) => i !== index)));
  }
  /** @param {SegmentType} type */
  function add(type) {
    focusNext.current = 'li:last-child :is(input, select)';
    onChange([...segments, { type, ...kinds()[type].start }]);
  }

  // Sortable is set up once, so it must reach the current move through a ref.
  const latestMove = useRef(move);
  latestMove.current = move;
  useLayoutEffect(() => {
    const sortable = new Sortable(/** @type {HTMLElement} */ (list.current), {
      handle: '.grip',
      forceFallback: true,
      /** @param {{item: Element, from: Element, oldIndex: number, newIndex: number}} drag */
      onEnd({ item, from, oldIndex, newIndex }) {
        // Preact owns the order of these nodes, so undo the drag and let it redraw.
        item.remove();
        from.insertBefore(item, from.children[oldIndex] ?? null);
        latestMove.current(oldIndex, newIndex, 'up');
      },
    });
    return () => sortable.destroy();
  }, []);
  useLayoutEffect(() => {
    if (!focusNext.current) return;
    const control = /** @type {HTMLElement | null | undefined} */ (list.current?.querySelector(focusNext.current));
    control?.focus();
    focusNext.current = '';
  });

  const colours = coloursOf(segments);
  const numbered = segments.some(({ type }) => type === 'SEQUENCE');
  const types = /** @type {SegmentType[]} */ (Object.keys(kinds()));
  const addable = types.filter((type) => !(numbered && type === 'SEQUENCE'));
  return html`<ol class="segments" ref=${list}>${segments.map((segment, index) => {
    const name = kindName(segment.type);
    const replace = (/** @type {Segment} */ changed) => onChange(segments.with(index, changed));
    return html`<li key=${index} data-kind=${segment.type} data-colour=${colours[index]}>
      <div class="grip" title=${t('Drag to reorder', '拖动以排序')}>${index + 1}. ${name}</div>
      <div class="settings">
        <${Inputs} inputs=${kinds()[segment.type].inputs} values=${segment} onChange=${replace} />
        ${segment.type === 'CHECK' && html`<${Coverage} segments=${segments} index=${index} onChange=${replace} />`}
      </div>
      <div class="moves">
        <button type="button" class="quiet up" aria-label=${t(`Move ${name} up`, `上移${name}`)}
          aria-disabled=${index === 0} onClick=${() => move(index, index - 1, 'up')}>↑</button>
        <button type="button" class="quiet down" aria-label=${t(`Move ${name} down`, `下移${name}`)}
          aria-disabled=${index === segments.length - 1} onClick=${() => move(index, index + 1, 'down')}>↓</button>
        <button type="button" class="quiet" aria-label=${t(`Remove ${name}`, `移除${name}`)}
          onClick=${() => remove(index)}>×</button>
      </div>
    </li>`;
  })}</ol>
  <div class="row palette" role="group" aria-label=${t('Add a segment', '添加分段')}>
    ${addable.map((type) => html`
      <button type="button" key=${type} class="tinted" data-colour=${type} onClick=${() => add(type)}>
        + ${kindName(type)}
      </button>`)}
  </div>
  <p class="unseen" aria-live="polite">${announcement}</p>`;
}
