package appbuilder

// readHooks reads the units' hooks.
func (l *loader) readHooks() {}
