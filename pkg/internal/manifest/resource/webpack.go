package resource

// Webpack has a file bundled as webpack would, with these settings.
type Webpack struct {
	Resolution Resolution
	// Define has the JavaScript that takes the place of each name.
	Define   map[string]string
	External []string
	Minify   bool
	// Revision is digested with the code. It stands for settings that cannot be known without running a hook.
	Revision string
}

// Resolution says how imports are resolved. Package node documents the fields.
type Resolution struct {
	Dir                                string
	Extensions, MainFields, Conditions []string
	Aliases                            map[string]string
	ExtensionAliases                   map[string][]string
	TSConfig                           string
}
