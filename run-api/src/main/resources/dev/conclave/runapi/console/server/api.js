// The REST API. Every request goes through fetch, since nothing else can carry the Authorization header.
import { h } from '../kit/dom.js';
import { session } from './session.js';

const SAVE_MS = 60_000;

/** A problem document, or with status 0 the lack of any answer. */
class ApiError extends Error {
  constructor(status, { detail, errors = [] }) {
    super(detail ?? `The server answered with status ${status}.`);
    this.status = status;
    this.errors = errors;
  }

  /** Whether the same request would be refused again. */
  get lasting() {
    return this.status >= 400 && this.status < 500 && this.status !== 429;
  }
}

export async function request(path, { token = session.token, headers, ...options } = {}) {
  const response = await fetch(`api/v1/${path}`, { ...options, headers: { ...headers, Authorization: `Bearer ${token}` } })
    .catch(() => { throw new ApiError(0, { detail: 'The server does not answer.' }); });
  if (response.ok) return response;
  if (response.status === 401 && token === session.token) session.end('The server no longer takes your token. Log in again.');
  throw new ApiError(response.status, await response.json().catch(() => ({})));
}

export const get = async (path, signal) => (await request(path, { signal })).json();

export const post = async (path, body) => (await request(path, { method: 'POST', body })).json();

export const postJson = (path, fields) => post(path, JSON.stringify(fields));

export const remove = (path) => request(path, { method: 'DELETE' });

export const put = async (path, fields) => (await request(path, { method: 'PUT', body: JSON.stringify(fields) })).json();

export const artifactText = async (sha256, signal) =>
  (await request(`artifacts/${encodeURIComponent(sha256)}`, { signal })).text();

/** Saves under a type that no browser shows as a page, since a blob's address has the console's origin. */
export async function download(path, name) {
  const content = await (await request(path)).blob();
  const href = URL.createObjectURL(new Blob([content], { type: 'application/octet-stream' }));
  h('a', { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), SAVE_MS);
}

/** The run file that a run.accepted event holds, whole. */
export async function runFileOf({ run_accepted: { run_file: file } }, signal) {
  return typeof file === 'string' ? file : artifactText(file.sha256, signal);
}
