package source

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"os"

	"github.com/wskctl/wskctl/pkg/internal/diag"
)

// Request asks for one file.
type Request struct {
	URL    string
	SHA256 [sha256.Size]byte
	// SkipChecksum skips the comparison with SHA256.
	SkipChecksum bool
	// Token is sent as a bearer token. Without it, Username and Password are
	// sent, if there are any.
	Token, Username, Password string
}

// File is a verified download, in a temporary file.
type File struct{ path string }

// Open opens the file for reading. The result is also an io.ReaderAt.
func (f *File) Open() (io.ReadCloser, error) { return os.Open(f.path) }

// Remove deletes the file.
func (f *File) Remove() error { return os.Remove(f.path) }

// ParseURL parses an http or https URL. Its error does not quote the URL, which may hold credentials.
func ParseURL(text string) (*url.URL, error) {
	parsed, err := url.Parse(text)
	if err != nil || parsed.Hostname() == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
		return nil, diag.Advise(errors.New("the URL is not valid"), "write one that starts with https:// or http://")
	}
	return parsed, nil
}

// Fetch downloads a file and verifies its checksum. The caller removes the file.
func (f *Fetcher) Fetch(ctx context.Context, r Request) (*File, error) {
	address, err := ParseURL(r.URL)
	if err != nil {
		return nil, err
	}
	temp, err := f.TempFile()
	if err != nil {
		return nil, diag.Advise(fmt.Errorf("making a temporary file: %w", err), "set TMPDIR to a writable directory")
	}
	file := &File{path: temp.Name()}
	if err := errors.Join(f.download(ctx, r, temp), temp.Close()); err != nil {
		_ = file.Remove() // the download's error is the one to report
		if ctx.Err() != nil {
			err = context.Cause(ctx)
		}
		return nil, fmt.Errorf("downloading %s://%s%s: %w", address.Scheme, address.Host, address.EscapedPath(), err)
	}
	return file, nil
}

// Open starts a download, and leaves its size and its checksum to the caller. The errors of reading the
// body must go through SafeError. A refusal by the server is a *StatusError. No error holds the URL.
func (f *Fetcher) Open(ctx context.Context, r Request) (body io.ReadCloser, size int64, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, r.URL, nil)
	if err != nil {
		return nil, 0, f.SafeError(err)
	}
	if r.Token != "" {
		request.Header.Set("Authorization", "Bearer "+r.Token)
	} else if r.Username != "" {
		request.SetBasicAuth(r.Username, r.Password)
	}
	response, err := f.client.Do(request)
	if err != nil {
		return nil, 0, f.SafeError(err)
	}
	if response.StatusCode != http.StatusOK {
		response.Body.Close()
		return nil, 0, statusError(response.StatusCode)
	}
	return response.Body, response.ContentLength, nil
}

func (f *Fetcher) download(ctx context.Context, r Request, w io.Writer) error {
	body, size, err := f.Open(ctx, r)
	if err != nil {
		return err
	}
	defer body.Close()
	if size > f.maxSize {
		return f.sizeError()
	}
	hash := sha256.New()
	size, err = io.Copy(io.MultiWriter(w, hash), io.LimitReader(body, f.maxSize+1))
	if diskErr, ok := errors.AsType[*fs.PathError](err); ok {
		return diag.Advise(diskErr, "make room, or set TMPDIR to another directory")
	}
	if err != nil {
		return f.SafeError(err)
	}
	if size > f.maxSize {
		return f.sizeError()
	}
	if got := [sha256.Size]byte(hash.Sum(nil)); got != r.SHA256 && !r.SkipChecksum {
		return Permanentf("its SHA-256 is %x, not the declared one", got).
			Advisef("check the URL, and update sha256 if the change is expected")
	}
	return nil
}

func (f *Fetcher) sizeError() error {
	return Permanentf("it is larger than the limit of %d bytes", f.maxSize).
		Advisef("make the code smaller")
}

func statusError(code int) error {
	remedy := "check the URL"
	if code == http.StatusUnauthorized || code == http.StatusForbidden {
		remedy = "check the credentials in secretRef"
	}
	return diag.Advise(&StatusError{code}, "%s", remedy)
}

// StatusError is an answer other than 200 OK.
type StatusError struct{ Code int }

func (e *StatusError) Error() string {
	return fmt.Sprintf("the server answered %d %s", e.Code, http.StatusText(e.Code))
}
