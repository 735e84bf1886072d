package entity

// API is the kind of a base path on the API gateway.
const API Kind = "API"
