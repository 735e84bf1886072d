// Builds and deploys the actions of the current directory with Adobe's libraries, as aio app deploy calls them.
// Usage: node aio.js DIRECTORY NAMESPACE, with WHISK_APIHOST and WHISK_AUTH set.
// DIRECTORY has the libraries in its node_modules.
const { createRequire } = require("node:module");
const path = require("node:path");

const [directory, namespace] = process.argv.slice(2);
const { WHISK_APIHOST, WHISK_AUTH } = process.env;
if (!WHISK_APIHOST) {
  throw new Error("WHISK_APIHOST is not set, and the libraries would default to Adobe's host");
}
Object.assign(process.env, { AIO_runtime_apihost: WHISK_APIHOST, AIO_runtime_auth: WHISK_AUTH, AIO_runtime_namespace: namespace });

const installed = createRequire(path.resolve(directory, "package.json"));
const { load } = installed("@adobe/aio-cli-lib-app-config");
const { buildActions, deployActions } = installed("@adobe/aio-lib-runtime");

async function main() {
  const project = await load();
  for (const unit of Object.values(project.all)) {
    const forceBuild = true; // This is the command's default.
    await buildActions(unit, undefined, forceBuild);
    await deployActions(unit, {}, () => {});
  }
}

main().catch((error) => {
  console.error(error);
  process.exitCode = 1;
});
