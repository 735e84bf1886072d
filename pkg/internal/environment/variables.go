package environment

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path/filepath"

	"github.com/wskctl/wskctl/pkg/internal/convert"
	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/manifest"
	"github.com/wskctl/wskctl/pkg/internal/manifest/resource"
	"github.com/wskctl/wskctl/pkg/internal/project"
	"github.com/wskctl/wskctl/pkg/internal/project/local"
	"github.com/wskctl/wskctl/pkg/internal/shell"
	"github.com/wskctl/wskctl/pkg/internal/textfile"
)

// commandOutput is what messages call the env file that envCommand prints.
const commandOutput = "the output of envCommand"

// PrepareLoad has a load take its variables from the environment's env file or command, and from no .env.
func (s *Selection) PrepareLoad(ctx context.Context, disk *local.Disk, o *project.Options) error {
	for _, e := range s.File.Environments {
		for _, file := range []string{e.EnvFile, e.Properties} {
			// A file on another drive cannot be among a function's files.
			if path, err := disk.Path(file); file != "" && err == nil {
				o.SecretFiles = append(o.SecretFiles, path)
			}
		}
	}
	if s.Name == "" {
		return nil
	}
	o.SkipDefaultEnvFile = true
	o.SkipWorkDirEnvFile = true
	var err error
	switch {
	case s.runsEnvCommand():
		o.EnvText = &project.EnvText{Name: commandOutput}
		o.EnvText.Data, err = s.runEnvCommand(ctx)
	case s.EnvFile == "":
	case o.Mode == convert.Full && !o.KeepSecrets, exists(s.EnvFile):
		// Only a load that needs the secrets needs the file, which git is meant to ignore.
		o.EnvFile, err = disk.Path(s.EnvFile)
	}
	return err
}

// Credentials is an environment's env file, as a place to look for the server and the key.
type Credentials struct {
	manifest.EnvFile

	// Data is the file as it is, for credentials in another deployer's syntax.
	Data []byte
	// Own says that the variables are the project's. A file outside its directory may be any of the user's.
	Own bool
	// Missing says that the env file does not exist.
	Missing bool
}

// Credentials reads the environment's env file, or runs its command. The result is empty if it has neither.
func (s *Selection) Credentials(ctx context.Context) (Credentials, error) {
	var data []byte
	var err error
	var found Credentials
	switch {
	case s.runsEnvCommand():
		found.Name = commandOutput
		found.Own = true
		data, err = s.runEnvCommand(ctx)
	case s.EnvFile != "":
		found.Name = s.EnvFile
		found.Own = isInside(s.Dir(), s.EnvFile)
		found.Missing = !exists(s.EnvFile)
		if !found.Missing {
			data, err = s.ReadFile("envFile", s.EnvFile)
		}
	}
	if err != nil {
		return Credentials{}, err
	}
	found.Data = data
	// A file without credentials may be in another deployer's syntax, which only the load knows.
	if text, err := textfile.Decode(data); err != nil || bytes.Contains(text, []byte("WHISK_")) || bytes.Contains(text, []byte("APIGW_")) {
		found.EnvFile = *manifest.ParseEnvFile(found.Name, data, resource.NativeEnv)
	}
	return found, found.Diagnostics.Err()
}

// ReadFile reads the file that one of the environment's keys names.
func (s *Selection) ReadFile(key, path string) ([]byte, error) {
	var diags diag.List
	data, err := ReadRegularFile(path)
	if err != nil {
		code := diag.Unreadable
		if errors.Is(err, fs.ErrNotExist) {
			code = diag.MissingFile
		}
		diags.Errorf(code, s.Origin.At(key), "%s cannot be read: %v", path, err).Advisef("check %s, which starts from the file's directory", key)
	}
	return data, diags.Err()
}

// isInside reports whether a file is below a directory, also once symbolic links are followed.
func isInside(directory, file string) bool {
	resolve := func(path string) (string, error) {
		absolute, err := filepath.Abs(path)
		if err != nil {
			return "", err
		}
		return filepath.EvalSymlinks(absolute)
	}
	directory, directoryErr := resolve(directory)
	file, fileErr := resolve(file)
	relative, err := filepath.Rel(directory, file)
	return errors.Join(directoryErr, fileErr, err) == nil && filepath.IsLocal(relative)
}

func (s *Selection) runsEnvCommand() bool {
	return s.EnvCommand != "" && s.options.Commands != SkipCommands
}

// runEnvCommand returns what envCommand prints. It runs the command only the first time.
func (s *Selection) runEnvCommand(ctx context.Context) ([]byte, error) {
	if err := s.checkAllowed("envCommand"); err != nil {
		return nil, err
	}
	s.once.Do(func() {
		defer s.announce("envCommand")()
		output, messages, err := shell.New(s.Dir(), s.options.Environ).Output(ctx, s.EnvCommand, manifest.MaxFileSize)
		var diags diag.List
		if err != nil && ctx.Err() == nil {
			diags.Errorf(diag.CommandFailed, s.Origin.At("envCommand"), "envCommand failed: %v", err).
				Advisef("make it work in the file's directory, without a terminal").
				Offer("supply the variables", diag.OptionEnvFile).Detail = messages
		}
		s.output = output
		s.outputErr = cmp.Or(diags.Err(), err)
	})
	return s.output, s.outputErr
}

// checkAllowed returns an error unless the caller has allowed the file's commands to run.
func (s *Selection) checkAllowed(key string) error {
	var diags diag.List
	if s.options.Commands != RunCommands {
		diags.Errorf(diag.CommandNotAllowed, s.Origin.At(key), "the environment %s has a command, %s, which runs only on request", s.Name, key).
			Offer("allow it", diag.OptionRunCommands)
	}
	return diags.Err()
}
