// Holds the token: for this tab, or for the browser if the user asks. It is never a cookie, so no other site can use it.
const KEY = 'conclave.token';
let changed = () => {};

export const session = {
  /** Why the last session ended, if the user did not end it. */
  reason: null,

  get token() {
    return sessionStorage.getItem(KEY) ?? localStorage.getItem(KEY);
  },

  begin(token, remember) {
    (remember ? localStorage : sessionStorage).setItem(KEY, token);
    changed();
  },

  end(reason = null) {
    this.reason = reason;
    sessionStorage.removeItem(KEY);
    localStorage.removeItem(KEY);
    changed();
  },

  onChange(listener) {
    changed = listener;
    addEventListener('storage', (event) => {
      if (event.key === KEY && !sessionStorage.getItem(KEY)) listener();
    });
  },
};
