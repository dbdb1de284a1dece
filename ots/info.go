package ots

import (
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
)

// String lists the proof's digest and tree, line for line as `ots info` does.
func (p *Proof) String() string {
	var out strings.Builder
	fmt.Fprintf(&out, "File %s hash: %x\nTimestamp:\n", p.FileHash, p.Digest())
	p.Tree.describe(&out, "")
	return out.String()
}

func (n *Node) describe(out *strings.Builder, indent string) {
	line := func(text string) { out.WriteString(indent + text + "\n") }
	attestations, branches := n.sorted()
	for _, a := range attestations {
		line("verify " + a.describe())
		if a.Notary == Bitcoin || a.Notary == Litecoin {
			line("# " + a.Notary.title() + " block merkle root " + DisplayOrder(n.message))
		}
	}
	for _, branch := range branches {
		if id, ok := n.TransactionID(); ok {
			line("# Transaction id " + id.String())
		}
		if len(branches) == 1 {
			line(branch.Op.String())
			branch.Result.describe(out, indent)
		} else {
			line(" -> " + branch.Op.String())
			branch.Result.describe(out, indent+"    ")
		}
	}
}

func (n Notary) title() string { return strings.ToUpper(n.String()[:1]) + n.String()[1:] }

func (a Attestation) describe() string {
	switch a.Notary {
	case Pending:
		return "PendingAttestation('" + a.Calendar + "')"
	case Bitcoin, Litecoin, Ethereum:
		return fmt.Sprintf("%sBlockHeaderAttestation(%d)", a.Notary.title(), a.Height)
	}
	tag := binary.BigEndian.AppendUint64(nil, uint64(a.Notary))
	return "UnknownAttestation(" + pythonBytes(string(tag)) + ", " + pythonBytes(a.Payload) + ")"
}

// pythonBytes writes a Python bytes literal, which is all printable ASCII.
func pythonBytes(data string) string {
	quote := byte('\'')
	if strings.Contains(data, "'") && !strings.Contains(data, `"`) {
		quote = '"'
	}
	out := []byte{'b', quote}
	for _, b := range []byte(data) {
		switch control := strings.IndexByte("\t\n\r", b); {
		case control >= 0:
			out = append(out, '\\', "tnr"[control])
		case b == quote || b == '\\':
			out = append(out, '\\', b)
		case b < ' ' || b > '~':
			out = fmt.Appendf(out, `\x%02x`, b)
		default:
			out = append(out, b)
		}
	}
	return string(append(out, quote))
}

// DisplayOrder writes a message in hex with its bytes reversed, which is how
// explorers and nodes print a Merkle root.
func DisplayOrder(message []byte) string {
	reversed := slices.Clone(message)
	slices.Reverse(reversed)
	return hex.EncodeToString(reversed)
}
