function main({ environment, region, message }) {
  return { body: `${environment} (${region}): ${message}` };
}
