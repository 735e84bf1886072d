package export

import (
	"encoding/json"
	"strconv"
	"time"

	"github.com/wskctl/wskctl/pkg/internal/entity"
)

// inventedLead is more than the 30 seconds after its registration at which the
// provider starts an interval that was given no start.
const inventedLead = time.Minute

// alarmParameters turns the provider's answer to READ back into what it was given.
func alarmParameters(config map[string]entity.JSON, now time.Time) (entity.Values, []doubt) {
	values := entity.Values{}
	if config == nil {
		return values, nil
	}
	for _, name := range []string{"cron", "timezone", "minutes", "date", "startDate", "stopDate", "strict", "deleteAfterFire", "maxTriggers"} {
		switch value := config[name]; value {
		case "", "null", "false", `"false"`, `""`, "-1": // the provider's ways to say none
		default:
			values[name] = entity.Value{JSON: value}
		}
	}
	doubts := []doubt{setFeedParameter("strict", "false")}
	if _, ok := config["deleteAfterFire"]; ok {
		doubts = append(doubts, setFeedParameter("deleteAfterFire", "false"), setFeedParameter("deleteAfterFire", `"false"`))
	}
	if minutes, isInterval := values["minutes"]; isInterval {
		doubts = append(doubts, setFeedParameter("minutes", entity.String(string(minutes.JSON))))
		start := values["startDate"].JSON
		if millis, err := strconv.ParseInt(string(start), 10, 64); err == nil && time.UnixMilli(millis).Before(now.Add(inventedLead)) {
			delete(values, "startDate")
			doubts = append(doubts, setFeedParameter("startDate", start))
		}
	}
	return values, append(doubts, addPayload(values, config["payload"])...)
}

// addPayload undoes the provider's wrapping of a text, and its default.
func addPayload(values entity.Values, told entity.JSON) []doubt {
	const name = "trigger_payload"
	if told == "" || told == "null" {
		return nil
	}
	given := told
	var wrapper map[string]entity.JSON
	if json.Unmarshal([]byte(told), &wrapper) == nil && len(wrapper) == 1 {
		if _, isText := wrapper["payload"].Text(); isText {
			given = wrapper["payload"]
		}
	}
	if given != "{}" && !isBlank(given) {
		values[name] = entity.Value{JSON: given}
	}
	return []doubt{setFeedParameter(name, told), setFeedParameter(name, given)}
}

// settleAlarm deals with what could not be registered again, and reports
// whether the alarm is over.
func (it *item) settleAlarm(now time.Time) (over bool) {
	values := it.want.Feed.Parameters
	if hasPassed(values["startDate"].JSON, now) {
		it.notef("the startDate of its alarm has passed, and is left out since the feed would refuse it")
		delete(values, "startDate")
	}
	if text, _ := values["deleteAfterFire"].JSON.Text(); text != "" && text != "false" {
		it.warnf("its alarm has deleteAfterFire, which wskctl refuses and is left out; once deployed, the trigger stays after it has fired")
		delete(values, "deleteAfterFire")
	}
	for _, name := range []string{"date", "stopDate"} {
		if hasPassed(values[name].JSON, now) {
			it.warnf("the %s of its alarm has passed, so it cannot be registered again; change that, or remove the feed", name)
			over = true
		}
	}
	return over
}

// hasPassed reads milliseconds and ISO dates. It leaves other forms for a plan to judge.
func hasPassed(date entity.JSON, now time.Time) bool {
	if millis, err := strconv.ParseInt(string(date), 10, 64); err == nil {
		return !time.UnixMilli(millis).After(now)
	}
	text, _ := date.Text()
	for _, clock := range []string{"T15:04:05", "T15:04", " 15:04:05", " 15:04", ""} {
		for _, zone := range []string{"Z07:00", "Z0700", ""} {
			if at, err := time.Parse(time.DateOnly+clock+zone, text); err == nil {
				return !at.After(now)
			}
		}
	}
	return false
}
