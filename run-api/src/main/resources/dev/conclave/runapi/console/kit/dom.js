// The only way in which the console makes elements. A string always becomes a text node.

const COLOUR = /\x1b\[[0-9;]*m|\r(?=\n|$)/g;
const HIDDEN = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;

/** Drops terminal colours, and spells out the characters that could hide or reorder text. */
function visible(text) {
  const code = (character) => character.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0');
  return text.replace(COLOUR, '').replace(HIDDEN, (character) => `‹U+${code(character)}›`);
}

/** Children may be nested lists. Null, undefined, false and '' stand for nothing. */
function nodes(children) {
  return [children].flat(Infinity)
    .filter((child) => child != null && child !== false && child !== '')
    .map((child) => (child instanceof Node ? child : visible(String(child))));
}

/** h('a.button', {href}, 'Text'). Among the attributes, `on…` adds a listener and `vars` sets CSS variables. */
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split('.');
  const element = document.createElement(tag);
  element.classList.add(...classes);
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (value == null || value === false) continue;
    if (name.startsWith('on')) element.addEventListener(name.slice(2), value);
    else if (name === 'vars') Object.entries(value).forEach(([key, to]) => element.style.setProperty(`--${key}`, to));
    else element.setAttribute(name, value === true ? '' : value);
  }
  element.append(...nodes(rest));
  return element;
}

/** Replaces the children. The keyboard's focus moves to the new element with the same `data-key`. */
export function fill(element, ...children) {
  const key = element.contains(document.activeElement) && document.activeElement.dataset.key;
  element.replaceChildren(...nodes(children));
  if (key) element.querySelector(`[data-key="${CSS.escape(key)}"]`)?.focus({ preventScroll: true });
}

/** An element that is drawn again only when its data differs, so that a selection survives a refresh. */
export function slot(selector, draw) {
  const element = h(selector);
  let drawn = null;
  return {
    element,
    set(data) {
      const text = JSON.stringify(data);
      if (text !== drawn) fill(element, draw(data));
      drawn = text;
    },
  };
}
