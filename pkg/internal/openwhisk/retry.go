package openwhisk

import (
	"context"
	"errors"
	"time"

	"github.com/cenkalti/backoff/v5"
)

const (
	// throttleTimeout is how long to wait for the throttle. It spans many of the server's one-minute
	// windows.
	throttleTimeout = 15 * time.Minute
	// initialAttempts is low so that a mistyped host fails fast.
	initialAttempts = 3
	// maxStalls allows a second attempt, in case only one connection was dead.
	maxStalls = 2
)

// Retry calls attempt until it succeeds, fails for good or runs out of attempts.
func (c *Client) Retry(ctx context.Context, attempt func() error) error {
	start := time.Now()
	stalls := 0
	return c.retry(ctx, attempt, func(err error, attempts int) bool {
		if errors.Is(err, errStalled) {
			stalls++
		}
		again := errors.Is(err, ErrTransient) && stalls < maxStalls && c.mayTryAgain(err, attempts)
		if again {
			c.monitor.notice(start, c.Host()+" to recover from a failed request")
		}
		return again
	})
}

func (c *Client) mayTryAgain(err error, attempts int) bool {
	if errors.Is(err, ErrUnreachable) && !c.clock.isSet() {
		return attempts < min(initialAttempts, c.options.Attempts)
	}
	return attempts < c.options.Attempts
}

// retryRefused retries a request only while it is certain that the server did not carry it out, which
// includes being throttled.
func (c *Client) retryRefused(ctx context.Context, attempt func() error) error {
	start := time.Now()
	return c.retry(ctx, attempt, func(err error, attempts int) bool {
		if !errors.Is(err, errThrottled) {
			return errors.Is(err, ErrUnreachable) && c.mayTryAgain(err, attempts)
		}
		if attempts == initialAttempts && c.options.OnThrottle != nil {
			c.options.OnThrottle()
		}
		c.monitor.notice(start, "OpenWhisk's limit on invocations")
		return time.Since(start) < throttleTimeout
	})
}

func (c *Client) retry(ctx context.Context, attempt func() error, again func(err error, attempts int) bool) error {
	delays := &backoff.ExponentialBackOff{
		InitialInterval:     c.options.Backoff,
		MaxInterval:         50 * c.options.Backoff,
		Multiplier:          2,
		RandomizationFactor: backoff.DefaultRandomizationFactor,
	}
	for attempts := 1; ; attempts++ {
		err := attempt()
		if err == nil || !again(err, attempts) {
			return err
		}
		if err := sleep(ctx, delays.NextBackOff()); err != nil {
			return err
		}
	}
}

func sleep(ctx context.Context, delay time.Duration) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(delay):
		return nil
	}
}
