/**
 * @param {{books: {id: string}[], __ow_path: string}} params
 * @returns {{statusCode: number, body: Record<string, string>}}
 */
function main({ books, __ow_path: path }) {
  const id = path.split("/").at(-1);
  const book = books.find((book) => book.id === id);
  return book ? { statusCode: 200, body: book } : { statusCode: 404, body: { error: `there is no book ${id}` } };
}
