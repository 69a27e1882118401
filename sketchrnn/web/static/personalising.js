// The Read tab's choice of reader, and the making of a new one.

import {ask} from "./api.js";
import {$, fill} from "./dom.js";

const percent = (share) => `${(100 * share).toFixed(1)}%`;

function nameOf({id, lines}) {
  const [, ...when] = id.match(/^(\d{4})(\d\d)(\d\d)-(\d\d)(\d\d)/) ?? [];
  if (!when.length) return id === "base" ? "the base model" : id;
  const date = new Date(Date.UTC(when[0], when[1] - 1, ...when.slice(2)));
  return `yours, ${lines ?? "some"} lines, ${date.toLocaleString([], {month: "short", day: "numeric", hour: "numeric", minute: "2-digit"})}`;
}

function outcome(status, wasRunning) {
  if (status.state === "running") return "Learning your hand. You can go on writing.";
  if (status.state === "idle") return wasRunning ? "Personalising stopped with the server. Start it again." : "";
  if (status.state === "failed") return status.error;
  const figures = `On ${status.kept_back} lines, each new to it, it misread ${percent(status.cer_before)} of characters before, ` +
    `and ${percent(status.cer_after)} after.`;
  if (!status.switched) return `${figures} That is worse, so the reader stays as it was.`;
  return status.kept === "base" ? `${figures} Tuning did not help, so it only learned your words.` : figures;
}

// Returns what to call with the server's news.
export function personalising(catchUp) {
  let wasRunning = false;
  $("personalise").onclick = () => ask("personalise", {}).then(catchUp);
  $("reader").onchange = () => ask("reader", {id: $("reader").value}).then(catchUp);
  return ({personalising: status, read, saved}) => {
    const isRunning = status.state === "running";
    wasRunning = isRunning || (wasRunning && status.state === "idle");
    fill($("reader"), read.readers.map((reader) => [reader.id, nameOf(reader)]), read.reader);
    $("reader").disabled = isRunning;
    $("personalise").disabled = isRunning || saved.lines < read.fewest_lines;
    $("personalise").title = `It needs at least ${read.fewest_lines} lines.`;
    $("progress").hidden = !isRunning;
    if (status.progress) $("progress").value = status.progress;
    else $("progress").removeAttribute("value");
    const text = outcome(status, wasRunning);
    if ($("outcome").textContent !== text) $("outcome").textContent = text;
  };
}
