package ots

import "github.com/btcsuite/btcd/chaincfg/chainhash"

// TransactionID returns the id of the Bitcoin transaction that n's message is
// shaped like, if it is. It is a label for readers; no verdict rests on it.
func (n *Node) TransactionID() (chainhash.Hash, bool) {
	const versionSize, outpointSize, sequenceSize, amountSize, lockTimeSize = 4, 36, 4, 8, 4
	r := reader{data: n.message}
	shaped := r.skip(versionSize) && r.skipScripts(outpointSize, sequenceSize) && r.skipScripts(amountSize, 0) &&
		r.skip(lockTimeSize) && r.offset == len(r.data)
	if !shaped {
		return chainhash.Hash{}, false
	}
	return chainhash.DoubleHashH(n.message), true
}

func (r *reader) skip(size int) bool {
	r.offset += size
	return r.offset <= len(r.data)
}

// skipScripts passes a non-empty list of inputs or outputs: scripts, each
// between fields of a fixed size.
func (r *reader) skipScripts(before, after int) bool {
	count, ok := r.compactSize()
	for i := 0; ok && i < count; i++ {
		r.offset += before
		var size int
		size, ok = r.compactSize()
		ok = ok && r.skip(size+after)
	}
	return ok && count > 0
}

// compactSize reads Bitcoin's length prefix in the two widths that a message has room for.
func (r *reader) compactSize() (int, bool) {
	const twoBytesFollow = 0xfd
	if !r.skip(1) {
		return 0, false
	}
	if first := r.data[r.offset-1]; first != twoBytesFollow {
		return int(first), first < twoBytesFollow
	}
	if !r.skip(2) {
		return 0, false
	}
	return int(r.data[r.offset-2]) | int(r.data[r.offset-1])<<8, true
}
