# Try it: wskctl dev examples/api
apiVersion: wskctl.dev/v1alpha1
kind: Package
metadata:
  name: library
  labels: {wskctl.dev/project: library}
spec:
  parameters:
    books:
      - {id: "1", title: Emma, author: Jane Austen}
      - {id: "2", title: Middlemarch, author: George Eliot}
---
apiVersion: wskctl.dev/v1alpha1
kind: Function
metadata: {name: search}
spec:
  package: library
  code: {path: src/search.js}
  web: true # a route leads only to a web function
---
apiVersion: wskctl.dev/v1alpha1
kind: Function
metadata: {name: book}
spec:
  package: library
  code: {path: src/book.js}
  web: true
---
apiVersion: wskctl.dev/v1alpha1
kind: API
metadata: {name: library}
spec:
  basePath: /library
  routes:
    - {path: /books, function: library/search}
    # With http, the function is told the path and sets the status.
    - {path: "/books/{id}", function: library/book, response: http}
