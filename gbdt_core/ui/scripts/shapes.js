// Completes the shapes of figures/quick_marks.py, where that needs the page.
const DIAMOND_RADIUS = 0.65; // Of its size, as in Plotly's markers.

function unitsPerPixel({ range: [low, high], domain: [start, end] = [0, 1] }, pixels) {
  return (high - low) / (pixels * (end - start));
}

// A path is in the axes' units, and a diamond's size is in pixels.
export function withCorners(shape, { width, height, margin, xaxis, yaxis }) {
  if (shape.name !== "diamonds") return { ...shape };
  const radius = DIAMOND_RADIUS * shape.line.width;
  const across = radius * unitsPerPixel(xaxis, width - margin.l - margin.r);
  const up = radius * unitsPerPixel(yaxis, height - margin.t - margin.b);
  const corners = (_, x, y) =>
    `M${x - across},${y}L${x},${y - up}L${+x + across},${y}L${x},${+y + up}Z`;
  const path = shape.path.replace(/M(.+?),(.+?)Z/g, corners);
  return {
    type: "path",
    path,
    fillcolor: shape.line.color,
    fillrule: "nonzero",
    line: { width: 0 },
  };
}

// Plotly puts a shape that it has redrawn on top of the others.
export function restack(plot) {
  for (const layer of plot.querySelectorAll(".shapelayer")) {
    const ordered = [...layer.children].sort((a, b) => a.dataset.index - b.dataset.index);
    ordered.forEach((shape, place) => {
      if (layer.children[place] !== shape) layer.insertBefore(shape, layer.children[place]);
    });
  }
}
