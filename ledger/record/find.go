package record

import (
	"bytes"
	"cmp"
	"strconv"
	"strings"

	"github.com/argus/argus/ledger/record/internal/rawjson"
)

// maxPathDepth is how many levels of objects and arrays a path is followed through.
const maxPathDepth = 1000

// A Datum is the JSON text of a field, with no wrapper left in it.
type Datum []byte

// IsNumber reports whether the field is a number.
func (d Datum) IsNumber() bool { return rawjson.IsNumber(d) }

// IsString reports whether the field is a string.
func (d Datum) IsString() bool { return rawjson.IsString(d) }

// Text returns what a string says, and the JSON text of anything else.
func (d Datum) Text() []byte { return rawjson.Unquote(d) }

// Find calls found with each field at a dotted path, such as "tool_input.command", and
// returns their number. A key may have dots in it, and may be repeated. In an array, a
// number picks one element, counting from 0, and any other name is looked for in all.
//
// The path leads into what was recorded or, if nothing is there, into the payload:
// "text", "left_out". A Session's own "mcp.name" and the like cannot be shadowed.
func (v Value) Find(path string, found func(Datum)) int {
	if v.Form == Plain || v.Form == JSON && (v.mcp == nil || !strings.HasPrefix(path, "mcp.")) {
		if count := find(v.content, v.encoding == wrapped, path, found); count > 0 || v.Form == Plain {
			return count
		}
	}
	f := finder{text: v.payload, hasWrappers: true, found: found, known: []rawjson.Span{v.stored}}
	f.follow(0, path, false, 0)
	return f.count
}

func find(text []byte, hasWrappers bool, path string, found func(Datum)) int {
	f := finder{text: text, hasWrappers: hasWrappers, found: found}
	f.follow(0, path, false, 0)
	return f.count
}

type finder struct {
	text        []byte
	hasWrappers bool
	found       func(Datum)
	count       int
	known       []rawjson.Span // of some values in text
}

// follow looks for path in the value at offset at, or reports that value if the path has
// arrived. It returns the offset after the value.
func (f *finder) follow(at int, path string, arrived bool, depth int) int {
	if f.hasWrappers {
		if inner, end := unwrap(f.text, at); inner != nil {
			within := finder{text: inner, found: f.found}
			within.follow(0, path, arrived, depth)
			f.count += within.count
			return end
		}
	}
	if !arrived && isContainer(f.text[at:]) && depth < maxPathDepth {
		return f.enter(at, path, depth)
	}
	end := rawjson.SkipValue(f.text, at)
	if arrived {
		datum := f.text[at:end]
		if f.hasWrappers && isContainer(datum) {
			datum = appendUnwrapped(nil, datum)
		}
		f.count++
		f.found(datum)
	}
	return end
}

func (f *finder) enter(at int, path string, depth int) int {
	index := -1
	return rawjson.Enter(f.text, at, func(key []byte, at int) int {
		name := rawjson.Unquote(key)
		if key == nil {
			index++
			if !startsWithIndex(path) {
				return f.follow(at, path, false, depth+1)
			}
			name = strconv.AppendInt(make([]byte, 0, 20), int64(index), 10)
		}
		switch {
		case path == string(name):
			return f.follow(at, "", true, depth+1)
		case len(path) > len(name) && path[len(name)] == '.' && path[:len(name)] == string(name):
			return f.follow(at, path[len(name)+1:], false, depth+1)
		}
		for _, value := range f.known {
			if value.Start == at {
				return value.End
			}
		}
		return rawjson.SkipValue(f.text, at)
	})
}

func isContainer(text []byte) bool { return len(text) > 0 && (text[0] == '{' || text[0] == '[') }

func startsWithIndex(path string) bool {
	first, _, _ := strings.Cut(path, ".")
	return first != "" && first[0]-'0' <= 9 && strings.Trim(first, "0123456789") == ""
}

// CompareNumbers orders two JSON numbers by their exact values, whatever their size and
// spelling: 1e2 equals 100.0. Both must pass [Datum.IsNumber].
func CompareNumbers(a, b Datum) int {
	x, y := parseDecimal(a), parseDecimal(b)
	if x.sign != y.sign {
		return cmp.Compare(x.sign, y.sign)
	}
	order := cmp.Compare(x.exponent, y.exponent)
	for i := 0; order == 0 && i < max(x.digits(), y.digits()); i++ {
		order = cmp.Compare(x.digit(i), y.digit(i))
	}
	return x.sign * order
}

// A decimal is sign × 0.DIGITS × 10^exponent. Its digits are head and then tail, and do not start with 0.
type decimal struct {
	sign       int
	head, tail []byte
	exponent   int64
}

func parseDecimal(number []byte) decimal {
	d := decimal{sign: 1}
	if number[0] == '-' {
		d.sign, number = -1, number[1:]
	}
	if at := bytes.IndexAny(number, "eE"); at >= 0 {
		d.exponent, _ = strconv.ParseInt(string(number[at+1:]), 10, 62) // which saturates
		number = number[:at]
	}
	whole, fraction, _ := bytes.Cut(number, []byte("."))
	if string(whole) == "0" {
		d.tail = bytes.TrimLeft(fraction, "0")
		d.exponent -= int64(len(fraction) - len(d.tail))
	} else {
		d.head, d.tail = whole, fraction
		d.exponent += int64(len(whole))
	}
	if d.digits() == 0 {
		return decimal{}
	}
	return d
}

func (d *decimal) digits() int { return len(d.head) + len(d.tail) }

func (d *decimal) digit(i int) byte {
	switch {
	case i < len(d.head):
		return d.head[i]
	case i < d.digits():
		return d.tail[i-len(d.head)]
	}
	return '0'
}
