package verifier

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/argus/argus/ledger"
)

// A ledgerCheck is a request for a ledger, made ready.
type ledgerCheck struct {
	options    *LedgerOptions
	policy     ledger.Policy
	checker    *ledger.Checker
	checkpoint *checkpointCheck
	// whole is the files so far, and fileLines how many lines each has.
	whole     ledger.Segment
	fileLines []uint64
	files     int
}

func newLedgerCheck(request *Request, host Host, files int) (c *ledgerCheck, err error) {
	c = &ledgerCheck{options: &request.LedgerOptions, files: files}
	if c.policy, err = c.options.Policy(); err != nil {
		return nil, err
	}
	c.policy.Workers = host.Workers
	if c.checkpoint, err = openLedgerCheckpoint(request, &c.policy); err != nil {
		return nil, err
	}
	if c.checker, err = ledger.NewChecker(c.policy); err != nil {
		return nil, usageError("%v", err)
	}
	return c, nil
}

func verifyLedger(ctx context.Context, request *Request, host Host, inputs []io.Reader, report *Report) error {
	c, err := newLedgerCheck(request, host, len(inputs))
	if err != nil {
		return err
	}
	for i, input := range inputs {
		if c.checker.Settled(&c.whole) {
			break
		}
		segment, err := c.checker.Read(ctx, input)
		if err != nil {
			return c.inFile(i+1, err)
		}
		c.addFile(segment)
	}
	return c.conclude(ctx, host, report)
}

func (c *ledgerCheck) addFile(segments ...*ledger.Segment) {
	before := c.whole.Lines()
	for _, segment := range segments {
		c.checker.Merge(&c.whole, segment)
	}
	c.fileLines = append(c.fileLines, c.whole.Lines()-before)
}

func (c *ledgerCheck) inFile(file int, err error) error {
	if c.files > 1 {
		return fmt.Errorf("joined file %d: %w", file, err)
	}
	return err
}

// locate turns a line of the joined files into a file, counted from 1, and a line of that. A lone file is 0.
func (c *ledgerCheck) locate(line uint64) (file int, inFile uint64) {
	if c.files == 1 || line == 0 {
		return 0, line
	}
	for file < len(c.fileLines)-1 && line > c.fileLines[file] {
		line -= c.fileLines[file]
		file++
	}
	return file + 1, line
}

func (c *ledgerCheck) conclude(ctx context.Context, host Host, report *Report) error {
	result, err := c.checker.Conclude(&c.whole)
	if err != nil {
		file, line := c.locate(c.whole.Lines() + 1)
		return c.inFile(file, fmt.Errorf("line %d: %w", line, ledger.ErrLineTooLong))
	}
	if isReformatted(result) {
		// Its lines are not its events, so their number cannot contradict an anchor.
		result.Map = slices.DeleteFunc(result.Map, func(s ledger.Span) bool { return s.Kind == ledger.Truncated })
	}
	report.Ledger = c.section(result)
	c.settleClaims(result, report)
	return c.checkpoint.conclude(ctx, host, result, report)
}

// ReadSegment checks the lines that belong to bytes start to end of a ledger
// file, which input delivers from start on. It lets a host without goroutines
// share a large file among threads of its own, and finish with [VerifySegments].
// Once a segment is settled, those after it are not needed.
func ReadSegment(ctx context.Context, request *Request, input io.Reader, start, end int64) (segment *ledger.Segment, settled bool, err error) {
	if start < 0 || end < start {
		return nil, false, usageError("bytes %d to %d are no range", start, end)
	}
	c, err := newLedgerCheck(request, Host{}, 1)
	if err != nil {
		return nil, false, AsError(err)
	}
	if segment, err = c.checker.ReadRange(ctx, input, start, end); err != nil {
		return nil, false, AsError(err)
	}
	return segment, c.checker.Settled(segment), nil
}

// VerifySegments gives the report of [Verify] from the segments of each file,
// in order. They must come from [ReadSegment] under the same request.
func VerifySegments(ctx context.Context, request *Request, host Host, files [][]*ledger.Segment) (*Report, error) {
	if request.Kind != KindLedger {
		return nil, usageError("only a ledger is checked in segments")
	}
	return reportOn(request, func(report *Report) error {
		c, err := newLedgerCheck(request, host, len(files))
		if err != nil {
			return err
		}
		for _, segments := range files {
			if !c.checker.Settled(&c.whole) {
				c.addFile(segments...)
			}
		}
		return c.conclude(ctx, host, report)
	})
}
