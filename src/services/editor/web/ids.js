// The editor renumbers a subgraph's node whose id is taken in another graph. We go on calling it by the file's id.
// biome-ignore-all lint/correctness/noUnusedVariables: the page's scripts share one scope

const SAVED_ID = "comfyEaselId";

function markIds(document) {
  for (const subgraph of document.definitions?.subgraphs ?? []) {
    for (const node of subgraph.nodes ?? []) node.properties = { ...node.properties, [SAVED_ID]: node.id };
    markIds(subgraph);
  }
  return document;
}

/** Every node with its prompt id: as the file has it, and as the editor does. */
function* nodesOf(graph, ours = "", theirs = "") {
  for (const node of graph.nodes ?? graph._nodes) {
    const [id, editorId] = [ours + (node.properties?.[SAVED_ID] ?? node.id), theirs + node.id];
    yield { id, editorId, node };
    if (node.subgraph) yield* nodesOf(node.subgraph, `${id}:`, `${editorId}:`);
  }
}

/** `ids` maps the editor's to the file's. */
function withSavedIds(prompt, ids) {
  const saved = (id) => ids.get(id) ?? id;
  const mapEntries = (object, change) => Object.fromEntries(Object.entries(object ?? {}).map(change));
  const relinked = ([name, value]) => [
    name,
    Array.isArray(value) && ids.has(value[0]) ? value.with(0, saved(value[0])) : value,
  ];
  return mapEntries(prompt, ([id, node]) => [saved(id), { ...node, inputs: mapEntries(node.inputs, relinked) }]);
}
