package certificate

import (
	"bytes"
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// The issuer's spelling is that of Go's original encoding/json.
var issuerSpelling = json.JoinOptions(
	jsontext.EscapeForHTML(true),
	jsontext.EscapeForJS(true),
	jsontext.AllowInvalidUTF8(true),
	json.Deterministic(true),
	json.FormatNilSliceAsNull(true),
)

// Marshal writes a document or record on one line, in the spelling that is
// hashed and anchored. Invalid UTF-8 becomes U+FFFD, so check files before
// sealing them. It panics on what no parsed document holds, such as NaN.
func Marshal(v any) []byte {
	var b bytes.Buffer
	marshalTo(&b, v)
	return b.Bytes()
}

// MarshalIndent is [Marshal] for a file: indented, with a final newline.
func MarshalIndent(v any) []byte {
	var b bytes.Buffer
	marshalTo(&b, v, jsontext.WithIndent("  "))
	return append(b.Bytes(), '\n')
}

func marshalTo(w io.Writer, v any, layout ...json.Options) {
	if err := json.MarshalWrite(w, v, append(layout, issuerSpelling)...); err != nil {
		panic("certificate: " + err.Error())
	}
}
