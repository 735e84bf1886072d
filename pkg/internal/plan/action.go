package plan

// Noun names the action in a sentence, as in "the creation of function a".
func (a Action) Noun() string {
	return map[Action]string{
		Create: "creation", Update: "update", Adopt: "adoption", Replace: "replacement", Delete: "deletion", Orphan: "orphaning",
	}[a]
}

// PastTense names the action in a sentence, as in "created function a".
func (a Action) PastTense() string {
	return map[Action]string{
		Create: "created", Update: "updated", Adopt: "adopted", Replace: "replaced", Delete: "deleted", Orphan: "orphaned",
	}[a]
}
