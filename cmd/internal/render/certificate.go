package render

// OWNER: cert (placeholder)

import "github.com/argus/argus/verifier"

func (p *page) certificate(report *verifier.Report) {
	p.headline(report)
	p.claims(report.Claims)
	p.notes(report.Notes)
}
