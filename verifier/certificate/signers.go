package certificate

import (
	"errors"
	"slices"
	"strings"
)

// Signers maps a chain's name to the addresses that may write records there.
type Signers map[string][]string

// ParseSigners reads a chains.json, ignoring its other members:
//
//	{"chains": {"base-sepolia": {"allowedSigners": ["0x…"]}}}
func ParseSigners(data []byte) (Signers, error) {
	var file struct {
		Chains map[string]struct {
			AllowedSigners []string `json:"allowedSigners"`
		} `json:"chains"`
	}
	text, err := Text(data)
	if err != nil {
		return nil, err
	}
	if _, err := scanAndDecode(text, &file); err != nil {
		return nil, err
	}
	if file.Chains == nil {
		return nil, errors.New(`it has no "chains" member`)
	}
	signers := make(Signers, len(file.Chains))
	for name, chain := range file.Chains {
		signers[name] = chain.AllowedSigners
	}
	return signers, nil
}

// Allow reports whether the list under the chain's exact name holds address.
// Case, a missing "0x" and surrounding spaces in the list do not matter.
func (s Signers) Allow(chain, address string) bool {
	bare := func(a string) string { return strings.TrimPrefix(strings.ToLower(strings.TrimSpace(a)), "0x") }
	return slices.ContainsFunc(s[chain], func(listed string) bool { return bare(listed) == bare(address) })
}
