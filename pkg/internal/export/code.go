package export

import (
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/wskctl/wskctl/pkg/internal/capture"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/openwhisk"
	"github.com/wskctl/wskctl/pkg/internal/runtimes"
)

// storedCode is a function's staged code. It is zero if the function has none.
type storedCode struct {
	path      string
	directory bool
	// content is nil if the server withholds it.
	content *entity.Code
}

// download reads a function, and stages its code without ever holding all of it in memory.
func (x *exporter) download(ctx context.Context, it *item) error {
	spool, remove, err := x.stage.TempFile()
	if err != nil {
		return fmt.Errorf("saving the code of %s: %w", it.live, err)
	}
	defer remove()
	live, code, err := capture.Download(ctx, x.client, it.live.Name, spool)
	isEmpty := err == nil && code != nil && code.Size() == 0
	if it.live.WithholdsCode() && (isEmpty || openwhisk.IsInaccessible(err)) {
		return x.readWithoutCode(ctx, it)
	}
	if err != nil {
		return err
	}
	it.live = live
	if code == nil {
		return nil
	}
	if err := x.storeCode(ctx, it, code); err != nil {
		return fmt.Errorf("saving the code of %s: %w", it.live, err)
	}
	return nil
}

// readWithoutCode reads a function whose code the server withholds. Its manifest names a file that the user must supply.
func (x *exporter) readWithoutCode(ctx context.Context, it *item) error {
	live, err := x.client.Get(ctx, entity.Function, it.live.Name)
	if err != nil {
		return err
	}
	it.live = live
	if !live.IsSequence() {
		it.code = storedCode{path: it.stem + ".zip"}
		it.warnf("the server withholds its code, as it has %s", entity.AnnotationNoDownload).
			Advisef("put the code at %s", x.stage.Path(it.code.path))
	}
	return nil
}

func (x *exporter) storeCode(ctx context.Context, it *item, code *io.SectionReader) error {
	exec := it.live.Exec
	family, _ := entity.RuntimeFamily(exec.Runtime)
	extension := ".zip"
	switch {
	case !exec.Code.Binary:
		extension = sourceExtension(exec.Runtime, code)
	case !exec.Code.IsArchive():
		extension = ".bin"
	case family == "java":
		extension = ".jar"
	case x.Wskdeploy == "":
		// wskdeploy would pack a directory without its empty files, links and execute bits, so it gets the zip.
		reason, err := x.unpack(ctx, it.stem, code, exec.Code.Digest)
		if err != nil || reason == "" {
			it.code = storedCode{path: it.stem, directory: true, content: exec.Code}
			return err
		}
		it.notef("its code stays a zip, since %s", reason)
	}
	it.code = storedCode{path: it.stem + extension, content: exec.Code}
	return x.stage.Write(it.code.path, false, code)
}

func sourceExtension(runtime string, code io.ReaderAt) string {
	fallback := ".txt"
	var head [2]byte
	if _, err := code.ReadAt(head[:], 0); err == nil && string(head[:]) == "#!" {
		fallback = ".sh"
	}
	// The loader does not infer a runtime from these extensions.
	uninferred := map[string]string{"dotnet": ".cs", "typescript": ".ts", "deno": ".ts"}
	family, _ := entity.RuntimeFamily(runtime)
	return cmp.Or(runtimes.Extension(family), uninferred[family], fallback)
}
