package verifier

import (
	"context"
	"io"

	"github.com/argus/argus/ots"
)

// verifyTimestamp gets a nil file when there is only a digest, or only the proof.
func verifyTimestamp(ctx context.Context, request *Request, host Host, file io.Reader, report *Report) error {
	t, err := checkTimestamp(ctx, request, host, file)
	if err != nil {
		return err
	}
	report.OTS, report.Checks, report.Notes = t.section, t.checks, t.notes
	// A proof that was held against nothing must not pass: it may be of any file.
	digest := &report.Checks[0]
	digest.Required = digest.Name == digestCheck
	report.require(Timestamped)
	status, detail := t.claim()
	report.settle(Timestamped, status, detail)
	settleContent(report, digest, file != nil)
	report.Summary = t.summary(digest, file != nil)
	return nil
}

func settleContent(report *Report, digest *Check, hashed bool) {
	switch {
	case digest.Name != digestCheck:
		report.settle(ContentBound, Unproved, "a readable proof would settle it")
	case !hashed:
		report.settle(ContentBound, Unproved, "no file was hashed; give the stamped file (-f)")
	case digest.Status == Mismatch:
		report.settle(ContentBound, Refuted, "the proof is not of this file")
	case report.OTS.FileHash == ots.SHA1.String():
		report.settle(ContentBound, Unproved, "the proof hashes the file with SHA-1, under which two different files can be made to share a proof; stamp it again")
	default:
		report.settle(ContentBound, Proved, digest.Detail)
	}
}

func (t *timestamp) summary(digest *Check, hashed bool) string {
	subject := "The digest"
	switch {
	case hashed && t.section.FileHash == ots.SHA1.String():
		subject = "A file with this SHA-1 digest"
	case hashed:
		subject = "The file"
	case digest.Status == Unreachable:
		subject = "The proof's own digest, with no file to compare,"
	}
	switch t.section.Status {
	case TimestampVerified:
		return subject + " existed by " + t.section.Attestations[0].when() + "."
	case TimestampMismatch:
		if digest.Status == Mismatch {
			return "The proof is of other content."
		}
		return "The proof does not lead to the Bitcoin block that it names."
	case TimestampNoBlockData:
		return "The proof names a Bitcoin block that no trusted source has confirmed."
	case TimestampUnsupported:
		return "The proof has no Bitcoin attestation, only kinds that this verifier cannot check."
	case TimestampPending:
		return "The proof is pending: it holds a calendar's promise, and no Bitcoin block yet."
	default:
		return "The proof is invalid."
	}
}
