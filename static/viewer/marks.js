// Marks are in the image's own pixels, so they stay on the anatomy however it is zoomed or turned.

const OWN = "#4cd7ff";
const OTHERS = "#ff9d5c";
const POINT_RADIUS = 9;

/** The mark between two points of an image, kept inside it. Null if nothing is left of it. */
export function markBetween(from, to, kind, image) {
  const within = (value, side) => Math.min(Math.max(Math.round(value), 0), side);
  if (kind === "point") {
    const inside = to.x >= 0 && to.y >= 0 && to.x <= image.width && to.y <= image.height;
    return inside ? { x: Math.round(to.x), y: Math.round(to.y), width: 0, height: 0 } : null;
  }
  const [left, right] = [from.x, to.x].map((x) => within(x, image.width)).sort((a, b) => a - b);
  const [top, bottom] = [from.y, to.y].map((y) => within(y, image.height)).sort((a, b) => a - b);
  if (left === right || top === bottom) return null;
  return { x: left, y: top, width: right - left, height: bottom - top };
}

/** A point is a ring, so that it does not cover what it points at. */
export function drawMarks(context, toScreen, marks) {
  context.lineWidth = 1.5 * devicePixelRatio;
  for (const { x, y, width, height, byOthers } of marks) {
    const start = toScreen.transformPoint({ x, y });
    const end = toScreen.transformPoint({ x: x + width, y: y + height });
    context.strokeStyle = byOthers ? OTHERS : OWN;
    context.beginPath();
    if (width) context.rect(start.x, start.y, end.x - start.x, end.y - start.y);
    else context.arc(start.x, start.y, POINT_RADIUS * devicePixelRatio, 0, 2 * Math.PI);
    context.stroke();
  }
}
