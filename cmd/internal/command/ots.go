package command

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/argus/argus/ots"
	"github.com/argus/argus/verifier"
)

const proofExtension = ".ots"

func otsCommands() []*cli.Command {
	return []*cli.Command{{
		Name:     "ots",
		Usage:    "verify, inspect and make OpenTimestamps proofs",
		Commands: []*cli.Command{otsVerifyCommand(), otsInfoCommand(), otsStampCommand(), otsUpgradeCommand()},
	}}
}

func otsVerifyCommand() *cli.Command {
	return &cli.Command{
		Name:      "verify",
		Usage:     "check that a file existed by a Bitcoin block",
		ArgsUsage: "PROOF...",
		Description: `The stamped file is the proof's name less .ots, unless -f or -d is given.
Nothing is contacted but the address in --btc-headers.

Examples:
  argus ots verify report.pdf.ots --btc-headers https://blockstream.info/api
  argus ots verify report.pdf.ots --btc-headers headers.bin --trusted-block HEIGHT:HASH`,
		Flags:  slices.Concat(stampedFileFlags(), bitcoinFlags(), reportFlags()),
		Action: verifyProofs,
	}
}

func verifyProofs(ctx context.Context, cmd *cli.Command) error {
	if !cmd.Args().Present() {
		return usageError("name at least one .ots proof")
	}
	var shared job
	if err := applyBitcoinFlags(cmd, &shared); err != nil {
		return err
	}
	var jobs []job
	for _, path := range cmd.Args().Slice() {
		next := job{name: path, request: verifier.Request{Kind: verifier.KindOTS, TimestampOptions: shared.request.TimestampOptions}}
		if next.request.OTSProof, next.problem = readFile(path, ots.MaxProofSize); next.problem == nil {
			next.problem = applyStampedFileFlags(cmd, &next)
		}
		jobs = append(jobs, next)
	}
	return runJobs(ctx, cmd, jobs...)
}

func stampedFileFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "file", Aliases: []string{"f"}, Usage: "the stamped `FILE`, or - for standard input", TakesFile: true},
		&cli.StringFlag{Name: "digest", Aliases: []string{"d"}, Usage: "the stamped file's digest in `HEX`, in place of the file"},
	}
}

// applyStampedFileFlags falls back to the name of the proof less ".ots", if there is such a file.
func applyStampedFileFlags(cmd *cli.Command, j *job) error {
	j.request.Digest = cmd.String("digest")
	if cmd.IsSet("file") {
		if len(j.inputs) > 0 && j.inputs[0] != cmd.String("file") {
			return usageError("both %s and %s are named as the file of %s", j.inputs[0], cmd.String("file"), j.name)
		}
		j.inputs = []string{cmd.String("file")}
	}
	// A second reader would find it drained, and take it for an empty file.
	others := []string{j.name, cmd.String("btc-headers"), cmd.String("trusted-blocks"), cmd.String("btc-cookie")}
	if cmd.String("file") == standardInput && (cmd.NArg() > 1 || slices.Contains(others, standardInput)) {
		return usageError("standard input can be read only once: with -f -, name one proof and give the rest as files")
	}
	if stamped, ok := strings.CutSuffix(j.name, proofExtension); ok && len(j.inputs) == 0 && j.request.Digest == "" {
		if _, err := os.Stat(stamped); !errors.Is(err, fs.ErrNotExist) {
			j.inputs = []string{stamped}
		}
	}
	return nil
}

func bitcoinFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "btc-headers", TakesFile: true,
			Usage: "read Bitcoin blocks from this `URL|FILE`: an Esplora explorer, Bitcoin Core, raw headers, or a JSON table of roots"},
		&cli.StringFlag{Name: "btc-cookie", Usage: "log in to Bitcoin Core with the USER:PASSWORD in this `FILE`", TakesFile: true},
		&cli.StringSliceFlag{Name: "trusted-block", Usage: "trust this Bitcoin or EVM block, as `[HEIGHT:]HASH`"},
		&cli.StringFlag{Name: "trusted-blocks", Usage: "trust the blocks listed in this `FILE`", TakesFile: true},
	}
}

func applyBitcoinFlags(cmd *cli.Command, j *job) (err error) {
	options := &j.request.TimestampOptions
	options.TrustedBlocks = cmd.StringSlice("trusted-block")
	if cmd.IsSet("trusted-blocks") {
		if options.TrustedBlocksFile, err = readFile(cmd.String("trusted-blocks"), maxOptionFileSize); err != nil {
			return err
		}
	}
	switch source := cmd.String("btc-headers"); {
	case strings.Contains(source, "://"):
		options.BitcoinURL = source
	case source != "":
		if options.BitcoinHeaders, err = readFile(source, maxOptionFileSize); err != nil {
			return err
		}
	}
	if cmd.IsSet("btc-cookie") {
		options.BitcoinURL, err = withCookie(options.BitcoinURL, cmd.String("btc-cookie"))
	}
	return err
}

func withCookie(address, path string) (string, error) {
	node, err := url.Parse(address)
	if err != nil || node.Host == "" {
		return "", usageError("--btc-cookie needs the node's address in --btc-headers, such as http://127.0.0.1:8332")
	}
	cookie, err := readFile(path, maxCookieSize)
	if err != nil {
		return "", err
	}
	user, password, ok := strings.Cut(strings.TrimSpace(string(cookie)), ":")
	if !ok {
		return "", fmt.Errorf("%s: not a cookie file, which holds USER:PASSWORD", path)
	}
	node.User = url.UserPassword(user, password)
	return node.String(), nil
}

// maxCookieSize keeps a wrong file from being sent as a password.
const maxCookieSize = 1 << 10

func otsInfoCommand() *cli.Command {
	return &cli.Command{
		Name:      "info",
		Usage:     "print a proof's operations and attestations, without checking them",
		ArgsUsage: "PROOF",
		Description: `Examples:
  argus ots info report.pdf.ots`,
		Action: func(_ context.Context, cmd *cli.Command) error {
			if cmd.NArg() != 1 {
				return usageError("name one .ots proof")
			}
			proof, err := readProof(cmd.Args().First())
			if err == nil {
				_, err = fmt.Println(proof)
			}
			return err
		},
	}
}

// readProof makes an invalid proof exit 1, as it does when verified.
func readProof(path string) (*ots.Proof, error) {
	data, err := readFile(path, ots.MaxProofSize)
	if err != nil {
		return nil, err
	}
	proof, err := ots.Parse(data)
	switch fault, failed := errors.AsType[*ots.FormatError](err); {
	case !failed:
		return proof, nil
	case fault.Fault == ots.OverLimit:
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return nil, failure{fmt.Errorf("%s: invalid: %w", path, err), exitNotVerified}
}
