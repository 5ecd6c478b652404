// Brings a part of the page up to date in place. Nodes that stay are kept, and with them the
// selection, the focus, scroll positions, typed text and a click that is under way.

/** Details that the person has opened or closed. The server no longer decides for them. */
const toggled = new WeakSet();
document.addEventListener("click", ({ target }) => {
  const summary = target.closest("summary");
  if (summary) toggled.add(summary.parentElement);
});

/** Gives the element the children of the fresh one. */
export function morph(element, fresh) {
  // A node that changes its place loses these.
  const focused = document.activeElement;
  const { anchorNode, anchorOffset, focusNode, focusOffset, isCollapsed } = getSelection();
  const scrolled = [...element.querySelectorAll("*")]
    .filter((each) => each.scrollLeft || each.scrollTop)
    .map((each) => [each, each.scrollLeft, each.scrollTop]);

  morphChildren(element, fresh);

  if (focused !== document.activeElement) focused.focus({ preventScroll: true });
  if (!isCollapsed && anchorNode.isConnected && focusNode.isConnected) {
    getSelection().setBaseAndExtent(...within(anchorNode, anchorOffset), ...within(focusNode, focusOffset));
  }
  for (const [each, left, top] of scrolled) each.scrollTo(left, top);
}

function within(node, offset) {
  return [node, Math.min(offset, node.length ?? node.childNodes.length)];
}

function morphChildren(parent, fresh) {
  const wanted = [...fresh.childNodes];
  const kept = pair([...parent.childNodes], wanted);
  const staying = new Set(kept.values());
  [...parent.childNodes].filter((child) => !staying.has(child)).forEach((child) => child.remove());

  let next = parent.firstChild;
  for (const node of wanted) {
    const old = kept.get(node);
    // Rather move the whitespace than an element.
    while (old instanceof Element && next instanceof Text) next = next.nextSibling;
    if (old && old === next) next = next.nextSibling;
    else parent.insertBefore(old ?? node, next);
    if (old) update(old, node);
  }
}

/** Ways to know a node again, surest first. One with an id matches only that id. */
const KEYS = [
  (node) => node.id,
  (node) => !node.id && node.querySelector?.("[id]")?.id,
  (node) => !node.id && node.textContent.trim(),
  (node) => !node.id && node.querySelector?.("h2")?.firstChild?.textContent,
  (node) => !node.id && `.${node.className}`,
];

/** For each wanted node that is on the page already, that node. */
function pair(present, wanted) {
  const kept = new Map();
  const free = new Set(present);
  for (const keyOf of KEYS) {
    const nameOf = (node) => {
      const key = keyOf(node);
      return key && `${node.nodeName} ${key}`;
    };
    const byName = Map.groupBy(free, nameOf);
    for (const node of wanted) {
      const name = !kept.has(node) && nameOf(node);
      const old = name && byName.get(name)?.shift();
      if (old) {
        kept.set(node, old);
        free.delete(old);
      }
    }
  }
  return kept;
}

function update(node, fresh) {
  // An element that loads its own content changes only by getting another id.
  if (node.isEqualNode(fresh) || node.dataset?.live !== undefined) return;
  if (!(node instanceof Element)) {
    node.data = fresh.data;
    return;
  }
  for (const name of new Set([...node.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (value === node.getAttribute(name) || (name === "open" && toggled.has(node))) continue;
    if (value === null) node.removeAttribute(name);
    else node.setAttribute(name, value);
  }
  morphChildren(node, fresh);
}
