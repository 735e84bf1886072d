package operator

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"net/netip"
	"strings"
	"time"

	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/wskctl/wskctl/pkg/internal/controller"
)

// disabled is the address of an endpoint that is not served.
const disabled = "0"

// options are the flags.
type options struct {
	kubeconfig string
	namespace  string
	shard      labels.Selector
	controller controller.Options
	builds     buildOptions
	election   electionOptions
	log        logOptions

	backUpCredentials bool

	healthAddress, metricsAddress, operationsAddress string
	certDir                                          string
}

type electionOptions struct {
	enabled                                   bool
	namespace                                 string
	leaseDuration, renewDeadline, retryPeriod time.Duration
}

func (o *options) addFlags(flags *pflag.FlagSet) {
	flags.SortFlags = false
	flags.StringVar(&o.kubeconfig, "kubeconfig", "",
		"the kubeconfig `file` (default $KUBECONFIG, else ~/.kube/config, else the Pod's ServiceAccount)")
	flags.StringVar(&o.namespace, "namespace", "", "watch only the Kubernetes namespace of this `name`")
	selectorVar(flags, &o.shard, "watch-label-selector", "reconcile only the resources that match this `selector`")

	c := &o.controller
	flags.StringVar(&c.Cluster, "cluster", "default",
		"this cluster's `name` in OpenWhisk; clusters that share a namespace there need different ones")
	flags.Func("allow-cidr", "loopback or link-local `networks` that resources may reach; repeatable", o.allowNetworks)
	selectorVar(flags, &c.SecretSelector, "secret-selector", "let resources read only the Secrets that match this `selector`")
	flags.BoolVar(&o.backUpCredentials, "backup-credentials", false,
		"keep a copy of each Connection's credentials in the operator's own namespace, to clean up after a deleted namespace")
	flags.DurationVar(&c.OrphanAfter, "orphan-after", time.Hour,
		"how long a deletion waits for working credentials before it leaves the entity behind")
	flags.DurationVar(&c.HandoverTimeout, "handover-timeout", 2*time.Minute,
		"how long a prune or a deletion waits for the Projects that may take its entities over to load")
	flags.DurationVar(&c.AnswerTimeout, "answer-timeout", 20*time.Second,
		"how long OpenWhisk may take to answer a small request before its Connection is not ready")
	flags.IntVar(&c.Workers, "concurrent", 32, "how many resources of each kind are reconciled at once")

	o.builds.addFlags(flags)

	flags.StringVar(&o.healthAddress, "health-probe-bind-address", ":8081", "the `address` of /healthz and /readyz, or 0 for none")
	flags.StringVar(&o.metricsAddress, "metrics-bind-address", disabled, "the `address` of /metrics, over TLS, or 0 for none")
	flags.StringVar(&o.operationsAddress, "operations-bind-address", disabled, "the `address` of /operations, over TLS, or 0 for none")
	flags.StringVar(&o.certDir, "cert-dir", "",
		"a `directory` with tls.crt and tls.key, reloaded when they change (default a self-signed certificate)")

	e := &o.election
	flags.BoolVar(&e.enabled, "leader-elect", false, "reconcile only while holding a lease, so that several replicas can run")
	flags.StringVar(&e.namespace, "leader-election-namespace", "",
		"the lease's namespace, by `name` (default the kubeconfig's, or the Pod's)")
	flags.DurationVar(&e.leaseDuration, "leader-election-lease-duration", 15*time.Second, "how long the others wait for a silent leader")
	flags.DurationVar(&e.renewDeadline, "leader-election-renew-deadline", 10*time.Second,
		"how long the leader tries to renew its lease before it exits")
	flags.DurationVar(&e.retryPeriod, "leader-election-retry-period", 2*time.Second,
		"the time between attempts to take or renew the lease")

	flags.StringVar(&o.log.level, "log-level", "info", "the lowest `level` to log: debug, info or error")
	flags.StringVar(&o.log.format, "log-format", "json", "the `format` of the logs: json or text")
}

// selectorVar defines a label selector, which matches everything by default.
func selectorVar(flags *pflag.FlagSet, selector *labels.Selector, name, usage string) {
	*selector = labels.Everything()
	flags.Func(name, usage, func(text string) (err error) {
		*selector, err = labels.Parse(text)
		return err
	})
}

func (o *options) allowNetworks(list string) error {
	for text := range strings.SplitSeq(list, ",") {
		network, err := netip.ParsePrefix(strings.TrimSpace(text))
		if err != nil {
			return fmt.Errorf("%q is not a network; write one such as 127.0.0.0/8", text)
		}
		o.controller.AllowedNetworks = append(o.controller.AllowedNetworks, network)
	}
	return nil
}

// complete checks the flags, and fills in what no flag sets.
func (o *options) complete() (err error) {
	o.controller.Builds, err = o.builds.complete()
	if err != nil {
		return err
	}
	o.controller.UserAgent = program + "/" + version()
	c := o.controller
	e := o.election
	switch {
	case c.Cluster == "" || strings.Contains(c.Cluster, "/"):
		return errors.New("--cluster must be a name without a slash")
	case o.namespace != "" && len(validation.IsDNS1123Label(o.namespace)) > 0:
		return errors.New("--namespace must be the name of one Kubernetes namespace")
	case c.Workers < 1:
		return errors.New("--concurrent must be at least 1")
	case c.AnswerTimeout <= 0:
		return errors.New("--answer-timeout must be above zero")
	case c.OrphanAfter < 0:
		return errors.New("--orphan-after cannot be negative")
	case c.HandoverTimeout < 0:
		return errors.New("--handover-timeout cannot be negative")
	case e.retryPeriod <= 0 || e.renewDeadline <= e.retryPeriod || e.leaseDuration <= e.renewDeadline:
		return errors.New("the leader election needs a lease-duration above its renew-deadline, and that above its retry-period")
	}
	return o.log.check()
}

// leaseName returns a name that two replicas share only if they watch the same resources.
func (o *options) leaseName() string {
	if o.namespace == "" && o.shard.Empty() {
		return program
	}
	sum := sha256.Sum256([]byte(o.namespace + "/" + o.shard.String()))
	return fmt.Sprintf("%s-%x", program, sum[:8])
}
