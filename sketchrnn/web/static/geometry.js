// Strokes are [xs, ys] or [xs, ys, times], and a box is [left, top, right, bottom].

const least = (values) => values.reduce((a, b) => Math.min(a, b), Infinity);
const most = (values) => values.reduce((a, b) => Math.max(a, b), -Infinity);

export function bounds(drawing) {
  const [xs, ys] = [0, 1].map((axis) => drawing.flatMap((stroke) => stroke[axis]));
  return [least(xs), least(ys), most(xs), most(ys)];
}

export const union = (a, b) => a.map((side, i) => (i < 2 ? Math.min : Math.max)(side, b[i]));

export const holds = (box, inner) => union(box, inner).every((side, i) => Math.abs(side - box[i]) < 0.01);

// The least box of this shape around the middle of another.
export function widened([left, top, right, bottom], aspect) {
  const half = Math.max(right - left, (bottom - top) * aspect) / 2, x = (left + right) / 2, y = (top + bottom) / 2;
  return [x - half, y - half / aspect, x + half, y + half / aspect];
}

// The parts of a stroke that lie in a box.
export function clipped(stroke, box) {
  const parts = [], count = stroke[0].length;
  let isOpen = false;
  for (let i = 0; i < Math.max(count - 1, 1); i++) {
    const step = stroke.map((values) => values[Math.min(i + 1, count - 1)] - values[i]);
    let enters = 0, leaves = 1;
    for (const axis of [0, 1]) {
      const crossings = [box[axis], box[axis + 2]].map((side) => (side - stroke[axis][i]) / (step[axis] || 1e-9));
      [enters, leaves] = [Math.max(enters, least(crossings)), Math.min(leaves, most(crossings))];
    }
    const add = (share) => stroke.forEach((values, k) => parts.at(-1)[k].push(+(values[i] + share * step[k]).toFixed(2)));
    if (enters <= leaves) {
      if (!isOpen) {
        parts.push(stroke.map(() => []));
        add(enters);
      }
      if (count > 1) add(leaves);
    }
    isOpen = enters <= leaves && leaves === 1;
  }
  return parts;
}

export function distance([x, y], drawing) {
  return least(drawing.flatMap(([xs, ys]) => xs.map((_, i) => {
    const dx = (xs[i + 1] ?? xs[i]) - xs[i], dy = (ys[i + 1] ?? ys[i]) - ys[i];
    const along = Math.min(Math.max(((x - xs[i]) * dx + (y - ys[i]) * dy) / (dx * dx + dy * dy || 1), 0), 1);
    return Math.hypot(xs[i] + along * dx - x, ys[i] + along * dy - y);
  })));
}
