// Load an exported model in @magenta/sketch, feed it points, and print its next distribution.
const fs = require("fs");
const { SketchRNN } = require("@magenta/sketch");

const [file, points] = process.argv.slice(2);
const model = new SketchRNN();
model.instantiateFromJSON(...JSON.parse(fs.readFileSync(file)));
model.setPixelFactor(1);
const state = model.updateStrokes([model.zeroInput(), ...JSON.parse(points)], model.zeroState());
const lists = Object.entries(model.getPDF(state, 1, 1)).map(([name, values]) => [name, Array.from(values)]);
console.log(JSON.stringify(Object.fromEntries(lists)));
