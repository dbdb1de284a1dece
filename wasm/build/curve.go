//go:build tools

package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// withoutCurveTable is the build tag with which the package of secp256k1 does not use its table of multiples.
const withoutCurveTable = "tinygo"

// blankCurveTable overwrites that table, which the linker keeps all the same. It is 0.6 MB that no compression shrinks.
func blankCurveTable(module []byte) error {
	folder, err := exec.Command("go", "list", "-f", "{{.Dir}}", "github.com/decred/dcrd/dcrec/secp256k1/v4").Output()
	if err != nil {
		return fmt.Errorf("finding the package of secp256k1: %w", err)
	}
	source, err := os.ReadFile(filepath.Join(string(bytes.TrimSpace(folder)), "compressedbytepoints.go"))
	if err != nil {
		return err
	}
	_, table, _ := bytes.Cut(source, []byte(`compressedBytePoints = "`))
	table, _, _ = bytes.Cut(table, []byte(`"`))
	at := bytes.Index(module, table)
	if at <= 0 {
		return errors.New("the table of secp256k1 is not in the module")
	}
	clear(module[at:][:len(table)])
	return nil
}
