// Evaluates a webpack configuration as aio does. The result is the list of its configurations as plain data.
const fs = require("fs");
const path = require("path");

const [inputFile, resultFile] = process.argv.slice(2);
const file = JSON.parse(fs.readFileSync(inputFile, "utf8"));

const settle = (value) => (typeof value === "function" ? value(process.env) : value);

// Yields the JavaScript that DefinePlugin puts in the place of each name.
function* definitions(object, prefix) {
  for (const [key, value] of Object.entries(object)) {
    if (value && value.constructor === Object) {
      yield* definitions(value, `${prefix}${key}.`);
    } else if (Array.isArray(value)) {
      yield [prefix + key, `[${value.map(String)}]`];
    } else {
      yield [prefix + key, value && typeof value === "object" ? null : String(value)];
    }
  }
}

function plain(value) {
  if (typeof value === "function" || value instanceof RegExp) {
    return { $code: true };
  }
  if (typeof value === "string" && path.isAbsolute(value)) {
    return "./" + path.relative(".", value).split(path.sep).join("/");
  }
  if (value === null || typeof value !== "object") {
    return value;
  }
  if (Array.isArray(value)) {
    return value.map(plain);
  }
  if (typeof value.apply === "function") {
    const name = value.constructor.name;
    return { $plugin: name, definitions: name === "DefinePlugin" ? Object.fromEntries(definitions(value.definitions, "")) : {} };
  }
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, plain(item)]));
}

async function evaluate() {
  const configs = [];
  for (const config of [await settle(require(path.resolve(file)))].flat()) {
    configs.push(plain(await settle(config)));
  }
  fs.writeFileSync(resultFile, JSON.stringify(configs));
}

evaluate().catch((error) => {
  console.error(error);
  process.exit(1);
});
