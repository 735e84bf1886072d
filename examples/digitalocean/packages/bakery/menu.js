function main() {
  return { body: { shop: process.env.SHOP_NAME, items: ["loaf", "bun"] } };
}
