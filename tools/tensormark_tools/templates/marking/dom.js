// Building elements. Text is always inserted as text.

export const byId = (id) => document.getElementById(id);

/** An element such as h("button.quiet", {onclick}, "Text"). Falsy children are left out. */
export function h(selector, properties, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = Object.assign(document.createElement(tag), properties);
  element.classList.add(...classes.filter(Boolean));
  return fill(element, ...children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(3).filter(Boolean));
  return element;
}

const drawnFrom = new WeakMap();

/** Fill an element unless it already shows `data`, which keeps its focus, clicks and scrolling. */
export function draw(element, data, build) {
  const text = JSON.stringify(data);
  if (drawnFrom.get(element) === text) return;
  drawnFrom.set(element, text);
  fill(element, build());
}

/** Show HTML that the server has sanitised. */
export function prose(html) {
  const element = Object.assign(h("div"), { innerHTML: html });
  for (const link of element.querySelectorAll("a")) link.target = "_blank";
  return element;
}

export const key = (name) => h("kbd", {}, name);
export const isTyping = () => document.activeElement?.matches("input:not([type=checkbox]), textarea, main form *") ?? false;
export const count = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;

let toastTimer;

export function toast(text) {
  Object.assign(byId("toast"), { textContent: text, hidden: false });
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (byId("toast").hidden = true), 4000);
}

/** Resolves to whether the marker agrees. Enter does, and Escape does not. */
export function confirmed(text) {
  const dialog = byId("confirm");
  dialog.querySelector("p").textContent = text;
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => (dialog.onclose = () => resolve(dialog.returnValue === "yes")));
}

/** A small form that Enter submits (Ctrl+Enter in a text area) and Escape cancels. */
export function form(submit, cancel, ...children) {
  const onsubmit = (event) => {
    event.preventDefault();
    submit(event.target.elements);
  };
  const onkeydown = (event) => {
    if (event.key === "Escape") cancel();
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
      event.preventDefault();
      event.currentTarget.requestSubmit();
    }
  };
  return h("form", { onsubmit, onkeydown, autocomplete: "off" }, children);
}
