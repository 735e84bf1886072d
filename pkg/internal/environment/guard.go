package environment

import (
	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/openwhisk"
)

// CheckHost returns an error if a server, which was chosen by the given source, is not the environment's.
func (s *Selection) CheckHost(host, source string) error {
	var diags diag.List
	if s.APIHost != "" && !openwhisk.SameHost(host, s.APIHost) {
		diags.Errorf(diag.WrongTarget, s.Origin.At("apihost"), "the environment %s is on %s, but %s names another server",
			s.Name, s.APIHost, source).
			Advisef("correct one of them, or choose another environment")
	}
	return diags.Err()
}

// CheckNamespace returns an error if the namespace of the credentials, which came from the given source, is not the environment's.
func (s *Selection) CheckNamespace(namespace, source string) error {
	var diags diag.List
	if s.Namespace != "" && s.Namespace != namespace {
		diags.Errorf(diag.WrongTarget, s.Origin.At("namespace"), "the environment %s has the namespace %s, but the key from %s belongs to %s",
			s.Name, s.Namespace, source, namespace).
			Advisef("use the key of %s", s.Namespace)
	}
	return diags.Err()
}

// Bypassed returns the environment that has this namespace and was not selected, or nil. A run that wrote
// there would do so without that environment's secrets and safeguards.
func (s *Selection) Bypassed(host, namespace string) *Environment {
	// Environments may share a namespace, as with prefixes, if they are equally specific about it.
	own := s.claim(host, namespace)
	for _, e := range s.File.Environments {
		if claim := e.claim(host, namespace); claim > own && (claim > byServer || s.Name == "") {
			return &e
		}
	}
	return nil
}

// claim is how specifically an environment names a namespace.
type claim int

const (
	noClaim claim = iota
	// byServer is that of a protected environment which names no namespace, and so may have any on its server.
	byServer
	byName
	byServerAndName
)

func (e *Environment) claim(host, namespace string) claim {
	onHost := e.APIHost != "" && openwhisk.SameHost(host, e.APIHost)
	switch {
	case e.Namespace == namespace && onHost:
		return byServerAndName
	case e.Namespace == namespace && e.APIHost == "":
		return byName
	case e.Namespace == "" && onHost && e.Protected:
		return byServer
	default:
		return noClaim
	}
}

// CheckWrite returns an error if a write to the namespace would bypass an environment.
func (s *Selection) CheckWrite(host, namespace string) error {
	var diags diag.List
	if e := s.Bypassed(host, namespace); e != nil {
		diags.Errorf(diag.WrongTarget, e.Origin.At("namespace"),
			"the namespace %s on %s belongs to the environment %s, which is not selected", namespace, host, e.Name).
			OfferValue("select it", diag.OptionEnvironment, e.Name).
			Advisef("use another namespace's key")
	}
	return diags.Err()
}

// CheckUnprotected returns an error if the environment is protected. It is for a write that nobody has confirmed.
func (s *Selection) CheckUnprotected() error {
	var diags diag.List
	if s.Protected {
		diags.Errorf(diag.Protected, s.Origin.At("protected"), "the environment %s is protected, so nothing was written", s.Name).
			Offer("confirm the change", diag.OptionConfirm)
	}
	return diags.Err()
}
