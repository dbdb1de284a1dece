package command

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/argus/argus/verifier"
	"github.com/argus/argus/verifier/certificate"
)

// extract writes sealed files under dir. It checks every path before it writes
// any, follows no link out of dir, and replaces no file.
func extract(files []certificate.SealedFile, dir string) error {
	for _, file := range files {
		if !isPlainPath(file.Path) {
			return refuse("the sealed path '%s' is not a plain path inside a folder", certificate.Excerpt(file.Path))
		}
	}
	if err := os.MkdirAll(dir, 0o750); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, file := range files {
		if err := extractFile(root, file); err != nil {
			return fmt.Errorf("%s: %w", dir, err)
		}
	}
	return nil
}

// isPlainPath also excludes .git, where a new file can make Git run a command.
func isPlainPath(path string) bool {
	_, err := filepath.Localize(path)
	return err == nil && path != "." && !strings.Contains(path, `\`) && verifier.Printable(path) == path &&
		!slices.Contains(strings.Split(strings.ToLower(path), "/"), ".git")
}

func extractFile(root *os.Root, file certificate.SealedFile) error {
	name := filepath.FromSlash(file.Path)
	if err := root.MkdirAll(filepath.Dir(name), 0o750); err != nil {
		return err
	}
	out, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if errors.Is(err, fs.ErrExist) {
		if old, err := root.ReadFile(name); err == nil && string(old) == file.Body {
			return nil
		}
		return fmt.Errorf("%s exists already, with other content", file.Path)
	} else if err != nil {
		return err
	}
	_, err = out.WriteString(file.Body)
	return errors.Join(err, out.Close())
}
