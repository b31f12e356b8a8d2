// Building the page. Text only ever enters as text nodes, so a name can never become markup.

/** @type {(id: string) => any} */
export const byId = (id) => document.getElementById(id);

const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

/** `element("button.primary", {onclick}, "Deal")`. A property named `--x` sets that CSS variable. */
export function element(kind, properties = {}, ...children) {
  const [tag, ...classes] = kind.split(".");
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

export const fill = (node, ...children) => node.replaceChildren(...present(children));

export const counted = (number, thing) => `${number} ${thing}${number === 1 ? "" : "s"}`;

export const capitalised = (text) => text[0].toUpperCase() + text.slice(1);

export const range = (length, first = 0) => Array.from({ length }, (_, index) => first + index);

export function animate(node, keyframes, duration) {
  if (matchMedia("(prefers-reduced-motion: reduce)").matches) return;
  node.animate(keyframes, { duration, easing: "cubic-bezier(.2, .7, .2, 1)" });
}

export function middle(node) {
  const box = node.getBoundingClientRect();
  return [box.x + box.width / 2, box.y + box.height / 2];
}

let toastTimer;

export function toast(message) {
  Object.assign(byId("toast"), { textContent: capitalised(message), hidden: false });
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (byId("toast").hidden = true), 6000);
}

/** An event handler whose failure the player gets to read. */
export const reporting =
  (work) =>
  async (...values) => {
    try {
      await work(...values);
    } catch (error) {
      if (error.status === undefined) throw error;
      toast(error.message);
    }
  };

/** Call `keys[key]` for each key pressed outside a form field, until `signal` aborts. */
export function onKeys(keys, signal) {
  const handle = (event) => {
    const action = keys[event.key.length === 1 ? event.key.toLowerCase() : event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, select")) return;
    event.preventDefault();
    action();
  };
  document.addEventListener("keydown", handle, { signal });
}
