// Search, slider, selection and sorting. Names only ever enter the page as text nodes.
const byId = (id) => document.getElementById(id);
const { names, links, curves, firstRows } = JSON.parse(byId("data").textContent);
const LISTED = 50;

document.body.classList.add("live");
for (const element of document.querySelectorAll("[data-live]")) element.hidden = false;

const drawn = (kind) => new Map(
  [...document.querySelectorAll(`#canvas .${kind}`)].map((shape) => [Number(shape.dataset[kind]), shape]));
const boxes = drawn("node"), lines = drawn("edge");
const body = document.querySelector("#edges tbody");
const edges = [...body.rows].map((row, place) => {
  const [number, source, target, kind, ...values] = links[place];
  const [strength, coefficient, error, confidence, direction, probability, reverse, exists] = values;
  const figures = { strength, coefficient, error, confidence, direction, probability, reverse, exists };
  return { row, line: lines.get(number), source, target, kind, curve: curves[place], ...figures };
});
const folded = names.map((name) => name.toLowerCase());
const collator = new Intl.Collator(undefined, { numeric: true });
const strengths = edges.map((edge) => edge.strength).filter((strength) => strength !== null).sort((a, b) => a - b);
const viewport = makeViewport(byId("canvas"), (shape) => {
  const node = shape.closest(".node");
  const edge = !node && edges.find(({ line }) => line?.contains(shape));
  if (edge) choose(edge.target, edge);
  else if (node || chosen !== null) choose(node && Number(node.dataset.node));
});
let chosen = null, chosenEdge = null;

// Strengths span many powers of ten, so for them the slider runs through the edges by rank.
function threshold() {
  const share = byId("slider").value / 100;
  if (byId("measure").value !== "strength" || share === 0) return share;
  return strengths[Math.round(share * (strengths.length - 1))] ?? 0;
}

function matches() {
  if (chosen !== null) return [chosen];
  const query = byId("search").value.trim().toLowerCase();
  return query ? [...folded.keys()].filter((node) => folded[node].includes(query)) : null;
}

const figure = (value) => value.toLocaleString("en", value ? { minimumSignificantDigits: 3, maximumSignificantDigits: 3 } : {}).replace("-", "−");

function add(parent, tag, text) {
  const element = parent.appendChild(document.createElement(tag));
  element.textContent = text;
  return element;
}

const remark = (text) => add(byId("panel"), "p", text).classList.add("aside");

function list(heading, entries) {
  if (!entries.length) return;
  const panel = byId("panel"), listed = chosen === null ? entries.slice(0, LISTED) : entries;
  add(panel, "h3", heading);
  for (const [node, note] of listed) {
    const button = add(panel, "button", "");
    add(button, "bdi", names[node]);
    add(button, "span", note);
    button.addEventListener("click", () => choose(node));
  }
  if (listed.length < entries.length) remark(`and ${entries.length - listed.length} more`);
}

function describe(found, shown) {
  const panel = byId("panel");
  panel.replaceChildren();
  if (found?.length !== 1) {
    const degrees = names.map(() => 0);
    for (const edge of shown) if (edge.kind !== "rival") [edge.source, edge.target].forEach((node) => degrees[node]++);
    const nodes = (found ?? [...names.keys()]).slice().sort((a, b) => degrees[b] - degrees[a]);
    remark(nodes.length ? "Choose a variable to see its causes and effects." : "No variable has that name.");
    return list(found ? "Matches, most edges first" : "Most edges", nodes.map((node) => [node, degrees[node]]));
  }
  const [node] = found;
  add(panel, "h2", names[node]);
  if (chosenEdge) {
    add(add(panel, "h3", "Against "), "bdi", names[chosenEdge.source]);
    if (chosenEdge.curve.length) drawCurve(panel, chosenEdge.curve, figure);
    remark(chosenEdge.curve.length ? "Its typical value, while its other causes hold still." : "This edge has no curve.");
  }
  if (!boxes.has(node)) remark("Not in the picture.");
  else if (shown.some((edge) => !edge.line)) remark("The picture leaves out its weaker edges.");
  if (!shown.length) remark(threshold() > 0 ? "No edges pass the slider." : "No edges.");
  else if (shown.some((edge) => edge.coefficient !== null)) remark("The figures are coefficients.");
  const ends = (wanted) => shown.filter(wanted).map((edge) => [
    edge.source === node ? edge.target : edge.source, edge.coefficient === null ? "" : figure(edge.coefficient)]);
  list("Direct causes", ends((edge) => edge.kind === "arrow" && edge.target === node));
  list("Direct effects", ends((edge) => edge.kind === "arrow" && edge.source === node));
  list("Perhaps causes", ends((edge) => edge.kind === "leaning" && edge.target === node));
  list("Perhaps effects", ends((edge) => edge.kind === "leaning" && edge.source === node));
  list("Direction unknown", ends((edge) => edge.kind === "open"));
  list("Only in resamples", ends((edge) => edge.kind === "rival"));
}

// Brings the picture, the panel and the table into line with the controls. Returns the boxes that stand out.
function update() {
  const found = matches(), marked = new Set(found), least = threshold(), measure = byId("measure").value;
  const near = new Set(found), shown = [];
  for (const edge of edges) {
    // An edge of the graph that lacks a strength is exact; one from resamples has only a confidence.
    const passes = least === 0 || (edge[measure] === null ? edge.kind !== "rival" : edge[measure] >= least);
    const touches = !found || marked.has(edge.source) || marked.has(edge.target);
    edge.line?.classList.toggle("below", !passes);
    edge.line?.classList.toggle("faded", !touches);
    if (passes && touches) {
      edge.row.classList.toggle("later", shown.length >= firstRows);
      shown.push(edge);
      near.add(edge.source).add(edge.target);
    }
  }
  for (const [node, box] of boxes) {
    box.classList.toggle("marked", marked.has(node));
    box.classList.toggle("faded", found !== null && !near.has(node));
  }
  body.replaceChildren();
  for (const edge of shown) body.append(edge.row);
  byId("more").hidden = shown.length <= firstRows;
  byId("threshold").textContent = measure === "strength" ? figure(least) : least.toFixed(2);
  const count = (some) => some.filter((edge) => edge.kind !== "rival").length.toLocaleString("en");
  const status = shown.length < edges.length ? `${count(shown)} of ${count(edges)} edges` : "";
  byId("status").textContent = status;
  byId("filtered").textContent = status && `Showing ${status}, as set above the picture.`;
  describe(found, shown);
  return found ? [...near].map((node) => boxes.get(node)).filter(Boolean) : [];
}

function choose(node, edge = null) {
  [chosen, chosenEdge] = [node, edge];
  byId("search").value = node === null ? "" : names[node];
  const near = update();
  if (node !== null) viewport.frame(near);
}

function sortBy(heading) {
  const key = heading.dataset.key, isText = !heading.classList.contains("figure");
  const was = heading.getAttribute("aria-sort");
  const ascending = was ? was === "descending" : isText;
  for (const other of heading.parentNode.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", ascending ? "ascending" : "descending");
  for (const edge of edges) edge.rank = isText ? edge.row.cells[heading.cellIndex].textContent : edge[key];
  const compare = isText ? collator.compare : (a, b) => a - b;
  // Blanks go last either way.
  edges.sort((a, b) => (a.rank === null) - (b.rank === null) || (ascending ? 1 : -1) * compare(a.rank, b.rank));
  update();
}

byId("search").addEventListener("input", () => {
  chosen = chosenEdge = null;
  viewport.frame(update());
});
byId("search").addEventListener("keydown", (event) => {
  const query = event.target.value.trim().toLowerCase(), found = matches();
  if (event.key === "Enter" && found?.length) choose(found.find((node) => folded[node] === query) ?? found[0]);
});
document.addEventListener("keydown", (event) => event.key === "Escape" && choose(null));
for (const id of ["slider", "measure"]) byId(id).addEventListener("input", update);
byId("zoom-in").addEventListener("click", () => viewport.zoom(1.5));
byId("zoom-out").addEventListener("click", () => viewport.zoom(1 / 1.5));
byId("zoom-fit").addEventListener("click", () => viewport.frame());
for (const heading of document.querySelectorAll("#edges th")) heading.addEventListener("click", () => sortBy(heading));
body.addEventListener("click", (event) => {
  const cell = event.target.closest(".name, .mark");
  if (!cell || !getSelection().isCollapsed) return;
  const edge = edges.find(({ row }) => row === cell.parentNode);
  choose(cell.cellIndex === 0 ? edge.source : edge.target, cell.matches(".mark") ? edge : null);
  byId("graph").scrollIntoView();
});
update();
