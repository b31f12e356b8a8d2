// Building the page. Text only ever enters as text nodes, so a name can never become markup.

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @type {(selector: string) => HTMLElement[]} */
export const all = (selector) => Array.from(document.querySelectorAll(selector));

/** @type {(child: Child) => (Node | string)[]} */
function present(child) {
  if (Array.isArray(child)) return child.flatMap(present);
  if (typeof child === "number") return [String(child)];
  return child ? [child] : [];
}

/**
 * `element("button.primary", {onclick}, "Deal")`. A property named `--x` sets that CSS variable.
 * @type {<Kind extends string>(kind: Kind, properties?: Record<string, any>, ...children: Child[]) => ElementOf<Kind>}
 */
export function element(kind, properties = {}, ...children) {
  const [tag, ...classes] = kind.split(".");
  /** @type {any} */
  const node = document.createElement(tag);
  node.classList.add(...classes);
  for (const [name, value] of Object.entries(properties)) {
    if (name === "classes") for (const [key, on] of Object.entries(value)) node.classList.toggle(key, Boolean(on));
    else if (name.startsWith("--")) node.style.setProperty(name, value);
    else if (name.includes("-")) node.setAttribute(name, value);
    else node[name] = value;
  }
  node.append(...present(children));
  return node;
}

/** @type {(node: Element, ...children: Child[]) => void} */
export const fill = (node, ...children) => node.replaceChildren(...present(children));

/**
 * What is chosen in a node's controls. A number that is still being typed is the player's, and does not count.
 * @param {Node} node
 */
function choicesIn(node) {
  const controls = node instanceof Element ? node.querySelectorAll("input:not([type=number]:focus), select") : [];
  return new Map(Array.from(controls, (/** @type {any} */ { id, value, checked }) => [id, `${value} ${checked}`]));
}

/** @type {(old: Node, fresh: Node) => boolean} */
function looksAlike(old, fresh) {
  const wanted = choicesIn(fresh);
  return old.isEqualNode(fresh) && [...choicesIn(old)].every(([id, chosen]) => wanted.get(id) === chosen);
}

/**
 * As `fill`, for controls that may be in use. A child that has not changed stays, with its open list and its old
 * handlers. In one that has, the keyboard goes back to the control with the same id.
 * @type {(node: Element, ...children: Child[]) => void}
 */
export function refill(node, ...children) {
  const focused = node.contains(document.activeElement) && document.activeElement?.id;
  const old = [...node.children].filter((child) => child.tagName !== "LEGEND");
  const fresh = [...element("div", {}, children).children];
  fresh.forEach((child, index) => {
    if (!old[index]) node.append(child);
    else if (!looksAlike(old[index], child)) old[index].replaceWith(child);
  });
  for (const child of old.slice(fresh.length)) child.remove();
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
}

/** @type {(number: number, thing: string) => string} */
export const counted = (number, thing) => `${number} ${thing}${number === 1 ? "" : "s"}`;

/** @param {string} text */
export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** @param {string[]} names */
export const listed = (names) => new Intl.ListFormat("en-GB").format(names);

/** @param {number} length */
export const range = (length, first = 0) => Array.from({ length }, (_, index) => first + index);

/** @type {(node: Element, keyframes: Keyframe[], duration: number) => void} */
export function animate(node, keyframes, duration) {
  if (matchMedia("(prefers-reduced-motion: reduce)").matches) return;
  node.animate(keyframes, { duration, easing: "cubic-bezier(.2, .7, .2, 1)" });
}

/** @type {(node: Element) => Point} */
export function middle(node) {
  const box = node.getBoundingClientRect();
  return [box.x + box.width / 2, box.y + box.height / 2];
}
