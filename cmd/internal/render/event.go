package render

// OWNER: store (placeholder)

import "github.com/argus/argus/verifier"

func (p *page) event(report *verifier.Report) {
	p.headline(report)
	p.claims(report.Claims)
	p.notes(report.Notes)
}
