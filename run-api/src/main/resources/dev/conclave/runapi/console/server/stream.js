import { request } from './api.js';

const RETRY_MS = 1500;

/**
 * Gives a run's events to `onEvents`, in order and once each, and resumes after any break. Resolves after run.finished
 * or when the signal aborts, and rejects if the server refuses for good.
 *
 * A hidden tab lets go of its stream: a browser has six connections to a server, and six open runs would take them all.
 */
export async function followRun(id, signal, onEvents) {
  let last = null;
  while (!signal.aborted) {
    const connection = new AbortController();
    const either = AbortSignal.any([signal, connection.signal]);
    document.addEventListener('visibilitychange', () => connection.abort(), { signal: either });
    try {
      if (!document.hidden) {
        const headers = last ? { 'Last-Event-ID': last.seq } : {};
        for await (const events of batches(await request(`runs/${id}/events`, { signal: either, headers }))) {
          last = events.at(-1);
          onEvents(events);
        }
      }
    } catch (fault) {
      if (fault.lasting) throw fault;
    } finally {
      connection.abort();
    }
    if (last?.type === 'run.finished') return;
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
}

/** The server writes each event as one `data:` line. */
async function* batches(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = '';
  for (let piece = await reader.read(); !piece.done; piece = await reader.read()) {
    const lines = (rest + piece.value).split('\n');
    rest = lines.pop();
    const events = lines.filter((line) => line.startsWith('data:')).map((line) => JSON.parse(line.slice('data:'.length)));
    if (events.length > 0) yield events;
  }
}
