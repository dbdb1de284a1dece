package command

import (
	"slices"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/argus/argus/verifier"
)

// reportFlags are taken by every command that prints a report.
func reportFlags() []cli.Flag {
	return []cli.Flag{
		&cli.BoolFlag{Name: "json", Usage: "print the report as JSON"},
		&cli.StringSliceFlag{Name: "require", Usage: "fail unless each `CLAIM[,CLAIM]` is proved"},
		&cli.StringFlag{Name: "wasm", Usage: "run the check inside this `MODULE` (argus.wasm)", TakesFile: true},
		chainTimeoutFlag(),
	}
}

// A flagGroup fills one part of a request.
type flagGroup struct {
	title string
	kinds []verifier.Kind
	flags func() []cli.Flag
	apply func(*cli.Command, *job) error
}

func flagGroups() []flagGroup {
	const ledger, event, certificate, reveal, ots = verifier.KindLedger, verifier.KindEvent, verifier.KindCertificate, verifier.KindReveal, verifier.KindOTS
	return []flagGroup{
		{"Ledgers", []verifier.Kind{ledger}, ledgerFlags, applyLedgerFlags},
		{"Checkpoints", []verifier.Kind{ledger, event}, checkpointFlags, applyCheckpointFlags},
		{"Certificates and reveals", []verifier.Kind{certificate, reveal}, certificateFlags, applyCertificateFlags},
		{"Timestamps", []verifier.Kind{ots}, stampedFileFlags, applyStampedFileFlags},
		{"Bitcoin and trusted blocks", []verifier.Kind{ledger, certificate, reveal, ots}, bitcoinFlags, applyBitcoinFlags},
	}
}

func (g flagGroup) appliesTo(kinds ...verifier.Kind) bool {
	return slices.ContainsFunc(kinds, func(kind verifier.Kind) bool { return slices.Contains(g.kinds, kind) })
}

// flagsFor returns the flags of a command that verifies these kinds.
func flagsFor(kinds ...verifier.Kind) []cli.Flag {
	flags := reportFlags()
	for _, group := range flagGroups() {
		if group.appliesTo(kinds...) {
			flags = append(flags, inCategory(group.title, group.flags())...)
		}
	}
	return flags
}

func inCategory(title string, flags []cli.Flag) []cli.Flag {
	for _, flag := range flags {
		flag.(cli.CategorizableFlag).SetCategory(title)
	}
	return flags
}

// applyFlags fills the request from the flags of its kind.
func (j *job) applyFlags(cmd *cli.Command) error {
	for _, group := range flagGroups() {
		if !group.appliesTo(j.request.Kind) {
			continue
		}
		if err := group.apply(cmd, j); err != nil {
			return err
		}
	}
	return nil
}

// refuseIdleFlags keeps a gate from passing on another kind of file than its flags were meant for.
func refuseIdleFlags(cmd *cli.Command, kinds []verifier.Kind) error {
	for _, group := range flagGroups() {
		for _, flag := range group.flags() {
			if name := flag.Names()[0]; cmd.IsSet(name) && !group.appliesTo(kinds...) {
				return usageError("--%s applies to none of these files", name)
			}
		}
	}
	return nil
}

// refuseEmptyFlags keeps an unset shell variable from switching a check off.
func refuseEmptyFlags(cmd *cli.Command) error {
	for _, flag := range cmd.VisibleFlags() {
		if flag.IsSet() && slices.ContainsFunc(flagValues(flag), func(value string) bool { return strings.TrimSpace(value) == "" }) {
			return usageError("--%s has an empty value", flag.Names()[0])
		}
	}
	return nil
}

// flagValues returns the texts of a flag, whether it takes one or repeats.
func flagValues(flag cli.Flag) []string {
	if value, single := flag.Get().(string); single {
		return []string{value}
	}
	values, _ := flag.Get().([]string)
	return values
}
