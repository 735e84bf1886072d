package cli

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"

	"golang.org/x/term"

	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/view"
)

// console is the user's streams.
type console struct {
	in        io.Reader
	out, errs view.Printer
}

func newConsole(stdin io.Reader, stdout, stderr io.Writer) *console {
	var turn sync.Mutex
	printer := func(w io.Writer) view.Printer {
		terminal := isTerminal(w) && os.Getenv("TERM") != "dumb"
		return view.Printer{Out: lockedWriter{&turn, w}, Terminal: terminal, Color: terminal && os.Getenv("NO_COLOR") == ""}
	}
	return &console{in: stdin, out: printer(stdout), errs: printer(stderr)}
}

func isTerminal[Stream any](stream Stream) bool {
	file, ok := any(stream).(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// canAsk reports whether a person is there to answer.
func (c *console) canAsk() bool {
	out, _ := c.out.Out.(lockedWriter)
	return isTerminal(c.in) && isTerminal(out.w)
}

// confirm takes anything but yes for no.
func (c *console) confirm(ctx context.Context, question string) bool {
	fmt.Fprintf(c.errs.Out, "\n%s [y/N] ", question)
	answers := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(c.in).ReadString('\n')
		answers <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case answer := <-answers:
		return answer == "y" || answer == "yes"
	case <-ctx.Done():
		fmt.Fprintln(c.errs.Out)
		return false
	}
}

func (c *console) warnf(format string, args ...any) {
	c.errs.Problems(entity.Problems{{Severity: entity.Warning, Message: fmt.Sprintf(format, args...)}})
}

func (c *console) notef(format string, args ...any) {
	c.errs.Problems(entity.Problems{{Severity: entity.Note, Message: fmt.Sprintf(format, args...)}})
}

// lockedWriter lets goroutines share a stream.
type lockedWriter struct {
	turn *sync.Mutex
	w    io.Writer
}

func (l lockedWriter) Write(p []byte) (int, error) {
	l.turn.Lock()
	defer l.turn.Unlock()
	return l.w.Write(p)
}
