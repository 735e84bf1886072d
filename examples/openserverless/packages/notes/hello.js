//--kind nodejs:default
//--web true
//--param token $NOTES_TOKEN

function main({ owner, token }) {
  return { body: { owner, connected: Boolean(token) } };
}
