package openwhisk

import "context"

type guardKey struct{}

// WithGuard returns a context whose requests call guard just before each attempt, and fail with
// its error. Cancelling a context is not enough to stop a run that has lost its lock: a process
// that wakes from a pause can send a request before its timers fire.
func WithGuard(ctx context.Context, guard func() error) context.Context {
	return context.WithValue(ctx, guardKey{}, guard)
}

func checkGuard(ctx context.Context) error {
	if guard, ok := ctx.Value(guardKey{}).(func() error); ok {
		return guard()
	}
	return nil
}
