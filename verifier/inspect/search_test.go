package inspect

import (
	"strings"
	"testing"
)

func TestEveryCharacterIsFoldedAtEveryPlaceInAWord(t *testing.T) {
	for r := range rune(0x130) {
		for at := range 9 {
			text := "@AZ[`az{!"[:at] + string(r) + "@AZ[`az{!"
			if got := string(appendFolded([]byte("K"), []byte(text), false)); got != "K"+strings.ToLower(text) {
				t.Fatalf("%q became %q", text, got)
			}
		}
	}
}
