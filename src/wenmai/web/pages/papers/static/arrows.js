// Arrows between boxes that stand in lines. Each has its own two ends, and passes between the boxes in its way.

const HEAD = 8, CLEARANCE = 14, SPACING = 11;

/** Where the elements are within their positioned ancestor, and the lines that they form. */
export function measure(elements) {
  const lines = [], boxes = new Map();
  for (const element of elements) {
    const { offsetLeft: left, offsetTop: top, offsetWidth: width, offsetHeight: height } = element;
    if (lines.at(-1)?.[0].top !== top) lines.push([]);
    const box = { element, left, right: left + width, x: left + width / 2, top, bottom: top + height, line: lines.length - 1 };
    lines.at(-1).push(box);
    boxes.set(element, box);
  }
  return { lines, boxes };
}

/** An SVG group for each link `{ from, to }`. With `bounds`, arrows go round boxes, and stay within them. */
export function arrows(links, { lines, boxes }, bounds) {
  const shared = new Map(); // the stops on each side of a box, and in each gap
  function stop(key, low, high, wanted, order, ys) {
    if (!shared.has(key)) shared.set(key, { low, high, stops: [] });
    const made = { x: Math.min(Math.max(wanted, low), high), order, ys };
    shared.get(key).stops.push(made);
    return made;
  }
  const port = (box, side, toward, y) =>
    stop(`${box.line} ${box.left} ${side}`, box.left + HEAD, box.right - HEAD, box.x + (toward - box.x) / 8, toward, [y]);

  const routes = links.map(({ from, to }) => {
    const [a, b] = [boxes.get(from), boxes.get(to)];
    const step = Math.sign(b.line - a.line), between = [];
    for (let at = a.line + step; bounds && at !== b.line; at += step) {
      const line = lines[at], last = between.at(-1)?.x ?? a.x;
      const wanted = last + (b.x - last) / (Math.abs(b.line - at) + 1);
      const [low, high] = nearestGap(line, wanted, bounds);
      const ys = step > 0 ? [line[0].top, line[0].bottom] : [line[0].bottom, line[0].top];
      between.push(stop(`${at} ${low}`, low, high, wanted, wanted, ys));
    }
    const [leaves, enters] = [step < 0 ? "top" : "bottom", step > 0 ? "top" : "bottom"];
    const back = step > 0 ? -HEAD : HEAD;
    const stops = [port(a, leaves, between[0]?.x ?? b.x, a[leaves]), ...between, port(b, enters, between.at(-1)?.x ?? a.x, b[enters] + back)];
    return { stops, back, level: !step };
  });
  shared.forEach(spread);
  return routes.map(drawn);
}

function nearestGap(line, x, [first, last]) {
  const gaps = [first, ...line.map((box) => box.right)].flatMap((low, at) => {
    const high = line[at]?.left ?? last, clear = Math.min(CLEARANCE, (high - low) / 6);
    return high - low > HEAD ? [[low + clear, high - clear]] : [];
  });
  const distance = ([low, high]) => Math.max(low - x, x - high, 0);
  return gaps.reduce((best, gap) => (distance(gap) < distance(best) ? gap : best), gaps[0] ?? [x, x]);
}

/** Move the stops that share a place apart, keeping their order. */
function spread({ low, high, stops }) {
  const spacing = Math.min(SPACING, (high - low) / stops.length);
  stops.sort((a, b) => a.order - b.order);
  stops.reduce((least, stop) => (stop.x = Math.max(stop.x, least)) + spacing, low);
  stops.reduceRight((most, stop) => (stop.x = Math.min(stop.x, most)) - spacing, high);
}

function drawn({ stops, back, level }) {
  let x = stops[0].x, y = stops[0].ys[0], line = `M${x} ${y}`;
  for (const { x: next, ys } of stops.slice(1)) {
    const middle = level ? y + 3 * HEAD : (y + ys[0]) / 2;
    line += `C${x} ${middle} ${next} ${middle} ${next} ${ys[0]}V${ys.at(-1)}`;
    [x, y] = [next, ys.at(-1)];
  }
  const group = shape("g", {});
  group.append(shape("path", { d: line }), shape("path", { class: "head", d: `M${x - HEAD / 2} ${y}h${HEAD}L${x} ${y - back}z` }));
  return group;
}

function shape(tag, attributes) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  return made;
}
