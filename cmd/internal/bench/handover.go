//go:build tools

package main

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/argus/argus/ledger"
	"github.com/argus/argus/testdata/madeup"
	"github.com/argus/argus/testdata/workload"
)

// A handover is a ledger as `record` and `seal --rotate` leave it, signed, over so many days.
type handover struct{ days, eventsADay int }

// handovers are a small one, the usual one and ten times that.
var handovers = [...]handover{{2, 50}, {30, 1000}, {300, 1000}}

var (
	deskSeed = strings.Repeat("\x07", 32)
	deskKey  = must(ledger.NewPrivateKey([]byte(deskSeed)))
)

// handover returns the path of the folder. Beside it lies the same as a zip.
func (b *bench) handover(size handover) string {
	name := fmt.Sprintf("desk-%d-days", size.days)
	dir := must(filepath.Abs(filepath.Join(b.data, name)))
	b.file(name+".zip", func(w io.Writer) error {
		check(os.RemoveAll(dir))
		check(os.MkdirAll(dir, 0o750))
		for day := range size.days {
			b.recordDay(dir, day, size.eventsADay)
		}
		archive := zip.NewWriter(w)
		return errors.Join(archive.AddFS(os.DirFS(dir)), archive.Close())
	})
	return dir
}

func (b *bench) recordDay(dir string, day, events int) {
	key, path := b.textFile("desk.key", deskSeed), filepath.Join(dir, "desk.jsonl")
	check(os.Chmod(key, 0o600))
	recording := command(b.built("argus"), "record", path, "--key", key, "--type-from", "event")
	recording.stdin = b.deskDay(day%30, events)
	recording.run()
	b.argusLedger("seal", path, "--key", key, "--rotate", "--no-timestamp").run()
}

func (b *bench) deskDay(day, values int) string {
	return b.file(fmt.Sprintf("desk-%d-%d.input", day, values), func(w io.Writer) error { return workload.WriteDeskDay(w, day, values) })
}

// stampedFolder returns a real proof with its file, beside a real run of 2,032 headers that is repeated.
func (b *bench) stampedFolder(repeats int) string {
	vector := func(name string) []byte {
		return must(os.ReadFile(existing(filepath.Join("..", "shared", "vectors", "ots"), name)))
	}
	return b.folder(fmt.Sprint("stamped-", repeats), func() madeup.Folder {
		return madeup.Folder{
			"paper.pdf": vector("proofs/manubot-2024.pdf"), "paper.pdf.ots": vector("proofs/manubot-2024.pdf.ots"),
			"bitcoin.headers": bytes.Repeat(vector("bitcoin/headers-824544-826575.bin"), repeats),
		}
	})
}
