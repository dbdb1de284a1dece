// Package audits relates a heap of files by their content, has each checked with all that
// belongs to it, and accounts for every one. [Gather] lists them, [Audit.Run] checks them,
// and [Audit.Fill] or [Audit.Results] gives one report, or one for each subject.
package audits

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/argus/argus/internal/unpack"
	"github.com/argus/argus/verifier/folder"
	"github.com/argus/argus/verifier/internal/check"
	"github.com/argus/argus/verifier/internal/ledgers"
	"github.com/argus/argus/verifier/internal/series"
	"github.com/argus/argus/verifier/report"
)

// maxHeld bounds the checkpoints, timestamps and headers that stay in memory. It has room for every Bitcoin header.
const maxHeld = 256 << 20

var errHeld = fmt.Errorf("the checkpoints, timestamps and headers together are past the limit of %d MiB", maxHeld>>20)

// A Request is what the files are checked against.
type Request struct {
	Ledgers *ledgers.Request
	Series  *series.Request
	// Checkpoints and Timestamps were given beside the files.
	Checkpoints, Timestamps [][]byte
	// Digest stands in for the file of a timestamp.
	Digest string
	// Joined takes the ledgers for one chain, in the order given.
	Joined bool
	// Age is nil if the caller sets no limit.
	Age *check.Age
	// NewVisitor, if set, sees the sound events of each chain, in order and once.
	NewVisitor NewVisitor
	// Helpers, if set, share the reading of the ledgers.
	Helpers *Helpers
	// NewSheet starts a report with the caller's waivers and, if asked, the claims that it requires.
	NewSheet func(kind report.Kind, requiring bool) *check.Sheet
}

// An Audit is the check of a heap of files.
type Audit struct {
	request *Request
	// loose files were each named by the caller, who expects a report on each as if it had come alone.
	loose  bool
	inputs []folder.Input
	files  []*file
	// held counts the bytes of small files that stay in memory.
	held int

	notes    []*note
	stamps   []stamp
	headers  []*file
	chains   []*chain
	subjects []*subject
	// findings concern no one subject.
	findings []finding
	// namedAsOwn are the files that the caller trusts, although they lie among the evidence.
	namedAsOwn []string

	// delivered is the last event of the first chain that a visitor got in the first pass, and refused a visitor's error.
	delivered uint64
	refused   error
}

// A file is a file of the audit, and what became of it. It is unused until something takes it.
type file struct {
	*folder.File
	stem   string
	use    report.Use
	detail string
	usedBy []*subject
	// explained means that a finding says why it is unused.
	explained bool
	// content is kept only of a pipe, which cannot be read again.
	content             []byte
	sha256              string
	firstHash, lastHash string
}

func (f *file) mark(use report.Use, format string, args ...any) {
	f.use, f.detail = use, fmt.Sprintf(format, args...)
}

// take notes that a subject's check rests on the file.
func (s *subject) take(files ...*file) {
	for _, f := range files {
		if f.use == "" {
			f.use = report.Used
		}
		if len(f.usedBy) == 0 || f.usedBy[len(f.usedBy)-1] != s {
			f.usedBy = append(f.usedBy, s)
		}
	}
}

// A subject gets a report of its own.
type subject struct {
	kind report.Kind
	// named is the file that it is known by.
	named          *file
	inputs, copies []*file
	// chain is set if it is the report on one.
	chain *chain
	// One of sheet and err is set.
	sheet *check.Sheet
	err   error
	// extra marks what counts against an audit only if it is contradicted or damaged: a proof
	// of an event before its start, or the timestamp of a file that is itself checked.
	extra bool
}

func (a *Audit) addSubject(kind report.Kind, named *file, inputs ...*file) *subject {
	s := &subject{kind: kind, named: named, inputs: inputs, sheet: a.request.NewSheet(kind, true)}
	s.take(inputs...)
	s.take(named)
	a.subjects = append(a.subjects, s)
	return s
}

// forked reports whether the subject is one of two histories.
func (s *subject) forked() bool {
	return slices.ContainsFunc(s.sheet.Checks, func(made report.Check) bool { return made.Code == report.CodeTwoHistories })
}

// fail leaves the subject without a verdict, unless err is nil.
func (s *subject) fail(err error) {
	if err != nil {
		s.sheet, s.err = nil, err
	}
}

type finding struct {
	name string
	check.Finding
}

func (a *Audit) find(name string, f check.Finding) {
	a.findings = append(a.findings, finding{name, f.Needed()})
}

// Gather lists the files and tells their kinds.
func Gather(ctx context.Context, inputs []folder.Input, loose bool) (*Audit, error) {
	found, err := folder.Walk(ctx, inputs)
	if err != nil {
		return nil, err
	}
	a := &Audit{inputs: inputs, loose: loose}
	for _, f := range found {
		a.files = append(a.files, &file{File: f, stem: stem(f.Name)})
		// What the caller names as its own may have any name.
		if inputs[f.Input].Trusted && (f.Kind == report.KindTrust || f.Kind == report.KindUnknown) && folder.IsDamage(f.Problem) {
			f.Problem = nil
		}
		if f.Problem == nil {
			continue
		}
		if err := a.refuse(a.files[len(a.files)-1], f.Problem); err != nil {
			return nil, err
		}
	}
	return a, nil
}

// A faultError is a file's own fault, as opposed to the host's.
type faultError struct{ error }

func (e faultError) Unwrap() error { return e.error }

// refuse marks a file that cannot be read. It returns an error if the whole audit has to stop: a
// file that the host fails to read may be the very one whose absence would look like tampering.
func (a *Audit) refuse(f *file, err error) error {
	_, ownFault := errors.AsType[faultError](err)
	endsAll := slices.ContainsFunc([]error{context.Canceled, context.DeadlineExceeded, errHeld, unpack.ErrTooLarge},
		func(cause error) bool { return errors.Is(err, cause) })
	if endsAll || !ownFault && !folder.IsDamage(err) && !a.loose {
		return fmt.Errorf("%s: %w", f.Name, err)
	}
	f.Problem = err
	f.mark(report.Damaged, "%v", err)
	return nil
}

// ofKind lists the files of some kinds that can be read.
func (a *Audit) ofKind(kinds ...report.Kind) (found []*file) {
	for _, f := range a.files {
		if slices.Contains(kinds, f.Kind) && f.Problem == nil {
			found = append(found, f)
		}
	}
	return found
}

// Files lists the files with their kinds.
func (a *Audit) Files() (files []*folder.File) {
	for _, f := range a.files {
		files = append(files, f.File)
	}
	return files
}

// Kinds lists the kinds of the subjects on which the verdict rests.
func (a *Audit) Kinds() (kinds []report.Kind) {
	for _, s := range a.subjects {
		if (a.loose || !s.extra) && !slices.Contains(kinds, s.kind) {
			kinds = append(kinds, s.kind)
		}
	}
	return kinds
}

// HasTimestamps reports whether a source of Bitcoin blocks has anything to bear on.
func (a *Audit) HasTimestamps() bool {
	return len(a.ofKind(report.KindOTS))+len(a.request.Timestamps) > 0
}

// Idle records that a setting of the caller's applies to none of the files.
func (a *Audit) Idle(refusal *report.Error) {
	name, detail := "require", refusal.Message
	if refusal.Setting != "" {
		name, detail = string(refusal.Setting), "the setting "+refusal.Message
	}
	a.find(name, check.Unconfirmed(report.CodeUnused, "%s", detail))
}

// Run checks everything. An error means that no verdict was reached on anything.
func (a *Audit) Run(ctx context.Context, request *Request) error {
	a.request = request
	steps := []func(context.Context) error{
		a.readHeaders, a.readNotes, a.pairTimestamps, a.checkChains, a.checkProofs, a.checkDocuments, a.checkStamps,
	}
	for _, step := range steps {
		if err := cmp.Or(step(ctx), a.refused, ctx.Err()); err != nil {
			return err
		}
	}
	if err := a.accountForHeaders(); err != nil {
		return err
	}
	a.accountForNotes()
	a.accountForRest()
	a.checkAges()
	for _, s := range a.subjects {
		if s.err != nil && report.AsError(s.err).Code == report.Usage {
			return s.err
		}
	}
	return nil
}

// accountForRest settles the files that nothing took.
func (a *Audit) accountForRest() {
	for _, f := range a.files {
		switch {
		case f.use != "":
		case f.Kind == report.KindEvidence:
			f.mark(report.Unused, "an evidence file proves nothing alone: give it with the certificate or reveal of its run")
		case f.Kind == report.KindArchive:
			f.use = report.Used
		case a.inputs[f.Input].Trusted:
			f.mark(report.NotEvidence, "it counts because you named it as your own, and not for lying here")
			a.namedAsOwn = append(a.namedAsOwn, f.Name)
		case f.Kind == report.KindTrust:
			f.mark(a.harmless(),
				"this looks like anchors or signers, which count only when they come from your own source, never among the evidence")
		case f.Kind == report.KindEmpty:
			f.mark(a.harmless(), "the file is empty")
		case a.loose:
			f.mark(report.Unused, "not a ledger, checkpoint, event proof, certificate, reveal or .ots proof, going by its start")
		default:
			f.use = report.NotEvidence
		}
	}
}

// harmless is the use of a file that is no evidence. Whoever names such a file expects a verdict on it.
func (a *Audit) harmless() report.Use {
	if a.loose {
		return report.Unused
	}
	return report.NotEvidence
}

// checkAges holds each chain to the limit on age. In a folder, only the newest verdict has to be recent.
func (a *Audit) checkAges() {
	if a.request.Age == nil {
		return
	}
	var documents []*check.Sheet
	for _, s := range a.subjects {
		switch {
		case s.sheet == nil:
		case s.sheet.Certificate != nil && !a.loose:
			documents = append(documents, s.sheet)
		default:
			a.request.Age.Check(s.sheet)
		}
	}
	a.request.Age.Check(documents...)
}
