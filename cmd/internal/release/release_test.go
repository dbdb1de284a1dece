//go:build release

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/argus/argus/testdata/testenv"
	"github.com/argus/argus/verifier"
)

// mainJob is what a new user does first, with the commands under $RUN and $BIN.
const mainJob = `
$RUN $BIN/argus verify $SAMPLES/ledger/signed.jsonl --public-key $SAMPLES/ledger/signed.pub --require signed
$RUN $BIN/argus verify $SAMPLES/certificate/{certificate,evidence}.json --trusted-blocks $SAMPLES/certificate/trusted-blocks.txt
$RUN $BIN/argus-verify $SAMPLES/ledger/audit.jsonl
code=0; $RUN $BIN/argus verify $SAMPLES/ledger/edited.jsonl > report || code=$?
test $code = 1
grep 'event 7' report
`

const importer = `package main

import (
	"context"
	"fmt"
	"os"

	"github.com/argus/argus/verifier"
)

func main() {
	report, err := verifier.Verify(context.Background(), &verifier.Request{Kind: verifier.KindLedger}, verifier.Host{}, os.Stdin)
	if err != nil {
		panic(err)
	}
	fmt.Println(report.Outcome)
}
`

// TestRelease takes the last commit as its users would. It needs Linux on amd64 with git, npm,
// unzip and qemu-aarch64, and builds every platform twice, so CI leaves it out:
//
//	go test -tags release -timeout 1h ./cmd/internal/release
func TestRelease(t *testing.T) {
	work := t.TempDir()
	env := append(os.Environ(), "WORK="+work, "REPOSITORY=file://"+testenv.Root(t), "STEM=argus-"+verifier.Version,
		"RELEASE="+filepath.Join(work, "first", "dist", "release"), "SAMPLES="+filepath.Join(work, "first", "testdata"), "IMPORTER="+importer)
	step := func(name, script string) bool {
		return t.Run(name, func(t *testing.T) {
			shell := exec.Command("bash", "-eux", "-o", "pipefail", "-c", script)
			shell.Dir, shell.Env = t.TempDir(), env
			if output, err := shell.CombinedOutput(); err != nil {
				t.Fatalf("%v\n%s", err, output)
			}
		})
	}
	if !step("build", `git clone -q $REPOSITORY $WORK/first; make -C $WORK/first dist; cd $RELEASE; sha256sum --check --strict SHA256SUMS`) {
		return
	}
	step("the same bytes from another folder, build cache, umask and time zone", `
		umask 077; git clone -q $REPOSITORY 'sécond copy'
		GOCACHE=$PWD/cache TZ=Asia/Tokyo make -C 'sécond copy' dist
		diff $RELEASE/SHA256SUMS 'sécond copy/dist/release/SHA256SUMS'`)
	for arch, emulator := range map[string]string{"amd64": "", "arm64": "qemu-aarch64"} {
		step("unpacked for "+arch, strings.NewReplacer("ARCH", arch, "EMULATOR", emulator).Replace(`
			tar -xzf $RELEASE/$STEM-linux-ARCH.tar.gz; RUN=EMULATOR BIN=$STEM-linux-ARCH; SAMPLES=$BIN/testdata
			$RUN $BIN/argus verify $SAMPLES/ledger/audit.jsonl --wasm $BIN/argus.wasm`)+mainJob)
	}
	step("the other archives", `
		for arch in amd64 arm64; do
			unzip -q $RELEASE/$STEM-windows-$arch.zip; go version -m $STEM-windows-$arch/argus.exe | grep GOARCH=$arch
			tar -xzf $RELEASE/$STEM-darwin-$arch.tar.gz; go version -m $STEM-darwin-$arch/argus-verify | grep GOOS=darwin
		done
		unzip -q $RELEASE/$STEM-site.zip; cmp $STEM-site/verifier.html $RELEASE/verifier.html
		grep 'GNU LESSER GENERAL PUBLIC LICENSE' $STEM-site/THIRD-PARTY-NOTICES.txt`)
	step("go install", `git clone -q $REPOSITORY clone; RUN= BIN=$PWD/bin; GOBIN=$BIN go -C clone install ./cmd/...
		test "$(ls bin | xargs)" = 'argus argus-verify'`+mainJob)
	step("a module that imports the library", `
		go mod init example.com/auditor; echo "$IMPORTER" > main.go
		go mod edit -replace github.com/argus/argus=$WORK/first; go mod tidy
		test $(go run . < $SAMPLES/ledger/audit.jsonl) = verified
		test $(go run . < $SAMPLES/ledger/edited.jsonl) = mismatch`)
	step("the npm package", `
		npm init --yes; npm install --offline $RELEASE/*.tgz
		cmp node_modules/*/dist/argus.wasm $RELEASE/argus.wasm
		cmp node_modules/*/dist/THIRD-PARTY-NOTICES.txt $RELEASE/THIRD-PARTY-NOTICES.txt
		cp $WORK/first/wasm/examples/node/verify.mjs .; node verify.mjs $SAMPLES/ledger/audit.jsonl`)
}
