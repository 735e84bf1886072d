// Package conformance plays recordings of a real OpenWhisk against a server
// and compares the answers. By default the server is the sandbox.
//
// With WSKCTL_TEST_APIHOST and WSKCTL_TEST_AUTH set it is that server instead,
// and the suite deletes everything in the key's namespace. WSKCTL_TEST_INSECURE=1
// skips the verification of its certificate.
package conformance
