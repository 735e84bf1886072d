// Package e2e tests wskctl from the outside, with the testscript transcripts in
// testdata: one file to a behaviour.
//
// Each script has a sandbox of its own behind a recording proxy. With
// WSKCTL_TEST_APIHOST and WSKCTL_TEST_AUTH set, the scripts run one at a time
// against that server instead, and each first DELETES EVERYTHING in the key's
// namespace. WSKCTL_TEST_INSECURE=1 skips the verification of its certificate.
//
// A script starts with WHISK_APIHOST and WHISK_AUTH set, a HOME of its own, and:
//
//	$NAMESPACE      the key's namespace
//	$TLS_APIHOST    the proxy again, over TLS
//	$CA             the file with that server's certificate
//	$TOKEN_APIHOST  the proxy again, below a path, for bearer tokens that start with "hunter2-valid"
//
// The program is there as wskctl, and as wskdeploy.
//
// A script fails if wskctl ever prints the key, or a value that contains "hunter2":
// give secrets such values.
//
// Besides testscript's own commands there are:
//
//	exits CODE PROGRAM ARG...        run a program, which must exit with CODE
//	unwritable STREAM HOW CODE ARG...  like exits, for wskctl with a stdout or stderr that is "closed" or "readonly"
//	[!] api METHOD PATH [JSON]       call the API behind wskctl's back; print the answer as "path = value" lines
//	[!] alarm EVENT TRIGGER          likewise, call the alarms feed
//	route BASE PATH FUNCTION         likewise, add a GET route to the gateway, as wsk does
//	entities                         print what is in the namespace
//	[!] curl URL [HEADER VALUE]      fetch a URL with no key
//	requests [reads<=N] [writes=N]   print and count wskctl's requests since the last such command
//	intercept PATTERN STATUS FILE    answer the matching requests with a file
//	intercept PATTERN hang           never answer them
//	restore                          stop intercepting
//	await request PATTERN            wait until the proxy has seen a request
//	await output PATTERN [VARIABLE]  wait until wskctl has printed something; keep the pattern's group
//	await next PATTERN               likewise, but only after what the last such command matched
//	edit FILE OLD NEW                replace text that occurs once; \n is a line break
//	expand FILE...                   replace each ${NAME} with the variable's value
//	job CODE WORKFLOW JOB            run the shell steps of a GitHub Actions job, which must end with CODE
//	resave FILE STYLE...             save a file again as crlf, bom, utf16le or utf16be
//	repeat FILE COUNT TEXT           append text to a file many times
//	generate DIR KIND=N...        write a project with so many packages, functions, triggers and rules
//	examples                         copy the repository's examples directory here
//	registries                       let npm and pip reach their registries as they do on this machine
package e2e
