package record

import (
	"bytes"
	"encoding/base64"
	"strconv"

	"github.com/argus/argus/ledger/record/internal/rawjson"
)

// MaxValueSize is the size in bytes of the largest value that is kept.
const MaxValueSize = 64 << 20

const (
	// payloadStart opens every recorded payload, since "$" sorts before the letters.
	payloadStart = `{"$record":1,`
	wrapperStart = `{"` + rawjson.WrapperKey + `":`
)

// A Form says what a [Value] holds.
type Form uint8

// The forms. Only the first three have content.
const (
	Plain      Form = iota // a payload that no Recorder of this version made, taken as it stands
	JSON                   // a recorded JSON value
	Text                   // recorded bytes that are not JSON, and may not be UTF-8
	LeftOut                // a value that was not kept; [Value.Reason] says why
	Split                  // the first event of a split value, which a [Joiner] completes
	Withheld               // from a Joiner: the ledger has only the digest of the payload, or of a part
	Incomplete             // from a Joiner: parts are missing, as after a crash
)

// The reasons for which a value is left out.
const (
	TooLarge   = "too_large"   // it is over [MaxValueSize]
	CannotOmit = "cannot_omit" // a field of [Options.Omit] might have been in it, unseen
)

// A Value is what an event holds. It points into the payload that it was opened from.
type Value struct {
	Form Form

	payload []byte
	// content is the value's text, in the given encoding.
	content  []byte
	encoding encoding
	// stored is where the payload has the content, if it does. A search of the payload passes over that at once.
	stored rawjson.Span
	// The texts of some of the payload's members.
	mcp, leftOut, size, form []byte
}

type encoding uint8

const (
	verbatim encoding = iota
	wrapped           // JSON with wrappers in it
	quoted            // a JSON string
	inBase64          // a JSON string of base64
)

// Open reads a canonical payload. It allocates nothing. A payload that departs from the
// stored form is [Plain], so that none of it is hidden from a reader.
func Open(payload []byte) Value {
	plain := Value{payload: payload, content: payload}
	if !bytes.HasPrefix(payload, []byte(payloadStart)) {
		return plain
	}
	v := Value{payload: payload}
	contents, known := 0, true
	hold := func(form Form, content []byte, how encoding) {
		v.Form = form
		v.content, v.encoding = content, how
		v.stored.Start = cap(payload) - cap(content)
		v.stored.End = v.stored.Start + len(content)
		contents++
	}
	rawjson.Members(payload, func(key, text []byte) {
		switch string(key) {
		case "value":
			hold(JSON, text, wrapped)
		case "text":
			hold(Text, text, quoted)
			known = known && rawjson.IsString(text)
		case "base64":
			hold(Text, text, inBase64)
			known = known && isBase64(text)
		case "parts":
			hold(Split, nil, verbatim)
		case "left_out":
			hold(LeftOut, nil, verbatim)
			v.leftOut = text
		case "mcp":
			v.mcp = text
		case "size":
			v.size = text
		case "form":
			v.form = text
		case "$record", "given_actor", "given_type", "omitted", "salt", "sha256":
		default:
			known = false
		}
	})
	if !known || contents != 1 {
		return plain
	}
	return v
}

// isBase64 reports whether text is a JSON string of padded, standard base64.
func isBase64(text []byte) bool {
	if !rawjson.IsString(text) || len(text)%4 != len(`""`) {
		return false
	}
	digits := bytes.TrimSuffix(bytes.TrimSuffix(text[1:len(text)-1], []byte("=")), []byte("="))
	for _, c := range digits {
		if c|0x20-'a' >= 26 && c-'/' > 10 && c != '+' {
			return false
		}
	}
	return true
}

// Append appends the value to dst, or nothing if its form has no content. Text comes back
// byte for byte. JSON comes back on one line, with its numbers spelt as they came and its
// repeated keys in their order; other keys may be sorted, and escapes respelt.
func (v Value) Append(dst []byte) []byte {
	switch v.encoding {
	case wrapped:
		return appendUnwrapped(dst, v.content)
	case quoted:
		return rawjson.AppendUnquoted(dst, v.content)
	case inBase64:
		dst, _ = base64.StdEncoding.AppendDecode(dst, v.content[1:len(v.content)-1]) // Open has checked it
		return dst
	default:
		return append(dst, v.content...)
	}
}

// appendUnwrapped appends canonical JSON with each wrapper replaced by what it stands for.
// A plain search finds them, since the quotes of one within a string would be escaped.
func appendUnwrapped(dst, text []byte) []byte {
	for {
		at := bytes.Index(text, []byte(wrapperStart))
		if at < 0 {
			return append(dst, text...)
		}
		if inner, end := unwrap(text, at); inner != nil {
			dst, text = append(append(dst, text[:at]...), inner...), text[end:]
		} else {
			dst, text = append(dst, text[:at+1]...), text[at+1:]
		}
	}
}

// unwrap returns the JSON that a wrapper at text[at] stands for, and the offset after the
// wrapper. It returns nil for anything else, such as a forged one that holds no value.
func unwrap(text []byte, at int) (inner []byte, end int) {
	if !bytes.HasPrefix(text[at:], []byte(wrapperStart+`"`)) {
		return nil, at
	}
	start := at + len(wrapperStart)
	end = rawjson.SkipValue(text, start)
	inner = rawjson.Unquote(text[start:end])
	if end == len(text) || text[end] != '}' || !rawjson.IsNumber(inner) && !isOneLineOfJSON(inner) {
		return nil, at
	}
	return inner, end + 1
}

func isOneLineOfJSON(text []byte) bool {
	var scanner rawjson.Scanner
	return scanner.ScanAll(text) && !scanner.HasLineBreak && len(rawjson.TrimSpace(text)) == len(text)
}

// Reason returns why a value is [LeftOut]: [TooLarge] or [CannotOmit].
func (v Value) Reason() string { return string(rawjson.Unquote(v.leftOut)) }

// Size returns the size in bytes of a value that was split or left out, and otherwise 0.
func (v Value) Size() int64 {
	size, _ := strconv.ParseInt(string(v.size), 10, 64)
	return size
}

// A Message describes an event of a [Session].
type Message struct {
	// Session is the same for all the events of one run of a server.
	Session string
	// From is "client" or "server". It is empty for the start and the exit.
	From Side
	// Kind is "request", "response", "error", "notification", "refused" or "other".
	Kind string
	// Call is the same for a request and for its response, progress and cancellation, and for no other.
	Call string
	// Method, and the Name of the tool or prompt, are the message's own. A response has its request's.
	Method, Name string
	// Refused says why the message was not passed on.
	Refused string
}

// eachMember calls visit with the fields, under their stored names, in canonical order.
func (m *Message) eachMember(visit func(name string, field *string)) {
	visit("call", &m.Call)
	visit("from", (*string)(&m.From))
	visit("kind", &m.Kind)
	visit("method", &m.Method)
	visit("name", &m.Name)
	visit("refused", &m.Refused)
	visit("session", &m.Session)
}

// MCP describes the event, if a [Session] made it.
func (v Value) MCP() (message Message, ok bool) {
	rawjson.Members(v.mcp, func(key, text []byte) {
		message.eachMember(func(name string, field *string) {
			if name == string(key) {
				*field = string(rawjson.Unquote(text))
			}
		})
	})
	return message, message.Session != ""
}
