// An edge's curve: the typical value of its target against its source.
function drawCurve(parent, points, format) {
  const WIDTH = 230, HEIGHT = 150, LEFT = 52, BOTTOM = 130, MARGIN = 8;
  const shape = (holder, tag, attributes, text = "") => {
    const element = holder.appendChild(document.createElementNS(document.querySelector("svg").namespaceURI, tag));
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    element.textContent = text;
    return element;
  };
  const ends = (axis) => [Math.min, Math.max].map((end) => end(...points.map((point) => point[axis])));
  const [[left, right], [low, high]] = [ends(0), ends(1)];
  const x = (value) => LEFT + MARGIN + (WIDTH - LEFT - 2 * MARGIN) * ((value - left) / (right - left) || 0);
  const y = (value) => BOTTOM - MARGIN - (BOTTOM - 2 * MARGIN) * ((value - low) / (high - low) || 0);
  const svg = shape(parent, "svg", { id: "curve", viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": "The edge's curve" });
  shape(svg, "path", { d: `M${LEFT} 0V${BOTTOM}H${WIDTH}` });
  shape(svg, "polyline", { points: points.map(([across, up]) => `${x(across)},${y(up)}`).join(" ") });
  for (const value of [low, high]) shape(svg, "text", { x: LEFT - 4, y: y(value) + 4, "text-anchor": "end" }, format(value));
  shape(svg, "text", { x: LEFT, y: HEIGHT - 5 }, format(left));
  shape(svg, "text", { x: WIDTH, y: HEIGHT - 5, "text-anchor": "end" }, format(right));
}
