package scenario

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"regexp"
)

var variable = regexp.MustCompile(`\$\{[A-Za-z_][A-Za-z0-9_]*\}`)

// expand replaces each ${NAME} that lookUp knows and leaves the others. It
// makes one pass, so a value cannot smuggle in another variable.
func expand(text string, lookUp func(name string) (string, bool)) string {
	return variable.ReplaceAllStringFunc(text, func(reference string) string {
		if value, found := lookUp(reference[2 : len(reference)-1]); found {
			return value
		}
		return reference
	})
}

// A correlationID marks one execution of one scenario.
type correlationID string

func newCorrelationID(runID, scenarioID string) correlationID {
	var random [4]byte
	rand.Read(random[:])
	return correlationID(fmt.Sprintf("tr-%s-%s-%x", runID, scenarioID, random))
}

func (id correlationID) lookUp(name string) (string, bool) {
	switch name {
	case "cid", "correlation_id":
		return string(id), true
	case "cid8":
		sum := sha256.Sum256([]byte(id))
		return hex.EncodeToString(sum[:4]), true
	}
	return "", false
}

func (id correlationID) fill(text string) string {
	return expand(text, id.lookUp)
}
