package anvil

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
)

// install returns the path of the native program. The package's Node launcher
// is bypassed, since killing it would leave anvil running.
func install(root string) (string, error) {
	tools := filepath.Join(root, ".tools")
	platform, name := runtime.GOOS, "anvil"
	if platform == "windows" {
		platform, name = "win32", "anvil.exe"
	}
	program := filepath.Join(tools, "node_modules", "@foundry-rs", "anvil-"+platform+"-"+runtime.GOARCH, "bin", name)
	if _, err := os.Stat(program); err == nil {
		return program, nil
	}

	// Test packages run side by side, so each installs apart and the first to
	// finish moves its copy into place.
	scratch, err := os.MkdirTemp(tools, "install-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(scratch)
	for _, manifest := range []string{".npmrc", "package.json", "package-lock.json"} {
		if err := os.Link(filepath.Join(tools, manifest), filepath.Join(scratch, manifest)); err != nil {
			return "", err
		}
	}
	if output, err := exec.Command("npm", "ci", "--prefix", scratch).CombinedOutput(); err != nil {
		return "", fmt.Errorf("installing anvil with npm: %w\n%s", err, output)
	}
	moved := os.Rename(filepath.Join(scratch, "node_modules"), filepath.Join(tools, "node_modules"))
	if _, err := os.Stat(program); err != nil && moved != nil {
		return "", fmt.Errorf("run `npm ci --prefix .tools`: %w", moved)
	}
	return program, nil
}
