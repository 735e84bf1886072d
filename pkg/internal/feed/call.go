package feed

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/wskctl/wskctl/pkg/internal/entity"
)

// maxRecorded is the largest value to keep in a mark, since every listing of triggers carries the
// marks.
const maxRecorded = 4096

// Call returns the feed with the parameters that READ and DELETE must carry. That is all of its own
// parameters, unless the feed is known to need fewer.
func Call(feed *entity.Feed) *entity.Feed {
	call := &entity.Feed{Name: feed.Name, Parameters: entity.Values{}}
	switch {
	case hasAlarmName(feed.Name), isCloudant(feed):
	case isKafka(feed):
		if value, ok := feed.Parameters[kafkaProvider]; ok {
			call.Parameters[kafkaProvider] = value
		}
	default:
		maps.Copy(call.Parameters, feed.Parameters)
		call.Sources = feed.Sources
	}
	return call
}

// RecordsAllParameters reports whether a mark's record of a call to this feed, if there is one, names all of its parameters.
func RecordsAllParameters(name entity.Name) bool { return !isKafka(&entity.Feed{Name: name}) }

// EventParameters returns the parameters of one lifecycle event, such as CREATE:
// those of the call, and the three that every feed gets.
func EventParameters(call *entity.Feed, event, qualifiedTrigger string, key entity.Key) map[string]entity.JSON {
	parameters := map[string]entity.JSON{}
	for name, value := range call.Parameters {
		parameters[name] = value.JSON
	}
	parameters["lifecycleEvent"] = entity.String(event)
	parameters["triggerName"] = entity.String(qualifiedTrigger)
	parameters["authKey"] = entity.String(string(key))
	return parameters
}

// IsInjected reports whether EventParameters or OpenWhisk adds the parameter to every call of a feed.
func IsInjected(name string) bool {
	return name == "lifecycleEvent" || name == "triggerName" || name == "authKey" || strings.HasPrefix(name, "__ow_")
}

// IsThrottled reports whether a feed's error says that OpenWhisk throttled it. The
// alarms feed calls a web action, which has a throttle of its own.
func IsThrottled(message string) bool {
	return strings.Contains(message, "Too many requests in") || strings.Contains(message, "Too many concurrent requests")
}

// hasAlarmName is like IsAlarm, but is also true for alarms behind a binding or in another namespace.
func hasAlarmName(feed entity.Name) bool { return alarmSchedules()[feed.Base] != nil }

// Record returns what a mark keeps for a later DELETE, or nil if that needs nothing.
func Record(trigger entity.Name, feed *entity.Feed, key entity.Key) *entity.FeedCall {
	values := Call(feed).Parameters
	if settings := feed.Settings(); IsGitHub(feed, feed.Name) {
		// The binding may name another repository by the time that the hook is deleted.
		for _, name := range addressNames(settings) {
			if value, ok := settings[name]; ok && !value.Secret && !value.IsEncrypted() {
				values[name] = value
			}
		}
	}
	if len(values) == 0 {
		return nil
	}
	record := &entity.FeedCall{Parameters: map[string]entity.JSON{}}
	for _, name := range values.Keys() {
		value := values[name]
		if value.Secret || len(value.JSON) > maxRecorded || IsCredential(name, value.JSON) {
			record.Withheld = append(record.Withheld, name)
		} else {
			record.Parameters[name] = value.JSON
		}
	}
	if len(record.Withheld) > 0 {
		record.Sources = feed.Sources
		record.HMACs = map[string]string{}
		for _, name := range record.Withheld {
			record.HMACs[name] = key.SignValue(trigger, name, values[name].JSON)
		}
		record.Address = Address(trigger, record, values, key)
	}
	return record
}

// Address signs the withheld values that say where a registration is, so that a
// change of one is noticed. It is empty if there are none.
func Address(trigger entity.Name, record *entity.FeedCall, values entity.Values, key entity.Key) string {
	address := entity.Values{}
	for _, name := range addressNames(values) {
		if slices.Contains(record.Withheld, name) {
			address[name] = values[name]
		}
	}
	if len(address) == 0 || !NamesRepository(values) {
		return ""
	}
	signed := &entity.Entity{Name: trigger, Feed: &entity.Feed{Parameters: address}}
	return entity.NewMark(signed, entity.Owner{}, key).Feeds[0].HMAC
}

// DescribeLeftover says what a registration that could not be removed leaves behind.
func DescribeLeftover(registered entity.FeedMark, call *entity.Feed) string {
	repository := call.Parameters[gitHubRepository]
	switch {
	case !NamesRepository(call.Parameters) && !IsGitHub(call, call.Name):
		return fmt.Sprintf("the registration with %s may remain, with the namespace's key", registered.Name)
	case registered.Call != nil && registered.Call.Parameters[gitHubRepository] != "":
		return fmt.Sprintf("a webhook of the repository %s may remain, with the namespace's key in its URL", repository.JSON)
	default:
		return fmt.Sprintf("the webhook that %s made may remain, with the namespace's key in its URL", registered.Name)
	}
}
