// The Read tab: readings, corrections and lines to copy.

import {latest, say} from "./api.js";
import {$, recall, remember} from "./dom.js";
import {Pad} from "./pad.js";
import {personalising} from "./personalising.js";
import {Saved} from "./saved.js";

export function readTab(panel, catchUp) {
  // The field's text belongs to the ink `textFor`. A `correction` is what the user made `of` a reading.
  let textFor, {correction} = recall("read"), reading = "", asking, guided = false, skip = 0, reader;
  const saved = new Saved(panel, "lines", "text", catchUp);
  const follow = personalising(catchUp);

  const askReading = latest("read", (answer) => {
    $("reading").value = answer?.text ?? "";
    reading = $("reading").value.replaceAll("\n", " ");
    // What was typed since the last stroke stands, or before the first. Else it holds only while the reading just grows.
    if (correction && (textFor === pad.drawing || (correction.isAhead && answer))) correction.of = reading;
    else if (correction && !(correction.of && reading.startsWith(correction.of))) correction = null;
    showText();
  });
  const read = () => (asking = askReading(pad.fields));
  const pad = new Pad(panel, read);
  if (correction) [$("text").value, textFor] = [correction.text, pad.drawing];

  function showText() {
    if (correction) Object.assign(correction, {text: correction.text + reading.slice(correction.of.length), of: reading});
    const text = correction?.text ?? (guided ? $("prompt").textContent : reading);
    if ($("text").value !== text) $("text").value = text;
    textFor = pad.drawing;
    remember("read", {correction});
  }

  $("text").oninput = () => {
    [correction, textFor] = [{text: $("text").value, of: reading, isAhead: guided || !pad.fields}, pad.drawing];
    remember("read", {correction});
  };

  const askPrompt = latest("prompt", (answer) => {
    $("prompt").textContent = answer?.text ?? "";
    correction = null;
    if (textFor === pad.drawing) showText();
  });
  const prompt = () => askPrompt(guided ? {skip} : null);
  $("skip").onclick = () => {
    skip++;
    prompt();
  };
  $("guided").onclick = () => {
    $("guided").ariaPressed = guided = !guided;
    $("prompt").hidden = $("skip").hidden = !guided;
    prompt();
  };

  async function line() {
    const drawing = pad.drawing;
    if (!drawing.length) return say("Write a line first.");
    if (textFor !== drawing) await asking.catch(read);
    return textFor === drawing ? {drawing, text: $("text").value} : say("Not saved, because the ink changed meanwhile.");
  }

  panel.querySelector(".save").onclick = async () => {
    const sent = await saved.save(line);
    if (!sent) return;
    correction = null;
    pad.set(pad.drawing.filter((stroke) => !sent.drawing.includes(stroke)));  // the next line may have been begun
    if (guided) prompt();
  };

  return (about, isBack) => {
    saved.update(about, isBack);
    follow(about);
    if (isBack || reader !== about.read.reader) read();
    reader = about.read.reader;
  };
}
