// What was typed and not yet sent. It outlasts a reload, a closed tab and an expired token, but not a logout.
import { session } from '../server/session.js';

const PREFIX = 'conclave.draft.';

export function draft(name) {
  const key = `${PREFIX}${session.caller.id}.${name}`;
  const read = () => JSON.parse(localStorage.getItem(key)) ?? {};
  return {
    read,
    keep: (changes) => localStorage.setItem(key, JSON.stringify({ ...read(), ...changes })),
    drop: () => localStorage.removeItem(key),
  };
}

export function dropDrafts() {
  Object.keys(localStorage).filter((key) => key.startsWith(PREFIX)).forEach((key) => localStorage.removeItem(key));
}

/** Keeps a field's text in a draft, and brings back what the draft has. */
export function drafted(field, kept) {
  const { control } = field;
  control.value = kept.read()[control.id] ?? control.value;
  control.addEventListener('input', () => kept.keep({ [control.id]: control.value }));
  return field;
}
