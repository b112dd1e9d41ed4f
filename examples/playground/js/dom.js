// Builds the page from nodes. A string always becomes text, never markup.

/** @typedef {Record<string, string | number | boolean>} Attributes */

/**
 * @param {string} name A tag, and any classes: `span.badge`.
 * @param {(Node | string)[]} children
 */
export function html(name, ...children) {
  const [tag = "", ...classes] = name.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  element.append(...children);
  return element;
}

/**
 * @param {string} tag
 * @param {Attributes} attributes
 * @param {(Node | string)[]} children
 */
export function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  element.append(...children);
  return set(element, attributes);
}

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes
 */
export function set(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  return element;
}

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {string} id */
export function inputById(id) {
  return /** @type {HTMLInputElement} */ (byId(id));
}

/**
 * Changes only what differs, so that a refresh keeps selected text and focus. An old element may
 * stand in for a new one, so none of them may have listeners.
 * @param {Element} parent
 * @param {Node[]} children
 */
export function update(parent, children) {
  const olds = [...parent.childNodes];
  children.forEach((child, index) => {
    const old = olds[index];
    if (!old) return parent.append(child);
    if (old.isEqualNode(child)) return undefined;
    if (!(old instanceof Element && child instanceof Element && old.tagName === child.tagName)) {
      return old.replaceWith(child);
    }
    for (const name of old.getAttributeNames()) if (!child.hasAttribute(name)) old.removeAttribute(name);
    for (const { name, value } of child.attributes) old.setAttribute(name, value);
    return update(old, [...child.childNodes]);
  });
  while (parent.childNodes.length > children.length) parent.lastChild?.remove();
}

/**
 * Fills `group` with buttons, of which one is pressed. Each has its name as its value.
 * @param {Element} group
 * @param {string[]} names
 * @param {string | undefined} chosen
 */
export function offer(group, names, chosen) {
  const buttons = names.map((name) =>
    set(html("button", name), { value: name, "aria-pressed": name === chosen }),
  );
  update(group, buttons);
}

/**
 * @param {Element} group
 * @param {(value: string) => void} listener Hears the value of a button that is pressed in it.
 */
export function onChoice(group, listener) {
  group.addEventListener("click", ({ target }) => {
    const button = /** @type {Element} */ (target).closest("button");
    if (button) listener(button.value);
  });
}

/**
 * Scrolls a list, and never the page, until an item of it is in sight.
 * @param {HTMLElement} list
 * @param {Element | null | undefined} item
 */
export function reveal(list, item) {
  if (!item) return;
  const [outer, inner] = [list.getBoundingClientRect(), item.getBoundingClientRect()];
  list.scrollTop += Math.min(inner.top - outer.top, Math.max(inner.bottom - outer.bottom, 0));
  list.scrollLeft += Math.min(inner.left - outer.left, Math.max(inner.right - outer.right, 0));
}
