//go:build tools

package main

import (
	"errors"
	"fmt"
	"slices"
)

// The sections of a module that are read.
const (
	customSection = 0
	codeSection   = 10
	dataSection   = 11
)

// tune returns the module with its functions rewritten and its data joined. It needs the names of
// the functions, and leaves them out unless keepNames is set.
func tune(module cursor, keepNames bool) (out []byte, err error) {
	const headerSize = 8
	out = append(out, module.bytes(headerSize)...)
	names, first := functionNames(module)
	if names == nil {
		return nil, errors.New("the module does not name its functions")
	}
	for len(module) > 0 && err == nil {
		id := module.bytes(1)[0]
		section := module.bytes(module.number())
		switch {
		case id == codeSection:
			section, err = rewriteFunctions(section, names, first)
		case id == dataSection:
			section, err = joinSegments(section)
		case id == customSection && !keepNames && isNameSection(section):
			continue
		}
		out = appendSized(append(out, id), section)
	}
	return out, err
}

func isNameSection(section cursor) bool { return string(section.bytes(section.number())) == "name" }

// functionNames returns the name of each function by its index, and the first index that is not an import's.
func functionNames(sections cursor) (names map[int]string, first int) {
	for len(sections) > 0 {
		id := sections.bytes(1)[0]
		section := cursor(sections.bytes(sections.number()))
		if id != customSection || !isNameSection(section) {
			continue
		}
		section.bytes(section.number() + 1) // its own name, and the kind of its only part
		section.number()                    // the size of that part
		names = map[int]string{}
		for i := range section.number() {
			index := section.number()
			names[index], first = string(section.bytes(section.number())), index-i
		}
	}
	return names, first
}

func rewriteFunctions(section cursor, names map[int]string, first int) ([]byte, error) {
	functions := section.number()
	out := appendNumber(nil, functions)
	for i := range functions {
		body := section.bytes(section.number())
		rest := cursor(body)
		for range rest.number() {
			rest.number() // how many locals
			rest.bytes(1) // of which type
		}
		code, err := decode(rest)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", names[first+i], err)
		}
		out = appendSized(out, encode(slices.Clone(body[:len(body)-len(rest)]), rewrite(code, names[first+i], names)))
	}
	return out, nil
}

// rewrite returns a function that does the same in fewer steps.
func rewrite(code []instruction, name string, names map[int]string) []instruction {
	code = slices.DeleteFunc(code, func(in instruction) bool { return in.op == opNop })
	code = endAtPanics(code, names)
	f := split(code)
	if f == nil {
		return simplify(code)
	}
	f.dropCopies()
	code = dropUnusedBlocks(simplify(f.nest()))
	if isHot(name) {
		code = probeFrame(code)
	}
	return code
}
