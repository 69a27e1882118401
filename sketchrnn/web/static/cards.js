// A drawing beside the part of the picture that it came from, and a whole page with its drawings marked.

import {isKept, isSideways, isStarred} from "./verdicts.js";

const percent = (share) => `${100 * share}%`;
const getPictureUrl = (drawing) => `api/picture/${drawing.picture}?turns=${drawing.turns}`;
const stripDirectories = (source) => source.replace(/^.*\/(?!\d+$)/s, ""); // but not the slash in #train/12
export const getDrawingUrl = (drawing) => `api/drawing/${drawing.key}?turns=${drawing.turns}`;

// The drawing's box on its page's picture, after the page's clockwise quarter turns.
function getTurnedBox({box, turns}) {
  if (!turns) return box;
  const [left, top, right, bottom] = box;
  return getTurnedBox({box: [1 - bottom, left, 1 - top, right], turns: turns - 1});
}

function setSource(image, url) {
  if (image && image.getAttribute("src") !== url) image.src = url;
}

export function why(drawing) {
  if (drawing.choice === "drop") return "dropped by you";
  if (isSideways(drawing)) return "possibly sideways";
  const reason = drawing.twin ? `${drawing.reason}, of ${drawing.twin}` : drawing.reason;
  return reason && isKept(drawing) ? `restored: ${reason}` : reason;
}

export function newCard(drawing) {
  const card = document.getElementById("card").content.firstElementChild.cloneNode(true);
  card.dataset.drawing = drawing.key;
  card.title = drawing.source;
  const picture = card.querySelector(".crop img");
  if (drawing.picture) picture.addEventListener("load", () => crop(picture, getTurnedBox(drawing)));
  else picture.parentElement.remove();
  if (drawing.problem) {
    const message = Object.assign(document.createElement("p"), {className: "problem", textContent: drawing.problem});
    card.querySelector(".ink").replaceWith(message);
  }
  return updateCard(card, drawing);
}

export function updateCard(card, drawing) {
  setSource(card.querySelector(".ink"), getDrawingUrl(drawing));
  setSource(card.querySelector(".crop img"), getPictureUrl(drawing));
  card.classList.toggle("out", !isKept(drawing));
  card.classList.toggle("starred", isStarred(drawing));
  card.querySelector("span").textContent = why(drawing) ?? drawing.label ?? stripDirectories(drawing.source);
  const [star, drop] = card.querySelectorAll("button");
  star.textContent = isStarred(drawing) ? "★" : "☆";
  star.ariaLabel = isStarred(drawing) ? "Unstar" : "Star";
  drop.textContent = isKept(drawing) ? "Drop" : "Restore";
  star.hidden = drop.hidden = !drawing.points;
  return card;
}

// Scale and move a picture within its square frame, so that the box is in the middle with a little around it.
function crop(picture, [left, top, right, bottom]) {
  const aspect = picture.naturalWidth / picture.naturalHeight;
  const side = Math.max(1.12 * (right - left) * aspect, 1.12 * (bottom - top), 0.12);
  Object.assign(picture.style, {
    width: percent(aspect / side),
    height: percent(1 / side),
    left: percent(0.5 - ((left + right) / 2) * (aspect / side)),
    top: percent(0.5 - (top + bottom) / 2 / side),
  });
}

export function showPage(frame, chosen, drawings, choose) {
  if (!chosen.picture) return frame.replaceChildren();
  const address = getPictureUrl(chosen);
  const shown = frame.querySelector("img");
  const picture = shown?.getAttribute("src") === address ? shown : Object.assign(new Image(), {src: address, alt: "Its page"});
  const area = ({box: [left, top, right, bottom]}) => (right - left) * (bottom - top);
  const largestFirst = drawings.filter((other) => other.picture === chosen.picture).sort((a, b) => area(b) - area(a));
  const marks = largestFirst.map((drawing) => {
    const [left, top, right, bottom] = getTurnedBox(drawing);
    const mark = Object.assign(document.createElement("button"), {title: why(drawing) ?? "kept", tabIndex: -1});
    mark.classList.toggle("out", !isKept(drawing));
    mark.ariaCurrent = String(drawing === chosen);
    Object.assign(mark.style, {left: percent(left), top: percent(top), width: percent(right - left), height: percent(bottom - top)});
    mark.addEventListener("click", () => choose(drawing));
    return mark;
  });
  frame.replaceChildren(picture, ...marks);
}
