package verifier

import (
	"context"
	"slices"

	"github.com/argus/argus/ledger"
	"github.com/argus/argus/verifier/folder"
	"github.com/argus/argus/verifier/internal/audits"
	"github.com/argus/argus/verifier/internal/check"
	"github.com/argus/argus/verifier/report"
)

// Audit checks a folder, an archive or any heap of files, and gives one verdict. It joins the
// files of each ledger by their hashes, holds it to every checkpoint, proof and anchor, and
// finds what each timestamp is of. [folder.Inputs] lists a folder. The request needs no kind.
//
// A pass means that every file was checked or is no evidence, and that every setting which
// demands something was used. An error is always a [*report.Error].
func Audit(ctx context.Context, request *Request, host Host, inputs ...folder.Input) (*Report, error) {
	reading, err := ReadEvents(ctx, request, host, nil, inputs...)
	if err != nil {
		return nil, err
	}
	return reading.Report, nil
}

// A Reading is an audit's report, and what a caller needs to go through its ledgers again.
type Reading struct {
	Report *Report
	// Ledgers are the report's chains, and Headers the files of Bitcoin headers.
	Ledgers []*audits.Ledger
	Headers [][]byte
}

// ReadEvents is [Audit] with a look at the events while they are verified. Each chain's come in order
// and once, however many files repeat them, and none past a break. newVisitor is called for each worker
// on each file, with the chain's place in the report. What was delivered counts only if the report passes.
func ReadEvents(
	ctx context.Context, request *Request, host Host, newVisitor func(chain int, file *folder.File) ledger.Visitor, inputs ...folder.Input,
) (*Reading, error) {
	audit, err := runAudit(ctx, request, host, inputs, false, newVisitor)
	if err != nil {
		return nil, report.AsError(err)
	}
	sheet := check.NewSheet(report.KindAudit, []report.ClaimID{report.Accounted})
	audit.Fill(sheet)
	reading := &Reading{Report: sheet.Decide()}
	reading.Ledgers, reading.Headers = audit.Ledgers()
	return reading, nil
}

// A Result is the report on one subject among the files of [AuditEach], or the reason why it has none.
type Result = audits.Result

// AuditEach relates files as [Audit] does, and gives each ledger, proof, certificate, reveal and
// timestamp the report of [Verify]. It is for files that the caller named one by one: any that
// is no evidence gets an error, and a setting that applies to none is an error of the call.
// It also returns what each file was taken for.
func AuditEach(ctx context.Context, request *Request, host Host, inputs ...folder.Input) ([]Result, []*folder.File, error) {
	audit, err := runAudit(ctx, request, host, inputs, true, nil)
	if err != nil {
		return nil, nil, report.AsError(err)
	}
	return audit.Results(), audit.Files(), nil
}

// A LoneLedger is a call of [Verify] that stands for [AuditEach]: if its report passes, it is the one result of that.
type LoneLedger struct {
	// Inputs are the indices of the ledger's files, in order. The other files are in the request.
	Inputs  []int          `json:"inputs,omitzero"`
	Request *Request       `json:"request,omitzero"`
	Files   []*folder.File `json:"files"`
}

// FindLoneLedger reads only the starts of ledgers, for a host that shares a large one among threads with
// [ReadSegment]. The result has no request unless the files are plain, and can be nothing but one ledger
// with its checkpoints, their timestamps and headers.
func FindLoneLedger(ctx context.Context, request *Request, inputs ...folder.Input) (*LoneLedger, error) {
	audit, err := audits.Gather(ctx, inputs, true)
	if err != nil {
		return nil, report.AsError(err)
	}
	found := &LoneLedger{Files: audit.Files()}
	if lone := audit.Lone(request.Joined); lone != nil {
		whole := *request
		whole.Kind, whole.Tree = KindLedger, whole.Tree || len(lone.Inputs) > 1
		whole.Checkpoints = slices.Concat(whole.Checkpoints, lone.Checkpoints)
		whole.OTSProofs = slices.Concat(whole.OTSProofs, lone.Timestamps)
		whole.HeaderFiles = slices.Concat(lone.Headers, whole.HeaderFiles)
		if Validate(&whole) == nil {
			found.Inputs, found.Request = lone.Inputs, &whole
		}
	}
	return found, nil
}

func runAudit(
	ctx context.Context, given *Request, host Host, inputs []folder.Input, loose bool, newVisitor audits.NewVisitor,
) (*audits.Audit, error) {
	request, err := given.forAudit()
	if err != nil {
		return nil, err
	}
	parsed, err := request.parseForAudit(host)
	if err != nil {
		return nil, err
	}
	parsed.NewVisitor, parsed.Helpers = newVisitor, host.Threads.helpers(&request.Trust)
	audit, err := audits.Gather(ctx, inputs, loose)
	if err != nil {
		return nil, err
	}
	if err := audit.Run(ctx, parsed); err != nil {
		return nil, err
	}
	var checked []*Request
	for _, kind := range audit.Kinds() {
		checked = append(checked, &Request{Kind: kind})
		if audit.HasTimestamps() {
			checked[len(checked)-1].OTSProof = []byte{}
		}
	}
	for _, idle := range request.idleAmong(checked) {
		if loose && len(checked) > 0 {
			return nil, idle
		} else if len(checked) > 0 {
			audit.Idle(idle)
		}
	}
	return audit, nil
}

// claimsOf lists the claims of some kinds, each once.
func claimsOf(some []*kind) (claims []report.ClaimID) {
	for _, kind := range some {
		for _, id := range kind.claims {
			if !slices.Contains(claims, id) {
				claims = append(claims, id)
			}
		}
	}
	return claims
}

// forAudit returns the request with its trust file read, once its values are known to be sound.
func (r *Request) forAudit() (*Request, error) {
	request, err := r.withTrustFile()
	if err != nil {
		return nil, err
	}
	if request.Kind != "" && request.Kind != report.KindAudit {
		return nil, check.Usage("an audit takes files of every kind, so its request cannot be of kind %s", request.Kind)
	}
	claims := append([]report.ClaimID{report.Accounted}, claimsOf(kinds)...)
	if err := request.validateValues("the claims", claims); err != nil {
		return nil, err
	}
	request.Require = slices.DeleteFunc(slices.Clone(request.Require), func(id report.ClaimID) bool { return id == report.Accounted })
	return request, nil
}

func (r *Request) parseForAudit(host Host) (parsed *audits.Request, err error) {
	parsed = &audits.Request{Checkpoints: r.checkpoints(), Timestamps: r.timestamps(), Digest: r.Digest, Joined: r.Joined}
	parsed.NewSheet = func(name report.Kind, requiring bool) *check.Sheet { return r.newSheet(kindNamed(name), requiring) }
	// The audit pairs checkpoints and timestamps itself.
	bare := *r
	bare.Attachments = Attachments{Evidence: r.Evidence, Certificate: r.Certificate, HeaderFiles: r.HeaderFiles}
	if parsed.Ledgers, err = bare.forLedgers(host); err != nil {
		return nil, err
	}
	if parsed.Series, err = bare.forSeries(host); err != nil {
		return nil, err
	}
	parsed.Age, err = r.age(host)
	return parsed, err
}

// idleAmong lists what the request demands, and none of the checks would use.
func (r *Request) idleAmong(checked []*Request) (idle []*report.Error) {
	for setting := range r.settings() {
		takes := func(check *Request) bool { return check.takes(setting) }
		if !r.spare[setting] && !slices.ContainsFunc(checked, takes) {
			idle = append(idle, report.AsError(settingError(setting, "applies to none of these files")))
		}
	}
	for _, id := range r.Require {
		if !slices.ContainsFunc(checked, func(check *Request) bool { return slices.Contains(kindNamed(check.Kind).claims, id) }) {
			idle = append(idle, report.AsError(unclaimedError(id, checked)))
		}
	}
	return idle
}
