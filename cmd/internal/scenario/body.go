package scenario

import (
	"bytes"
	"encoding/json" // the format defines a field's text by this package's reading and writing
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

type test int

const (
	exists test = iota
	contains
	matches
	equals
)

var tests = map[string]test{
	"": exists, "contains": contains, "containing": contains, "matches": matches, "matching": matches, "equals": equals,
}

// A bodyCheck is one bullet about the response body, or about a field of it.
type bodyCheck struct {
	bullet string
	field  string // a dotted path, or "" for the raw body
	test   test
	value  string
	defect string // why it can never hold
}

// failure says why the check does not hold, or returns "". It never quotes the
// response, which may echo a credential.
func (c bodyCheck) failure(body []byte, id correlationID) string {
	if c.defect != "" {
		return fmt.Sprintf("%q %s", c.bullet, c.defect)
	}
	text := string(body)
	if c.field != "" {
		if !json.Valid(body) {
			return fmt.Sprintf("%q does not hold: the body is not JSON", c.bullet)
		}
		decoder := jsontext.NewDecoder(bytes.NewBuffer(body), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
		field := lookUp(decoder, c.field+".")
		if field == nil || (c.test == exists && string(field) == "null") {
			return fmt.Sprintf("%q does not hold: the body has no such field", c.bullet)
		}
		text = fieldText(field, c.test == equals)
	}
	if !c.holds(text, id) {
		return fmt.Sprintf("%q does not hold", c.bullet)
	}
	return ""
}

func (c bodyCheck) holds(text string, id correlationID) bool {
	switch c.test {
	case exists:
		return true
	case contains:
		return strings.Contains(text, id.fill(c.value))
	case matches:
		pattern, err := c.pattern(id)
		return err == nil && pattern.MatchString(text)
	case equals:
		return text == id.fill(c.value)
	}
	return false
}

func (c bodyCheck) pattern(id correlationID) (*regexp.Regexp, error) {
	return regexp.Compile(expand(c.value, func(name string) (string, bool) {
		value, found := id.lookUp(name)
		return regexp.QuoteMeta(value), found
	}))
}

// lookUp reads one value, which must be valid, and returns its part at a path
// such as "a.0.b.", or nil. It makes one pass, however long the path.
func lookUp(decoder *jsontext.Decoder, path string) (field []byte) {
	if path == "" {
		value, _ := decoder.ReadValue()
		return bytes.Clone(value)
	}
	opening, _ := decoder.ReadToken()
	inObject := opening.Kind() == '{'
	if !inObject && opening.Kind() != '[' {
		return nil
	}
	step, rest, _ := strings.Cut(path, ".")
	wanted, notIndex := strconv.ParseUint(step, 10, 31)
	for index := uint64(0); ; index++ {
		if next := decoder.PeekKind(); next == '}' || next == ']' || next == 0 {
			_, _ = decoder.ReadToken()
			return field
		}
		onPath := notIndex == nil && index == wanted
		if inObject {
			name, _ := decoder.ReadToken()
			onPath = name.String() == step
		}
		if onPath {
			field = lookUp(decoder, rest) // the last of repeated names wins
		} else {
			_ = decoder.SkipValue()
		}
	}
}

// fieldText is a string itself, and any other value as compact JSON. The
// normal form also sorts keys and shortens numbers.
func fieldText(field []byte, normal bool) string {
	var value any
	err := json.Unmarshal(field, &value) // fails only on a number beyond float64
	if text, isString := value.(string); isString {
		return text
	}
	if normal && err == nil {
		text, _ := json.Marshal(value) // what was just read can be written
		return string(text)
	}
	var text bytes.Buffer
	_ = json.Compact(&text, field) // the body is valid JSON
	return text.String()
}
