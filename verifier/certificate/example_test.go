package certificate_test

import (
	"fmt"

	"github.com/argus/argus/verifier/certificate"
)

func ExampleTree() {
	tree := certificate.NewTree([]certificate.SealedFile{{Path: "a.md", Body: "1"}, {Path: "b.md", Body: "2"}})
	root, _ := tree.Follow(1, tree.Proof(1))
	fmt.Println(tree.Root())
	fmt.Println(root == tree.Root())
	// Output:
	// 93a33a50274e6b9853ca1064aaf260a4d6e14ee90be8cdf174ae0826d8b1125e
	// true
}

func ExampleEnvelope() {
	verdict := certificate.Verdict{RunID: "r1", ArtifactDigest: "sha256:ab", EvidenceBundleHash: "cd", Outcome: certificate.Passed}
	envelope := certificate.Envelope{CorrelationID: "03", Payload: verdict.Payload(), Previous: certificate.Link{Block: 7, CorrelationID: "02"}}
	fmt.Println(string(envelope.Calldata()))
	// Output:
	// {"correlationId":"03","previousChunkBlockId":"7","chunkData":"","mode":"hash","payload":{"run_id":"r1","artifact_digest":"sha256:ab","evidence_bundle_hash":"cd","verdict":"passed"},"previousCorrelationId":"02"}
}

func ExampleParse() {
	_, err := certificate.Parse([]byte(`{"format": "argus-certificate/v2", "verdict": "passed", "Verdict": "failed"}`))
	fmt.Println(err)
	// Output:
	// the member /Verdict differs from "verdict" only in case
}
