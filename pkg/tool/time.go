package tool

import (
	"cmp"
	"errors"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
)

// isoTime has these groups: a date, a time of day, its fraction, and the zone.
var isoTime = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(\d{4}-?(?:\d\d-?\d\d|\d{3}|W\d\d-?[1-7]))[T ](\d\d(?::?\d\d){0,2})(?:[.,](\d+))? ?(Z|UTC|[+-]\d\d(?::?\d\d)?)$`)
})

var errTime = errors.New("must be an ISO 8601 time with its zone, such as 2027-01-31T12:00:00Z, or POSIX milliseconds")

// UnmarshalText reads POSIX milliseconds, or any ISO 8601 time that has a zone.
func (t *Time) UnmarshalText(text []byte) error {
	if milliseconds, err := strconv.ParseInt(string(text), 10, 64); err == nil {
		*t = Time(time.UnixMilli(milliseconds))
		return nil
	}
	parts := isoTime().FindStringSubmatch(strings.ToUpper(strings.ReplaceAll(string(text), "−", "-")))
	if parts == nil {
		return errTime
	}
	day, dayOK := parseDay(strings.ReplaceAll(parts[1], "-", ""))
	clock, clockOK := parseClock(parts[2], parts[3])
	offset, offsetOK := parseClock(strings.TrimLeft(parts[4], "+-ZUTC"), "")
	if !dayOK || !clockOK || !offsetOK {
		return errTime
	}
	if parts[4][0] == '-' {
		offset = -offset
	}
	*t = Time(day.Add(clock - offset))
	return nil
}

// parseDay reads a calendar, ordinal or week date without its hyphens.
func parseDay(date string) (time.Time, bool) {
	year, weekAndDay, isWeekDate := strings.Cut(date, "W")
	if !isWeekDate {
		day, err := time.Parse(map[int]string{7: "2006002", 8: "20060102"}[len(date)], date)
		return day, err == nil
	}
	inFirstWeek, _ := time.Parse("20060102", year+"0104")
	week, _ := strconv.Atoi(weekAndDay[:2])
	day := inFirstWeek.AddDate(0, 0, 7*(week-1)+int(weekAndDay[2]-'0')-cmp.Or(int(inFirstWeek.Weekday()), 7))
	_, actual := day.ISOWeek()
	return day, actual == week
}

// parseClock reads hours, then perhaps minutes and seconds. The fraction is of the last given.
func parseClock(clock, fraction string) (sum time.Duration, ok bool) {
	clock = strings.ReplaceAll(clock, ":", "")
	for i, unit := range []string{"h", "m", "s"}[:len(clock)/2] {
		number := clock[2*i : 2*i+2]
		if number > "59" {
			return 0, false
		}
		if 2*i+2 == len(clock) {
			number += "." + fraction
		}
		part, _ := time.ParseDuration(number + unit) // the pattern lets only digits through
		sum += part
	}
	return sum, sum <= 24*time.Hour
}
