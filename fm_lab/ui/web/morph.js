// @ts-check
/** Patches the DOM in place, so that focus, pointer capture and CSS transitions survive an update. */

/**
 * Make the children of `element` equal to `html`.
 *
 * Elements are matched by position, or among siblings by `data-key`. A custom element owns its children.
 * @param {Element} element
 * @param {string} html
 */
export function morphHtml(element, html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  morphChildren(element, template.content);
}

/** @param {Node} node */
function getKey(node) {
  return node instanceof Element ? node.getAttribute("data-key") : null;
}

/**
 * @param {Node} parent
 * @param {Node} source
 */
function morphChildren(parent, source) {
  const targets = [...source.childNodes];
  const targetKeys = new Set(targets.map(getKey));
  const keyedNodes = new Map();
  for (const node of [...parent.childNodes]) {
    const key = getKey(node);
    if (key === null) continue;
    if (targetKeys.has(key)) keyedNodes.set(key, node);
    else node.remove();
  }
  let cursor = parent.firstChild;
  for (const target of targets) {
    const key = getKey(target);
    const candidate = key === null ? cursor : keyedNodes.get(key);
    const isMatch = candidate?.nodeName === target.nodeName && getKey(candidate) === key;
    const node = isMatch ? candidate : target;
    if (node === cursor) cursor = node.nextSibling;
    else parent.insertBefore(node, cursor);
    if (isMatch) morphNode(node, target);
    else if (cursor && key === null && getKey(cursor) === null) {
      const replaced = cursor;
      cursor = cursor.nextSibling;
      replaced.remove();
    }
  }
  while (cursor) {
    const removed = cursor;
    cursor = cursor.nextSibling;
    removed.remove();
  }
}

/**
 * @param {Node} node
 * @param {Node} target
 */
function morphNode(node, target) {
  if (!(node instanceof Element && target instanceof Element)) {
    if (node.nodeValue !== target.nodeValue) node.nodeValue = target.nodeValue;
    return;
  }
  if (node.isEqualNode(target)) return;
  for (const name of node.getAttributeNames()) if (!target.hasAttribute(name)) node.removeAttribute(name);
  for (const { name, value } of target.attributes) if (node.getAttribute(name) !== value) node.setAttribute(name, value);
  if (!node.localName.includes("-")) morphChildren(node, target);
}

/**
 * Reset each control under `root` to the value in its HTML, except text that is being typed.
 * @param {ParentNode} root
 */
export function resetControls(root) {
  for (const control of root.querySelectorAll("[data-setting]")) {
    if (control instanceof HTMLSelectElement) {
      const index = [...control.options].findIndex((option) => option.defaultSelected);
      if (control.selectedIndex !== index) control.selectedIndex = index; // an assignment disturbs an open menu
    } else if (control instanceof HTMLInputElement) {
      if (control.type === "radio" || control.type === "checkbox") control.checked = control.defaultChecked;
      else if (control.value !== control.defaultValue && !(control.type === "text" && control.matches(":focus"))) {
        control.value = control.defaultValue;
      }
    }
  }
}
