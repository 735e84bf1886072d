package isolate

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/gob"
	"encoding/json"
	"errors"
	"fmt"
	"hash"
	"os"
	"path/filepath"
	"time"

	"github.com/wskctl/wskctl/pkg/internal/diskcache"
)

const (
	// maxQuestionBytes bounds the memory that the questions of one job take.
	maxQuestionBytes = 32 << 20
	questionOverhead = 48
	// entryFile is the name of the only file in an entry of the cache.
	entryFile = "data"
)

var errTooManyQuestions = errors.New("the job asks too many questions")

// record is the result of a job, and all that the job has learned about the files. A job can learn nothing
// in any other way, so the result stands for as long as its questions get the same answers. That spares an
// unchanged project its processes, and spares everybody a second run of a job that has exceeded a limit.
type record struct {
	Questions []question
	// Answers is the checksum of them all.
	Answers []byte
	Result  []byte
	// Expires is zero for a result that depends on the files alone.
	Expires time.Time

	hash          hash.Hash
	questionBytes int
}

func newRecord() *record {
	r := &record{hash: sha256.New()}
	r.Answers = r.hash.Sum(nil)
	return r
}

func (r *record) add(q question, a answer) error {
	r.questionBytes += len(q.Path) + questionOverhead
	if r.questionBytes > maxQuestionBytes {
		return errTooManyQuestions
	}
	r.Questions = append(r.Questions, q)
	for _, info := range a.Infos {
		fmt.Fprintf(r.hash, "%q %d ", info.Base, info.FileMode)
	}
	fmt.Fprintf(r.hash, "%t %q %d\n", a.IsSecret, a.Error, len(a.Data))
	r.hash.Write(a.Data)
	r.Answers = r.hash.Sum(r.Answers[:0])
	return nil
}

// run returns the result of a job. It starts a process only if the job has no record that still stands.
func (s *Session) run(ctx context.Context, j job) (r result, err error) {
	s.join()
	j.Memory = s.pool.options.Memory
	j.WorkDir = s.bundler.Tree.WorkDir
	j.MaxInput = s.bundler.MaxInput
	j.MaxOutput = j.Memory / memoryPerOutputByte
	key := s.keyOf(j)
	done := s.findRecord(ctx, key)
	if done == nil {
		done, err = s.runProcess(ctx, j)
		if err != nil {
			s.request.OnFailure(err)
			return result{}, err
		}
		s.saveRecord(key, done)
	}
	if err := gob.NewDecoder(bytes.NewReader(done.Result)).Decode(&r); err != nil {
		return result{}, fmt.Errorf("reading the result of %s: %w", j.Task, err)
	}
	if r.Error != nil {
		return r, r.Error.Err()
	}
	return r, nil
}

// keyOf includes the checkout, or two revisions with the same functions would keep replacing each other's records.
func (s *Session) keyOf(j job) string {
	sum := sha256.New()
	_ = json.NewEncoder(sum).Encode(j) // A job is plain data. Unlike gob, JSON sorts its maps.
	return fmt.Sprintf("job %s %x", s.request.Checkout, sum.Sum(nil))
}

// findRecord returns nil if there is none, or if the files have changed.
func (s *Session) findRecord(ctx context.Context, key string) *record {
	dir, found := s.lease.Get(key)
	if !found {
		return nil
	}
	file, err := os.Open(filepath.Join(dir, entryFile))
	if err != nil {
		return nil
	}
	defer file.Close()
	var saved record
	if gob.NewDecoder(file).Decode(&saved) != nil || !saved.Expires.IsZero() && time.Now().After(saved.Expires) {
		return nil
	}
	now := newRecord()
	for _, q := range saved.Questions {
		if ctx.Err() != nil || now.add(q, s.answer(ctx, q)) != nil {
			return nil
		}
	}
	if !bytes.Equal(now.Answers, saved.Answers) {
		return nil
	}
	return &saved
}

func (s *Session) saveRecord(key string, r *record) {
	var data bytes.Buffer
	_ = gob.NewEncoder(&data).Encode(r) // A record is plain data.
	_, _ = s.store(key, data.Bytes())   // Without it, the job is only run again.
}

// store puts data in the cache, and returns the path of its file.
func (s *Session) store(key string, data []byte) (file string, err error) {
	dir, err := s.lease.Put(key, func(w *diskcache.Writer) error {
		return w.WriteFile(entryFile, 0o600, int64(len(data)), bytes.NewReader(data))
	})
	return filepath.Join(dir, entryFile), err
}
