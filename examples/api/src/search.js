/**
 * @param {{books: {author: string}[], author?: string}} params
 * @returns {{books: {author: string}[]}}
 */
function main({ books, author = "" }) {
  return { books: books.filter((book) => book.author.includes(author)) };
}
