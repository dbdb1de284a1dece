package render

// OWNER: ots (placeholder)

import "github.com/argus/argus/verifier"

func (p *page) timestamp(report *verifier.Report) {
	p.headline(report)
	p.claims(report.Claims)
	p.notes(report.Notes)
}
