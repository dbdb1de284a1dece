package audits

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"

	"github.com/argus/argus/internal/words"
	"github.com/argus/argus/ledger"
	"github.com/argus/argus/verifier/folder"
	"github.com/argus/argus/verifier/internal/check"
	"github.com/argus/argus/verifier/internal/ledgers"
	"github.com/argus/argus/verifier/report"
)

// checkChains finds the ledgers among the files, and holds each to all that makes a claim about it.
func (a *Audit) checkChains(ctx context.Context) error {
	files := a.ofKind(report.KindLedger)
	switch {
	case len(files) == 0:
		a.compareAnchorsWithProofs()
		return nil
	case a.request.Joined || len(files) == 1 && (files[0].Size == folder.Stream || a.loose && len(a.notes) == 0):
		a.checkAsGiven(ctx, files)
		return nil
	}
	policy := a.request.Ledgers.Policy
	if a.hasWriters() {
		policy.Key, policy.Keys = nil, nil
	}
	survey := newSurvey(policy, a.notes, files)
	pieces, err := a.readPieces(ctx, survey, files)
	if err != nil {
		return err
	}
	runs, err := survey.link(ctx, pieces)
	if err != nil {
		return err
	}
	strays := a.assemble(runs)
	for _, c := range a.chains {
		a.checkChain(ctx, c)
	}
	for _, c := range a.chains {
		a.checkCopies(ctx, c)
	}
	for _, c := range strays {
		a.checkCopies(ctx, &chain{keys: a.request.Ledgers.Policy, damaged: slices.Concat(c.pieces, c.damaged)})
	}
	a.compareChains()
	for _, p := range pieces {
		p.segment = nil // they are most of what an audit of many files holds
	}
	return nil
}

// hasWriters means that a file's keys are known only with its chain, so that the survey checks no signature, and each file is read twice.
func (a *Audit) hasWriters() bool { return a.request.Ledgers.Writers != nil }

func (a *Audit) readPieces(ctx context.Context, survey *survey, files []*file) (readable []*piece, err error) {
	var visited map[*file]*piece
	if a.request.NewVisitor != nil && !a.hasWriters() {
		if visited, err = a.follow(ctx, survey, files); err != nil {
			return nil, err
		}
	}
	pieces := make([]*piece, len(files))
	for i, f := range files {
		pieces[i] = cmp.Or(visited[f], &piece{file: f})
	}
	if a.request.Helpers != nil {
		if err := survey.share(a.request.Helpers, pieces); err != nil {
			return nil, check.Usage("%v", err)
		}
	}
	errs, err := survey.readAll(ctx, pieces)
	if err != nil {
		return nil, check.Usage("%v", err)
	}
	for i, p := range pieces {
		if errs[i] != nil {
			if err := a.refuse(p.file, errs[i]); err != nil {
				return nil, err
			}
			continue
		}
		if p.Sound.Events > 0 {
			p.firstHash = string(p.Sound.FirstHash[:])
		}
		if p.Sound.Events > 0 && p.Valid() {
			p.lastHash = string(p.Sound.LastHash[:])
		}
		readable = append(readable, p)
	}
	return readable, nil
}

// checkAsGiven takes the files for one chain, and all that was given for claims about it.
func (a *Audit) checkAsGiven(ctx context.Context, files []*file) {
	policy := &a.request.Ledgers.Policy
	c := &chain{start: policy.From, declared: true, anchors: policy.Anchors, heads: policy.Heads}
	for _, f := range files {
		c.pieces = append(c.pieces, &piece{file: f, hasCoreToSpare: policy.Workers > 1})
	}
	for _, n := range a.notes {
		c.take(n)
	}
	a.chains = []*chain{c}
	a.checkChain(ctx, c)
	if sheet := c.subject.sheet; sheet != nil {
		matched := map[string]bool{}
		for _, held := range checkpointsOf(sheet.Report) {
			matched[held.SHA256] = held.Matched
		}
		for _, n := range c.notes {
			n.fits = matched[n.SHA256()]
			if n.fits {
				c.addOrigins(n.Origin)
			}
		}
	}
}

func checkpointsOf(result *report.Report) []*report.Checkpoint {
	if result.Checkpoints == nil && result.Checkpoint != nil {
		return []*report.Checkpoint{result.Checkpoint}
	}
	return result.Checkpoints
}

func (c *chain) take(n *note) {
	n.chain, n.early = c, n.Head.Sequence < c.start.Sequence
	if !n.early {
		c.notes = append(c.notes, n)
	}
}

func (a *Audit) checkChain(ctx context.Context, c *chain) {
	var files []*file
	for _, p := range c.pieces {
		files = append(files, p.file)
	}
	named := c.tip().file
	if a.request.Joined {
		named = c.first().file
	}
	s := a.addSubject(report.KindLedger, named, files...)
	c.subject, s.chain = s, c
	request := *a.request.Ledgers
	request.Shared, request.Checkpoints = true, nil
	request.Start, request.Policy.From = request.Policy.From.Sequence, c.start
	request.Policy.Anchors, request.Policy.Heads = c.anchors, c.heads
	for _, n := range c.notes {
		request.Checkpoints = append(request.Checkpoints, n.Checkpoint)
		s.take(slices.Concat(n.carriers(), n.stamps)...)
	}
	c.keys = request.Policy
	request.ChooseWriter(&c.keys)
	err := errUnread
	if c.first().segment != nil && !a.hasWriters() {
		err = c.conclude(ctx, &request, s.sheet)
	}
	if a.request.NewVisitor != nil && c.rival == nil && (err != nil || soundThrough(s.sheet) > a.deliveredOf(c)) {
		request.NewVisitor, err = a.visiting(c), errUnread
	}
	if errors.Is(err, errUnread) || errors.Is(err, ledger.ErrReadAgain) || err != nil && report.AsError(err).Setting == "tree" {
		s.sheet = a.request.NewSheet(report.KindLedger, true)
		err = c.readAgain(ctx, &request, s.sheet)
	}
	s.fail(err)
	if err == nil && !c.declared && c.rival == nil && c.start.Sequence > 0 {
		missing, are := ledgers.EventRange(1, c.start.Sequence), words.Agree(c.start.Sequence, "is", "are")
		s.sheet.Add("start", check.Unconfirmed(report.CodeStartMissing, "%s %s not here", missing, are).
			Advising("ask for %s, which %s missing, or say after which event the audit starts", missing, are).
			SettledBy(report.SettingFrom).Needed())
	}
}

func soundThrough(sheet *check.Sheet) uint64 {
	return cmp.Or(sheet.Ledger.Sound, new(report.Span)).LastSequence
}

var errUnread = errors.New("the files have to be read as one chain")

// conclude judges the chain from what the survey read.
func (c *chain) conclude(ctx context.Context, request *ledgers.Request, sheet *check.Sheet) error {
	surveyed := *request
	if len(c.pieces) > 1 || c.first().Tree != nil || c.first().Rotations.StartRoot != nil && len(c.notes) > 0 {
		surveyed.Policy.Tree = new(ledger.TreeRequest)
	}
	whole, err := ledgers.NewCheck(&surveyed, len(c.pieces))
	if err != nil {
		return err
	}
	for _, p := range c.pieces {
		whole.AddFile(p.segment)
	}
	return whole.Fill(ctx, sheet)
}

// readAgain verifies the chain as if it had been given so, with one file open at a time.
func (c *chain) readAgain(ctx context.Context, request *ledgers.Request, sheet *check.Sheet) error {
	if len(c.pieces) == 1 {
		content, err := c.first().open()
		if err != nil {
			return err
		}
		defer content.Close()
		return ledgers.Verify(ctx, request, []io.Reader{content}, sheet)
	}
	inputs, done := c.open()
	defer done()
	return ledgers.Verify(ctx, request, inputs, sheet)
}

// open returns a reader for each piece, to be read in turn.
func (c *chain) open() (inputs []io.Reader, done func()) {
	open := new(lazyFiles)
	for _, p := range c.pieces {
		inputs = append(inputs, lazyFile{open, p})
	}
	return inputs, open.close
}

// lazyFiles keeps open the one piece that is being read.
type lazyFiles struct {
	of      *piece
	content io.ReadCloser
}

func (l *lazyFiles) close() {
	if l.content != nil {
		_ = l.content.Close() // it was only read
	}
	l.of, l.content = nil, nil
}

type lazyFile struct {
	*lazyFiles
	piece *piece
}

func (l lazyFile) Read(p []byte) (int, error) {
	if l.of != l.piece {
		l.close()
		content, err := l.piece.open()
		if err != nil {
			return 0, err
		}
		l.of, l.content = l.piece, content
	}
	return l.content.Read(p)
}

// checkCopies judges each copy by itself. One that passes is harmless, and any other gets a report.
func (a *Audit) checkCopies(ctx context.Context, c *chain) {
	for _, p := range slices.Concat(c.copies, c.damaged) {
		request := ledgers.Request{Policy: c.keys, Secret: a.request.Ledgers.Secret, Held: ledgers.Held{Shared: true}}
		request.Policy.From, request.Policy.Anchors = p.follows, nil
		request.Policy.Heads, request.Policy.Tree = nil, new(ledger.TreeRequest)
		sheet := a.request.NewSheet(report.KindLedger, false)
		alone, err := ledgers.NewCheck(&request, 1)
		if err == nil && a.hasWriters() {
			err = p.read(ctx, alone.Checker)
		}
		isCopy := err == nil && p.Valid() && p.Sound.Events > 0
		if isCopy {
			// What a copy withholds, the chain either has or is judged for.
			sheet.Waive(report.Whole)
		}
		if err == nil {
			alone.AddFile(p.segment)
			err = alone.Judge(ctx, p.Result, sheet)
		}
		switch {
		case !isCopy || err != nil || !sheet.Passes():
			s := a.addSubject(report.KindLedger, p.file, p.file)
			s.sheet = sheet
			s.fail(err)
		case p.use == "":
			p.mark(report.Copy, "it repeats %s, and was verified too", ledgers.EventRange(p.Sound.First, p.Sound.Last))
			c.subject.take(p.file)
			c.subject.copies = append(c.subject.copies, p.file)
		}
	}
}

// compareChains finds two histories of one ledger: chains that share their start, or an origin.
func (a *Audit) compareChains() {
	byOrigin := map[string]*chain{}
	for _, c := range a.chains {
		if c.rival != nil {
			refuteBoth(c.rival, c, "two histories share at least %s, and differ later: one ends in %s, and the other in %s",
				ledgers.EventRange(1, c.forkedAfter), c.rival.ending(), c.ending())
			continue
		}
		for _, origin := range c.origins {
			if other := byOrigin[origin]; other != nil && c.start.Sequence < other.tip().last() {
				refuteBoth(other, c, "two histories are signed as %s: one ends in %s, and the other in %s",
					origin, other.ending(), c.ending())
			}
			byOrigin[origin] = c
		}
	}
}

// ending names a history by its last event, in too few digits to be pasted back as an anchor.
func (c *chain) ending() string {
	tip := c.tip()
	return tip.Name + " with " + ledgers.EventRange(tip.last(), tip.last()) + " (" + tip.Head().Hash.String()[:12] + "…)"
}

func refuteBoth(c, d *chain, format string, args ...any) {
	fork := check.Contradicted(report.CodeTwoHistories, format, args...)
	for _, s := range []*subject{c.subject, d.subject} {
		if s != nil && s.sheet != nil {
			s.sheet.Add("one history", fork)
			s.sheet.Summary = check.Sentence(fork.Detail)
		}
	}
}
