package render

// OWNER: lead (placeholder)

import "github.com/argus/argus/verifier"

func (p *page) ledger(report *verifier.Report, _ []string) {
	p.headline(report)
	p.claims(report.Claims)
	p.notes(report.Notes)
}
