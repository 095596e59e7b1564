// Brings part of the page in line with a fresh copy. Elements that are still there stay the same
// elements, and so keep their focus, selection and scroll position.

export function patch(element, fresh) {
  if (element.isEqualNode(fresh)) return;
  for (const name of element.getAttributeNames()) {
    // Whether something is unfolded is the reader's choice.
    if (name !== "open" && !fresh.hasAttribute(name)) element.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (element.getAttribute(name) !== value) element.setAttribute(name, value);
  }

  const spare = Map.groupBy(element.children, identity);
  const wanted = [...fresh.childNodes].map((node) => {
    const kept = node instanceof Element && spare.get(identity(node))?.shift();
    if (kept) patch(kept, node);
    return kept || node;
  });
  const staying = new Set(wanted);
  for (const node of [...element.childNodes]) if (!staying.has(node)) node.remove();
  let next = element.firstChild;
  for (const node of wanted) {
    if (node === next) next = next.nextSibling;
    else element.insertBefore(node, next);
  }
}

// A button is known by what it does, so the one with the focus never turns into another.
function identity(element) {
  return `${element.tagName} ${element.id || element.getAttribute("value") || element.classList[0]}`;
}

export function localiseTimes(root) {
  const now = new Date();
  for (const element of root.querySelectorAll("time")) {
    const time = new Date(element.dateTime);
    const parts = { hour: "numeric", minute: "2-digit" };
    if (time.toDateString() !== now.toDateString()) Object.assign(parts, { day: "numeric", month: "short" });
    if (time.getFullYear() !== now.getFullYear()) parts.year = "numeric";
    element.textContent = time.toLocaleString([], parts);
  }
}
