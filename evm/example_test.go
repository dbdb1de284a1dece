package evm_test

import (
	"fmt"
	"log"
	"math/big"
	"strings"

	"github.com/argus/argus/evm"
)

// One transaction can be checked against a block's root without the others.
func Example() {
	key, err := evm.ParseKey(strings.Repeat("46", 32))
	if err != nil {
		log.Fatal(err)
	}
	tx, err := key.Sign(evm.Draft{ChainID: 84532, Gas: 30000, Data: []byte("hello"), FeeCap: big.NewInt(7)})
	if err != nil {
		log.Fatal(err)
	}
	root, proofs := evm.BuildTrie([]evm.Bytes{evm.Bytes("another transaction"), tx.Raw})

	fmt.Println(tx.Sender())
	fmt.Println(evm.VerifyProof(root, 1, tx.Raw, proofs[1]))
	fmt.Println(evm.VerifyProof(root, 0, tx.Raw, proofs[0]))
	// Output:
	// 0x9d8A62f656a8d1615C1294fd71e9CFb3E4855A4F <nil>
	// <nil>
	// the proof leads to a different value
}
