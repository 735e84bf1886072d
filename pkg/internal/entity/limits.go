package entity

import (
	"strconv"
	"time"
)

// Limit is one of a function's limits, by the name that the server and the
// resource share.
type Limit string

// The limits, each with its unit.
const (
	LimitMemory      Limit = "memory"      // MiB
	LimitTimeout     Limit = "timeout"     // milliseconds
	LimitLogs        Limit = "logs"        // MiB
	LimitConcurrency Limit = "concurrency" // activations in one container
	LimitInstances   Limit = "instances"   // containers
)

// Limits holds the limits that are set.
type Limits map[Limit]int

// AllLimits lists every limit.
func AllLimits() []Limit {
	return []Limit{LimitMemory, LimitTimeout, LimitLogs, LimitConcurrency, LimitInstances}
}

// Format writes a value of the limit as a manifest would.
func (l Limit) Format(value int) string {
	switch l {
	case LimitMemory, LimitLogs:
		return strconv.Itoa(value) + "Mi"
	case LimitTimeout:
		return (time.Duration(value) * time.Millisecond).String()
	default:
		return strconv.Itoa(value)
	}
}
