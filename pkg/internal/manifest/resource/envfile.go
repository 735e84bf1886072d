package resource

// EnvSyntax is one of the ways to read an env file. Deployers differ in what
// they make of quotes, comments, backslashes and dollar signs.
type EnvSyntax int

const (
	// NativeEnv is wskctl's own syntax.
	NativeEnv EnvSyntax = iota
	// NodeEnv is the syntax of npm's dotenv 16, which DigitalOcean's deployer uses.
	NodeEnv
	// TaskEnv is the syntax of godotenv 1.5, which OpenServerless uses through Task.
	TaskEnv
	// AioEnv is NodeEnv with each variable also under its name in upper case, as Adobe's aio has it.
	AioEnv
)

// Variables looks a variable up in the environment, and then in env files.
type Variables func(name string) (value string, set bool)
