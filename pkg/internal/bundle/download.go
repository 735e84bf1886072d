package bundle

import (
	"context"
	"errors"

	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/source"
)

// download is the code that was fetched from a URL, and the temporary file that holds it.
type download struct {
	file   *source.File
	result Result
}

// FromURL downloads and verifies code. The name is the URL's path, of which only the extension counts.
func (b *Bundler) FromURL(ctx context.Context, name string, request source.Request) Result {
	return b.downloads.get(request, func() (d download) {
		if b.Fetcher == nil {
			d.result.errorf(fieldURL, "downloads are not allowed here").
				Advisef("use inline, path or configMapRef")
			return d
		}
		var err error
		d.file, err = b.Fetcher.Fetch(ctx, request)
		if err != nil {
			d.result.fail(fieldURL, err).Code = diag.FetchFailed
			return d
		}
		blob{name: "the download", extension: extension(name), size: maxBufferSize, open: d.file.Open}.read(ctx, fieldURL, &d.result)
		return d
	}).result
}

// Close removes the downloads, and releases what the isolation holds. No other call may be under way.
func (b *Bundler) Close() error {
	if b.isolation != nil {
		b.isolation.Release()
	}
	var errs []error
	for d := range b.downloads.drain {
		if d.file != nil {
			errs = append(errs, d.file.Remove())
		}
	}
	return errors.Join(errs...)
}
