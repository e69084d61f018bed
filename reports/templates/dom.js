function byId(id) {
  return document.getElementById(id);
}

// Children that are strings become text nodes, so no text is ever read as markup.
function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}
