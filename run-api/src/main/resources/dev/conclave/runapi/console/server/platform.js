// The latest answer of GET /status, which the banner and the pages share.
import { repeat } from '../kit/repeat.js';
import { get } from './api.js';

const EVERY_MS = 3000;
const watchers = new Set();
let latest = {};

export const platform = {
  refresh: () => {},

  start(signal) {
    latest = {};
    this.refresh = repeat(signal, EVERY_MS, async () => {
      const next = await get('status', signal).then((status) => ({ status }), (fault) => ({ ...latest, fault: fault.message }));
      if (signal.aborted) return;
      latest = next;
      watchers.forEach((watcher) => watcher(latest));
    });
  },

  watch(signal, watcher) {
    watchers.add(watcher);
    signal.addEventListener('abort', () => watchers.delete(watcher));
    watcher(latest);
  },
};
