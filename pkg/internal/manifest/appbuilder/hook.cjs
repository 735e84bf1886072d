// Calls a hook that is a module, as aio does. The result says whether it returned something true-ish.
// It is null if the hook turns out to be no module, so that the shell runs it.
const fs = require("fs");
const path = require("path");

const [inputFile, resultFile] = process.argv.slice(2);
const { hook, config, paths } = JSON.parse(fs.readFileSync(inputFile, "utf8"));

// Each item of paths has the keys that lead to a setting, and then its path from the root.
for (const item of paths) {
  const [last, value] = item.slice(-2);
  const parent = item.slice(0, -2).reduce((object, key) => (object[key] = object[key] || {}), config);
  parent[last] = path.resolve(value);
}
if (config.manifest.full && config.manifest.full.packages) {
  config.manifest.package = config.manifest.full.packages[config.manifest.packagePlaceholder];
}

async function call() {
  let returned;
  try {
    returned = require(path.resolve(hook))(config);
  } catch (error) {
    // A script in another language is a syntax error to Node.js.
    if (!(error instanceof SyntaxError)) console.error(`As a module, the hook threw ${error}`);
    return null;
  }
  return Boolean(await returned);
}

call().then(
  (result) => fs.writeFileSync(resultFile, JSON.stringify(result)),
  (error) => {
    console.error(error);
    process.exit(1);
  },
);
