package render

import "github.com/argus/argus/verifier"

func (p *page) event(report *verifier.Report) {
	p.headline(report)
	p.line("")
	p.claims(report.Claims)
	// What a failed proof says of its event must not be read as a finding.
	if event := report.Event; event != nil && report.Outcome != verifier.OutcomeMismatch {
		p.line("")
		p.line("event:   %d:%s", event.Sequence, event.Hash)
		p.line("type:    %s", event.Type)
		p.line("actor:   %s", event.Actor)
		p.line("dated:   %s (the writer's word)", event.Timestamp)
		p.line("payload: SHA-256 %s", event.PayloadSHA256)
	}
	p.notes(report.Notes)
}
