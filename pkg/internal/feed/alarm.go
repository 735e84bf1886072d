package feed

import (
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // time zones are checked on machines that have none

	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/entity"
)

// alarmSchedules lists the scheduling parameters of each alarms feed, by the feed's action. The first
// is required, and each feed ignores the parameters of the other feeds.
func alarmSchedules() map[string][]string {
	return map[string][]string{
		"alarm":    {"cron", "timezone", "startDate", "stopDate"},
		"interval": {"minutes", "startDate", "stopDate"},
		"once":     {"date"},
	}
}

// IsAlarm reports whether a feed is one of the alarms package's. They share one
// registration for each trigger, which CREATE replaces.
func IsAlarm(feed entity.Name) bool {
	return feed.Parent() == entity.Name{Namespace: "whisk.system", Base: "alarms"} && alarmSchedules()[feed.Base] != nil
}

// Alarm is a feed of the alarms package, with the parameters that it will get.
type Alarm struct {
	action     string
	parameters entity.Values
	incomplete bool
}

// AsAlarm returns the feed as an alarm, if it is one. The action is the one that
// the feed's name leads to, which differs where it is named through a binding.
func AsAlarm(feed *entity.Feed, action entity.Name) (Alarm, bool) {
	if !IsAlarm(action) {
		return Alarm{}, false
	}
	return Alarm{action: action.Base, parameters: feed.Settings(), incomplete: feed.Incomplete}, true
}

// alarmChecks has the check, if there is one, of each parameter that the alarms feeds read.
func alarmChecks() map[string]func(string) error {
	return map[string]func(string) error{
		"cron": checkCron, "minutes": checkMinutes, "timezone": checkTimezone, "deleteAfterFire": checkDeleteAfterFire,
		"date": checkDate, "startDate": checkDate, "stopDate": checkDate,
		"trigger_payload": nil, "maxTriggers": nil, "strict": nil,
	}
}

// Check finds what the provider would refuse or misread, whatever the date.
func (a Alarm) Check(trigger *entity.Entity, diags *diag.List) {
	needed := alarmSchedules()[a.action][0]
	if _, ok := a.parameters[needed]; !ok && !a.incomplete {
		diags.Errorf(diag.InvalidFeed, trigger.Origin.At("spec.feed.parameters"),
			"the feed of %s has no %s parameter, which alarms/%s needs", trigger, needed, a.action).
			Advisef("add it")
	}
	checks := alarmChecks()
	for _, name := range a.parameters.Keys() {
		check, known := checks[name]
		switch {
		case !known:
			warnOfUnknown(trigger, name, diags)
		case check != nil && a.parameters[name].JSON != "" && !a.parameters[name].IsEncrypted():
			a.checkValue(trigger, name, check, diags)
		}
	}
	a.checkEnd(trigger, diags)
}

func warnOfUnknown(trigger *entity.Entity, name string, diags *diag.List) {
	// These are settings of the provider's installation, which a caller may override.
	if slices.Contains([]string{"apihost", "isInterval", "fireOnce", "limitCronFields", "additionalData"}, name) {
		return
	}
	suggestion := diag.Suggest(name, maps.Keys(alarmChecks()))
	diags.Warnf(diag.InvalidFeed, feedParameterAt(trigger, name),
		"the alarms feed of %s ignores the parameter %q%s", trigger, name, suggestion).
		Advisef("values for the function go in trigger_payload")
}

func (a Alarm) checkValue(trigger *entity.Entity, name string, check func(string) error, diags *diag.List) {
	at := feedParameterAt(trigger, name)
	if !a.takes(name) && name != "deleteAfterFire" {
		diags.Warnf(diag.InvalidFeed, at, "alarms/%s ignores the parameter %s of %s", a.action, name, trigger).
			Advisef("remove it")
		return
	}
	value := a.parameters[name]
	err := check(plainText(value.JSON))
	switch {
	case err != nil && value.Secret:
		diags.Errorf(diag.InvalidFeed, at, "the feed parameter %s of %s is not valid", name, trigger).
			Advisef("correct the secret value that it comes from")
	case err != nil:
		diags.Errorf(diag.InvalidFeed, at, "the feed parameter %s of %s is %s: %v", name, trigger, value.JSON, err)
	case name == "cron" && hasNumericMonth(plainText(value.JSON)):
		diags.Warnf(diag.InvalidFeed, at, "the alarms feed counts months from 0, so 1 in the cron of %s is February", trigger).
			Advisef("write month names, such as jan")
	}
}

func (a Alarm) checkEnd(trigger *entity.Entity, diags *diag.List) {
	stop, stops := a.date("stopDate")
	if start, starts := a.date("startDate"); starts && stops && !stop.After(start) {
		diags.Errorf(diag.InvalidFeed, feedParameterAt(trigger, "stopDate"), "the feed of %s stops before it starts", trigger).
			Advisef("put stopDate after startDate")
	}
	if _, counted := a.parameters["maxTriggers"]; counted && stops {
		diags.Errorf(diag.InvalidFeed, feedParameterAt(trigger, "maxTriggers"), "the feed of %s has both maxTriggers and stopDate", trigger).
			Advisef("keep one")
	}
}

// CheckDates reports the dates that have passed. Call it only for an alarm that is about to be
// registered.
func (a Alarm) CheckDates(trigger *entity.Entity, now time.Time, diags *diag.List) {
	for _, name := range []string{"date", "startDate", "stopDate"} {
		if a.hasPassed(name, now) {
			diags.Errorf(diag.InvalidFeed, feedParameterAt(trigger, name),
				"the feed parameter %s of %s has passed, and an alarm is registered only with dates in the future", name, trigger).
				Advisef("change or remove it")
		}
	}
}

func feedParameterAt(trigger *entity.Entity, name string) diag.Position {
	return trigger.Origin.At("spec." + entity.FieldFeed + name)
}

// HasEnded reports whether the provider has switched the alarm off for good.
func (a Alarm) HasEnded(now time.Time) bool {
	return a.hasPassed("date", now) || a.hasPassed("stopDate", now)
}

func (a Alarm) hasPassed(name string, now time.Time) bool {
	date, ok := a.date(name)
	return ok && !date.After(now)
}

// Matches compares the alarm with the answer to READ.
func (a Alarm) Matches(config map[string]entity.JSON) bool {
	for _, name := range alarmSchedules()[a.action] {
		value, declared := a.parameters[name]
		reported := config[name]
		switch {
		case value.IsEncrypted(): // A binding's ciphertext cannot be compared.
		case declared && !sameSetting(reported, value.JSON):
			return false
		// The provider sets a start date for an interval that was given none.
		case !declared && reported != "" && reported != "null" && name != "startDate":
			return false
		}
	}
	payload := a.parameters["trigger_payload"].JSON
	reported := config["payload"]
	if a.parameters["trigger_payload"].IsEncrypted() {
		return true
	}
	if _, isText := payload.Text(); isText {
		return reported == `{"payload":`+payload+`}`
	}
	return reported.ApproxEqual(payload) || payload == "" && (reported == "" || reported == "{}" || reported == `{"payload":""}`)
}

func (a Alarm) takes(name string) bool { return slices.Contains(alarmSchedules()[a.action], name) }

func (a Alarm) date(name string) (time.Time, bool) {
	date, ok := parseDate(plainText(a.parameters[name].JSON))
	return date, ok && a.takes(name)
}

// parseDate reads the forms of JavaScript's Date that people use. The provider runs in UTC.
func parseDate(text string) (time.Time, bool) {
	for _, layout := range []string{
		time.RFC3339, "2006-01-02T15:04Z07:00", "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05", "2006-01-02T15:04",
		time.DateTime, "2006-01-02 15:04", time.DateOnly, time.RFC1123, time.RFC1123Z,
		"January 2, 2006, 15:04:05", "January 2, 2006 15:04:05", "January 2, 2006", "Jan 2, 2006 15:04:05", "Jan 2, 2006",
	} {
		if date, err := time.Parse(layout, text); err == nil {
			return date, true
		}
	}
	millis, err := strconv.ParseInt(text, 10, 64)
	return time.UnixMilli(millis), err == nil
}

func checkDate(text string) error {
	if _, ok := parseDate(text); !ok {
		return diag.Advise(errors.New("that is no date"), "write one such as 2030-01-31T09:00:00Z")
	}
	return nil
}

func checkMinutes(text string) error {
	if minutes, err := strconv.Atoi(text); err != nil || minutes <= 0 {
		return diag.Advise(errors.New("that is no interval"), "write a whole number above zero")
	}
	return nil
}

func checkTimezone(text string) error {
	if _, err := time.LoadLocation(text); err != nil || text == "Local" {
		return diag.Advise(errors.New("that is no time zone"), "write a name such as Europe/Paris")
	}
	return nil
}

func checkDeleteAfterFire(text string) error {
	if !strings.EqualFold(strings.TrimSpace(text), "false") {
		return diag.Advise(errors.New("the feed would delete the trigger, which would look like drift for ever"), "remove the parameter")
	}
	return nil
}
