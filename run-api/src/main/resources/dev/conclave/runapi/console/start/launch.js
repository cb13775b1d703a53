import { request } from '../server/api.js';

/**
 * Starts a run and goes to it. The draft remembers the key under which this very request was sent, so sending it again
 * after a lost reply gives the first run. Resolves to the run's id.
 */
export async function launch(path, body, kept) {
  const earlier = kept.read().sent;
  const key = earlier?.path === path && earlier.body === body ? earlier.key : crypto.getRandomValues(new Uint32Array(4)).join('-');
  kept.keep({ sent: { path, body, key } });
  const { id } = await (await request(path, { method: 'POST', body, headers: { 'Idempotency-Key': key } })).json();
  kept.drop();
  location.hash = `#/runs/${id}`;
  return id;
}
