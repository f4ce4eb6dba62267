// A function is optimised, thrown back to the interpreter by a new type, and optimised again.
function add(a, b) {
  return a + b;
}

function hotLoop(step) {
  let sum = step;
  for (let i = 0; i < 300000; ++i) sum = add(sum, step) % 1000003;
  return sum;
}

for (const step of [1, 0.5, "7"]) console.log(hotLoop(step), /(\d+)-\1/.test("12-12"));
require("fs").promises.readFile(__filename).then((bytes) => console.log(bytes.length));
