// The vendored libraries, with types for the type check.
import * as preact from './vendor/preact.js';
import * as hooks from './vendor/hooks.js';
import htm from './vendor/htm.js';
import sortable from './vendor/sortable.js';

export const { h, render } = /** @type {typeof import('preact')} */ (/** @type {unknown} */ (preact));
export const { useEffect, useId, useLayoutEffect, useRef, useState } =
  /** @type {typeof import('preact/hooks')} */ (/** @type {unknown} */ (hooks));

/** @type {(strings: TemplateStringsArray, ...values: unknown[]) => import('preact').VNode} */
export const html = /** @type {Function} */ (htm).bind(h);

/** @typedef {new (list: HTMLElement, options: object) => {destroy(): void}} SortableClass */
export const Sortable = /** @type {SortableClass} */ (/** @type {unknown} */ (sortable));
