/**
 * @param {{greeting: string, name?: string}} params
 * @returns {{headers: Record<string, string>, body: string}}
 */
function main({ greeting, name = "world" }) {
  return { headers: { "content-type": "text/plain" }, body: `${greeting}, ${name}!\n` };
}
