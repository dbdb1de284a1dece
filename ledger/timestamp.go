package ledger

import (
	"math/bits"
	"time"
)

// An Instant counts nanoseconds since 1970-01-01T00:00:00Z. It reaches into the year 2554.
type Instant uint64

// Time returns the instant in UTC.
func (t Instant) Time() time.Time { return time.Unix(int64(t/1e9), int64(t%1e9)).UTC() }

// ParseTimestamp reads either form of an event's timestamp: decimal nanoseconds,
// or YYYY-MM-DDThh:mm:ss with an optional fraction and an optional Z or ±hh:mm.
func ParseTimestamp(text []byte) (t Instant, ok bool) {
	if len(text) >= len(dateTimeLayout) && text[4] == '-' {
		return parseDateTime(text)
	}
	nanos, ok := parseDecimal(text)
	return Instant(nanos), ok
}

const dateTimeLayout = "YYYY-MM-DDThh:mm:ss"

// parseDateTime is not time.Parse: the format lets 31 February and second 60 roll over.
func parseDateTime(text []byte) (Instant, bool) {
	t := (*[len(dateTimeLayout)]byte)(text)
	century, year, month, day := twoDigits(t[0], t[1]), twoDigits(t[2], t[3]), twoDigits(t[5], t[6]), twoDigits(t[8], t[9])
	hour, minute, second := twoDigits(t[11], t[12]), twoDigits(t[14], t[15]), twoDigits(t[17], t[18])
	if t[7] != '-' || t[10] != 'T' || t[13] != ':' || t[16] != ':' || century == 0 || century > 99 || year > 99 ||
		month < 1 || month > 12 || day < 1 || day > 31 || hour > 23 || minute > 59 || second > 60 {
		return 0, false
	}
	nanos, zone, fractionOK := parseFraction(text[len(dateTimeLayout):])
	offset, zoneOK := parseZone(zone)
	seconds := (daysToMonth(century*100+year, month)+day-1)*86400 + hour*3600 + minute*60 + second - offset
	if !fractionOK || !zoneOK || seconds < 0 {
		return 0, false
	}
	overflow, whole := bits.Mul64(uint64(seconds), 1e9)
	instant, carry := bits.Add64(whole, nanos, 0)
	return Instant(instant), overflow|carry == 0
}

// twoDigits returns more than 99 unless both bytes are digits.
func twoDigits(tens, ones byte) int64 {
	if tens-'0' > 9 || ones-'0' > 9 {
		return 100
	}
	return int64(tens-'0')*10 + int64(ones-'0')
}

// parseFraction drops digits past the ninth.
func parseFraction(text []byte) (nanos uint64, rest []byte, ok bool) {
	if len(text) == 0 || text[0] != '.' {
		return 0, text, true
	}
	end := skipDigits(text, 1)
	for i := 1; i <= 9; i++ {
		if nanos *= 10; i < end {
			nanos += uint64(text[i] - '0')
		}
	}
	return nanos, text[end:], end > 1
}

func parseZone(zone []byte) (secondsEast int64, ok bool) {
	if len(zone) != len("+hh:mm") {
		return 0, len(zone) == 0 || string(zone) == "Z"
	}
	hours, minutes := twoDigits(zone[1], zone[2]), twoDigits(zone[4], zone[5])
	secondsEast = hours*3600 + minutes*60
	if zone[0] == '-' {
		secondsEast = -secondsEast
	}
	return secondsEast, (zone[0] == '+' || zone[0] == '-') && zone[3] == ':' && hours <= 14 && minutes <= 59
}

// daysToMonth counts from 1970-01-01 to the first of a month. Its years start
// in March, which puts the leap day last.
func daysToMonth(year, month int64) int64 {
	const daysTo1970 = 719468
	if month <= 2 {
		year, month = year-1, month+12
	}
	return year*365 + year/4 - year/100 + year/400 + (153*(month-3)+2)/5 - daysTo1970
}
