import { useEffect, useRef, useState } from '../lib.js';

/** How many milliseconds to wait after a keystroke before asking the API. */
export const typingPause = 180;

/**
 * Loads whenever the inputs change. The last result is kept meanwhile, and a reply to older inputs is dropped.
 * @template T
 * @param {() => Promise<T>} load @param {unknown[]} inputs @param {number} [delay]
 * @returns {Load<T>}
 */
export function useLoad(load, inputs, delay = 0) {
  const [attempt, setAttempt] = useState(0);
  const [result, setResult] = useState(/** @type {{data?: T, error?: Failure, key?: string}} */ ({}));
  const key = JSON.stringify([attempt, inputs]);
  useEffect(() => {
    let current = true;
    const timer = setTimeout(async () => {
      const outcome = await load().then((data) => ({ data }), (error) => ({ error }));
      if (current) setResult({ ...outcome, key });
    }, result.key ? delay : 0);
    return () => {
      current = false;
      clearTimeout(timer);
    };
  }, [key]);
  return {
    data: result.data,
    error: result.error,
    pending: result.key !== key,
    reload: () => setAttempt((n) => n + 1),
  };
}

/** Runs one action at a time, so that a double click acts once. */
export function useAction() {
  const running = useRef(false);
  const [state, setState] = useState(/** @type {{busy?: boolean, error?: Failure}} */ ({}));
  /** @param {() => Promise<unknown>} action */
  async function run(action) {
    if (running.current) return;
    running.current = true;
    setState({ busy: true });
    setState(await action().then(() => ({}), (error) => ({ error })));
    running.current = false;
  }
  return { ...state, run, clear: () => setState({}) };
}
