package certificate

import (
	"bytes"
	"fmt"
	"reflect"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// maxUnknownListed keeps a report short; the rest are checked all the same.
const maxUnknownListed = 20

// unknownMembers lists the members of text that type t does not define. It
// refuses a case variant of a known name: the reference verifier would read
// that member, while a person reads the other. text must decode into t.
func unknownMembers(text []byte, t reflect.Type) ([]string, error) {
	s := memberScan{dec: jsontext.NewDecoder(bytes.NewBuffer(text)), fields: map[reflect.Type]map[string]reflect.Type{}}
	err := s.value(t)
	return s.unknown, err
}

type memberScan struct {
	dec     *jsontext.Decoder
	fields  map[reflect.Type]map[string]reflect.Type
	unknown []string
}

func (s *memberScan) value(t reflect.Type) error {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	opening := s.dec.PeekKind()
	if opening != '{' && opening != '[' || t == reflect.TypeFor[jsontext.Value]() {
		return s.dec.SkipValue()
	}
	_, err := s.dec.ReadToken()
	for err == nil && s.dec.PeekKind() != '}' && s.dec.PeekKind() != ']' {
		if opening == '[' {
			err = s.value(t.Elem())
		} else {
			err = s.member(t)
		}
	}
	if err == nil {
		_, err = s.dec.ReadToken()
	}
	return err
}

func (s *memberScan) member(parent reflect.Type) error {
	token, err := s.dec.ReadToken()
	if err != nil {
		return err
	}
	if parent.Kind() == reflect.Map {
		return s.value(parent.Elem())
	}
	name, fields := token.String(), s.fieldsOf(parent)
	if t, ok := fields[name]; ok {
		return s.value(t)
	}
	for known := range fields {
		if strings.EqualFold(name, known) {
			return fmt.Errorf(`the member %s differs from "%s" only in case`, Excerpt(string(s.dec.StackPointer())), known)
		}
	}
	if len(s.unknown) < maxUnknownListed {
		s.unknown = append(s.unknown, Excerpt(string(s.dec.StackPointer())))
	}
	return s.dec.SkipValue()
}

func (s *memberScan) fieldsOf(t reflect.Type) map[string]reflect.Type {
	if s.fields[t] == nil {
		s.fields[t] = map[string]reflect.Type{}
		for _, field := range reflect.VisibleFields(t) {
			if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" && name != "-" {
				s.fields[t][name] = field.Type
			}
		}
	}
	return s.fields[t]
}
