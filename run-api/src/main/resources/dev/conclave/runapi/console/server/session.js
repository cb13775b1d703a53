// Holds the token: for the open tabs, or for the browser if the user asks. It is never a cookie, so no other site can use it.
const KEY = 'conclave.token';
const CALLER = 'conclave.caller';

/** Only for hiding what would be refused. The server decides. */
const ROLES_THAT_MAY = {
  run: ['admin', 'runner'],
  oversee: ['admin', 'auditor'],
  administer: ['admin'],
};

const ASK_OTHER_TABS_MS = 200;

/** Only pages of this origin can hear it. A new tab gets the token from an open one, and a logout reaches all. */
const tabs = new BroadcastChannel('conclave.session');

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
    tabs.postMessage({ ended: this.token, reason });
    this.reason = reason;
    [sessionStorage, localStorage].forEach(forget);
    changed();
  },

  /** Calls the listener once it is known who is logged in, and whenever that changes. */
  watch(listener) {
    const waiting = this.token ? undefined : setTimeout(listener, ASK_OTHER_TABS_MS);
    changed = () => {
      clearTimeout(waiting);
      listener();
    };
    addEventListener('storage', (event) => {
      if (event.key === KEY && !sessionStorage.getItem(KEY)) changed();
    });
    tabs.onmessage = ({ data }) => {
      if (data.wanted && this.token) tabs.postMessage({ token: this.token, caller: this.caller });
      if (data.token && !this.token) this.begin(data.token, data.caller, false);
      if (data.ended && data.ended === sessionStorage.getItem(KEY)) {
        this.reason = data.reason;
        forget(sessionStorage);
        changed();
      }
    };
    if (this.token) listener();
    else tabs.postMessage({ wanted: true });
  },
};

function forget(kept) {
  kept.removeItem(KEY);
  kept.removeItem(CALLER);
}
