// The latest status and the approvals that wait, which the banners and the pages share.
import { repeat } from '../kit/repeat.js';
import { get } from './api.js';

const EVERY_MS = 3000;
const watchers = new Set();
let latest = {};

async function look(signal) {
  const status = await get('status', signal);
  // The count is missing while the database, which holds the approvals, is away.
  return { status, ...(status.active_runs > 0 && await get('approvals', signal)) };
}

export const platform = {
  refresh: () => {},

  start(signal) {
    latest = {};
    this.refresh = repeat(signal, EVERY_MS, async () => {
      const next = await look(signal).catch((fault) => ({ ...latest, fault: fault.message }));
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
