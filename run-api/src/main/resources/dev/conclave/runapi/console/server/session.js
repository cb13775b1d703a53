// Holds the token: for this tab, or for the browser if the user asks. It is never a cookie, so no other site can use it.
const KEY = 'conclave.token';
const CALLER = 'conclave.caller';

/** Only for hiding what would be refused. The server decides. */
const ROLES_THAT_MAY = {
  run: ['admin', 'runner'],
  oversee: ['admin', 'auditor'],
  administer: ['admin'],
};

let changed = () => {};

const storage = () => (sessionStorage.getItem(KEY) === null ? localStorage : sessionStorage);

export const session = {
  /** Why the last session ended, if the user did not end it. */
  reason: null,

  get token() {
    return this.caller && storage().getItem(KEY);
  },

  /** The answer of GET /whoami, {id, role, profiles}. It is kept with the token, whose role never changes. */
  get caller() {
    return JSON.parse(storage().getItem(CALLER));
  },

  /** `run` is to start and steer runs, `oversee` to read everything, and `administer` to change the server. */
  may(action) {
    return ROLES_THAT_MAY[action].includes(this.caller?.role);
  },

  begin(token, caller, remember) {
    this.reason = null;
    forget(sessionStorage);
    const kept = remember ? localStorage : sessionStorage;
    kept.setItem(CALLER, JSON.stringify(caller));
    kept.setItem(KEY, token);
    changed();
  },

  end(reason = null) {
    this.reason = reason;
    [sessionStorage, localStorage].forEach(forget);
    changed();
  },

  onChange(listener) {
    changed = listener;
    addEventListener('storage', (event) => {
      if (event.key === KEY && !sessionStorage.getItem(KEY)) listener();
    });
  },
};

function forget(kept) {
  kept.removeItem(KEY);
  kept.removeItem(CALLER);
}
