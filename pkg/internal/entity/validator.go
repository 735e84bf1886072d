package entity

// These name the actions with which Adobe checks the callers of a web function.
const (
	validatorNamespace      = "adobeio"
	validatorStageNamespace = "adobeio-stage"
	validatorPackage        = "shared-validators-v1"
)

// AdobeValidator returns the action that goes first in the sequence of a function with require-adobe-auth.
// An app with a front end has another one than a headless app.
func AdobeValidator(onStage, hasFrontEnd bool) Name {
	name := Name{Namespace: validatorNamespace, Package: validatorPackage, Base: "headless-v2"}
	if onStage {
		name.Namespace = validatorStageNamespace
	}
	if hasFrontEnd {
		name.Base = "app-registry"
	}
	return name
}

// IsAdobeValidator reports whether the name is that of one of Adobe's validators.
func (n Name) IsAdobeValidator() bool {
	return n.Package == validatorPackage && (n.Namespace == validatorNamespace || n.Namespace == validatorStageNamespace)
}
