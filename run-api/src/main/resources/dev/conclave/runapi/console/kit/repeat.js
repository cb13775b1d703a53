const SOONEST_MS = 200;

/**
 * Does the work now and then every `ms`, while the tab is visible, until the signal aborts or the work returns false.
 * Returns a function that asks for a turn soon. Turns never overlap, so an old answer cannot overwrite a newer one.
 */
export function repeat(signal, ms, work) {
  let timer;
  let busy = false;
  let asked = false;
  async function turn() {
    clearTimeout(timer);
    asked = busy;
    if (busy || signal.aborted || document.hidden) return;
    busy = true;
    const goOn = await work().finally(() => { busy = false; });
    if (goOn !== false) timer = setTimeout(turn, asked ? SOONEST_MS : ms);
  }
  document.addEventListener('visibilitychange', turn, { signal });
  turn();
  return turn;
}
