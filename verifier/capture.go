package verifier

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/argus/argus/ots"
	"github.com/argus/argus/verifier/certificate"
	"github.com/argus/argus/verifier/source"
)

// Captured is the result of [Capture].
type Captured struct {
	// Report is the check that was made through the caller's sources.
	Report *Report `json:"report"`
	// Evidence is the file for [CertificateOptions].Evidence, which may be handed
	// to anyone. It is empty if the check read nothing, or was inconclusive with
	// something left unread.
	Evidence string `json:"evidence,omitzero"`
	// TrustedBlocks is the file for [TimestampOptions].TrustedBlocksFile: the
	// block hashes as the caller's sources gave them. It is worth something only
	// to those who trust the caller.
	TrustedBlocks string `json:"trusted_blocks,omitzero"`
	// Records and BitcoinHeaders count what the evidence holds.
	Records        int `json:"records"`
	BitcoinHeaders int `json:"bitcoin_headers"`
	// VerifiesOffline says that the document was checked again with the two files
	// and no other source, and was verified.
	VerifiesOffline bool `json:"verifies_offline"`
	// Gaps say what a check with the two files will not be able to tell.
	Gaps []string `json:"gaps"`
}

// Capture checks a certificate or reveal through the request's endpoints, and
// returns what that check read as files for checking it again with no network.
// If the request names no kind, the document's content decides.
func Capture(ctx context.Context, request *Request, host Host, input io.Reader) (*Captured, error) {
	captured, err := capture(ctx, *request, host, input)
	if err != nil {
		return nil, AsError(err)
	}
	return captured, nil
}

func capture(ctx context.Context, request Request, host Host, input io.Reader) (*Captured, error) {
	document, err := io.ReadAll(io.LimitReader(input, certificate.MaxDocumentSize+1))
	if err != nil {
		return nil, err
	}
	file, err := Recognise("", bytes.NewReader(document))
	if err != nil {
		return nil, err
	}
	request.Kind = cmp.Or(request.Kind, file.Kind)
	switch {
	case request.Kind != KindCertificate && request.Kind != KindReveal:
		return nil, usageError("evidence is captured for a certificate or a reveal, and this is neither")
	case request.Evidence != nil:
		return nil, usageError("evidence is captured from your own sources, never from other evidence")
	case len(request.RPC) == 0 && request.BitcoinURL == "" && request.BitcoinHeaders == nil:
		return nil, usageError("there is nothing to capture from: give --rpc, --btc-headers or both")
	}
	report, err := newReport(&request)
	if err != nil {
		return nil, err
	}
	sources, err := auditDocument(ctx, &request, host, bytes.NewReader(document), report)
	if err != nil {
		return nil, err
	}
	report.decide()
	captured := &Captured{Report: report}
	// Evidence of a contradiction is worth keeping, and so is all there is of a weak
	// document. Half of what is needed would only be found wanting later, when the
	// chain may be gone.
	unread := slices.ContainsFunc(report.Checks, func(check Check) bool { return check.Status == Unreachable })
	if report.Outcome == OutcomeInconclusive && unread || !captured.save(ctx, sources) {
		return captured, nil
	}
	return captured, captured.rehearse(ctx, request, document)
}

// save writes the two files, and reports whether there was anything to put in them.
func (c *Captured) save(ctx context.Context, sources *seriesSources) bool {
	evidence, blocks := sources.evm.Capture(ctx)
	evidence.RunID, evidence.Bitcoin = c.Report.Certificate.Run.ID, sources.bitcoin.Headers()
	for _, block := range blocks {
		c.Records += len(block.Transactions)
	}
	if c.BitcoinHeaders = len(evidence.Bitcoin); c.Records+c.BitcoinHeaders == 0 {
		return false
	}
	c.Evidence, c.TrustedBlocks = string(evidence.Encode()), pinBlocks(blocks, evidence.Bitcoin)
	return true
}

func pinBlocks(blocks []source.CapturedBlock, headers []source.BitcoinHeader) string {
	var text strings.Builder
	text.WriteString("# Block hashes for --trusted-blocks, as seen by whoever made this file.\n" +
		"# If that was not you, look each one up before you rely on it.\n")
	for _, block := range blocks {
		pin := source.TrustedBlock{ChainID: block.ChainID, Height: block.Number, HasHeight: true, Hash: block.Hash}
		remark := utcText(time.Unix(int64(block.Time), 0))
		if block.Finality == source.NotFinal {
			remark += ", not final when seen"
		}
		fmt.Fprintf(&text, "%s # %s\n", pin, remark)
	}
	for _, saved := range headers {
		header := ots.Header(saved.Header)
		pin := source.TrustedBlock{Height: saved.Height, HasHeight: true, Hash: header.Hash()}
		slices.Reverse(pin.Hash[:])
		fmt.Fprintf(&text, "%s # %s\n", pin, utcText(time.Unix(header.Time(), 0)))
	}
	return text.String()
}

// rehearse runs the offline check now, while a gap can still be mended.
func (c *Captured) rehearse(ctx context.Context, request Request, document []byte) error {
	request.RPC, request.Evidence = nil, []byte(c.Evidence)
	request.TimestampOptions = TimestampOptions{TrustedBlocksFile: []byte(c.TrustedBlocks)}
	offline, err := Verify(ctx, &request, Host{}, bytes.NewReader(document))
	if err != nil {
		return err
	}
	c.VerifiesOffline, c.Gaps = c.Report.Verified && offline.Verified, captureGaps(c.Report, offline)
	return nil
}

// captureGaps lists what the live check could not read, what it found that the
// evidence does not show, and what only the offline check cannot read.
func captureGaps(live, offline *Report) (gaps []string) {
	type finding struct{ name, code string }
	shownOffline := map[finding]bool{}
	for _, check := range offline.Checks {
		shownOffline[finding{check.Name, check.Code}] = true
	}
	listed := map[string]bool{}
	for _, check := range live.Checks {
		if check.Status == Unreachable || check.Status == Pending || check.Status != Verified && !shownOffline[finding{check.Name, check.Code}] {
			listed[check.Name], gaps = true, append(gaps, check.Name+": "+check.Detail)
		}
	}
	for _, check := range offline.Checks {
		if check.Status == Unreachable && !listed[check.Name] {
			gaps = append(gaps, check.Name+": offline, "+check.Detail)
		}
	}
	return gaps
}
