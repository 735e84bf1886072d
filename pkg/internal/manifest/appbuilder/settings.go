package appbuilder

// readSettings reads what the project says about its workspace.
func (l *loader) readSettings() {}
