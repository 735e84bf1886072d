package controller

import (
	"context"

	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	"github.com/wskctl/wskctl/pkg/apis/v1alpha1"
)

// ExportReadiness adds the metric wskctl_resource_ready. Only the leader exports it,
// so that a sum over the replicas counts each resource once.
func (o *Operator) ExportReadiness() error {
	collector := readinessCollector{
		operator: o,
		ready: prometheus.NewDesc("wskctl_resource_ready", "Whether a resource is Ready for its current generation.",
			[]string{"kind", "namespace", "name", "state", "reason"}, nil),
	}
	return o.Manager.Add(manager.RunnableFunc(func(context.Context) error { return metrics.Registry.Register(collector) }))
}

// readinessCollector reads the cache at each scrape, so a series cannot outlive its resource.
type readinessCollector struct {
	operator *Operator
	ready    *prometheus.Desc
}

// Describe implements prometheus.Collector.
func (c readinessCollector) Describe(out chan<- *prometheus.Desc) { out <- c.ready }

// Collect implements prometheus.Collector.
func (c readinessCollector) Collect(out chan<- prometheus.Metric) {
	for kind, l := range c.operator.loops {
		for _, item := range l.cached.List() {
			obj := item.(Object)
			value := 0.0
			if IsReady(obj) {
				value = 1
			}
			state, reason := stateOf(obj)
			out <- prometheus.MustNewConstMetric(c.ready, prometheus.GaugeValue, value, kind, obj.GetNamespace(), obj.GetName(), state, reason)
		}
	}
}

// stateOf sums up a resource's conditions. Those of an earlier generation say nothing about it.
func stateOf(obj Object) (state, reason string) {
	status := obj.GetStatus()
	if status.ObservedGeneration != obj.GetGeneration() {
		return v1alpha1.ConditionReconciling, ""
	}
	reason = ReadyReason(obj)
	switch {
	case IsReady(obj):
		return v1alpha1.ConditionReady, reason
	case meta.IsStatusConditionTrue(status.Conditions, v1alpha1.ConditionStalled):
		return v1alpha1.ConditionStalled, reason
	case reason == v1alpha1.ReasonSuspended:
		return v1alpha1.ReasonSuspended, reason
	default:
		return v1alpha1.ConditionReconciling, reason
	}
}
