package issuer

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/argus/argus/verifier/certificate"
)

// A set is refused unless its reveal will fit what verifiers read. Beside the
// files and proofs, a reveal needs room for each result and for its history.
const (
	roomPerFile    = 512
	roomForHistory = 8 << 20
	maxSetSize     = certificate.MaxDocumentSize - roomForHistory
)

var errSetTooLarge = fmt.Errorf("the set is too large: its reveal would pass the limit of %d MiB", certificate.MaxDocumentSize>>20)

// ReadSet reads the text files under dir, in path order and without dot files.
// A file's id is the **ID** in its Metadata. In a set of tests for another
// runner, where no file has one, it is the file's name less the extension.
func ReadSet(dir string) ([]certificate.SealedFile, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	var files []certificate.SealedFile
	tree, room := root.FS(), int64(maxSetSize)
	err = fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		hidden := name != "." && strings.HasPrefix(path.Base(name), ".")
		switch {
		case err == nil && hidden && entry.IsDir():
			return fs.SkipDir
		case err != nil || hidden || entry.IsDir():
			return err
		}
		body, err := readText(tree, name, entry, &room)
		files = append(files, certificate.SealedFile{Path: name, Body: body})
		return err
	})
	slices.SortFunc(files, func(a, b certificate.SealedFile) int { return strings.Compare(a.Path, b.Path) })
	if err == nil {
		err = assignIDs(files)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", dir, err)
	}
	return files, nil
}

func readText(tree fs.FS, name string, entry fs.DirEntry, room *int64) (string, error) {
	info, err := entry.Info()
	if err != nil {
		return "", err
	}
	if !info.Mode().IsRegular() {
		return "", fmt.Errorf("%s is a link or a device, and only plain files are sealed", name)
	}
	if *room -= info.Size() + roomPerFile; *room < 0 {
		return "", errSetTooLarge
	}
	data, err := fs.ReadFile(tree, name)
	if err != nil {
		return "", err
	}
	text := string(asUTF8(data))
	if !utf8.ValidString(text) || strings.ContainsRune(text, 0) {
		return "", fmt.Errorf("%s is not UTF-8 text, nor UTF-16 with a byte-order mark", name)
	}
	return text, nil
}

func assignIDs(files []certificate.SealedFile) error {
	if len(files) == 0 {
		return errors.New("there is no file to seal")
	}
	for i, file := range files {
		files[i].ID = file.SealedID()
	}
	selfNamed := slices.ContainsFunc(files, func(f certificate.SealedFile) bool { return f.ID != "" })
	paths := map[string]string{}
	for i := range files {
		file := &files[i]
		if file.ID == "" && selfNamed {
			// A stray README would be sealed for good, and error in every run.
			return fmt.Errorf("%s has no **ID** in a Metadata section, as the others do: add one or move the file", file.Path)
		} else if file.ID == "" {
			file.ID = strings.TrimSuffix(path.Base(file.Path), path.Ext(file.Path))
		}
		if other, taken := paths[file.ID]; taken {
			return fmt.Errorf("%s and %s have the same id, %s", other, file.Path, file.ID)
		}
		paths[file.ID] = file.Path
	}
	return nil
}

// Seal freezes the files from [ReadSet] and anchors their root. Later runs use
// the frozen copy. Sealing the same files again only finishes the anchoring.
// A file that holds a chain's key, or a URL that may hold an API key, is refused.
func (f *Folder) Seal(ctx context.Context, id string, files []certificate.SealedFile) (*Status, error) {
	tree := certificate.NewTree(files)
	if tree == nil {
		return nil, errors.New("there is no file to seal")
	}
	if revealSize(files) > maxSetSize {
		return nil, errSetTooLarge
	}
	return f.step(id, func(c *certification) error {
		set := certificate.Set{
			HoldoutRoot: tree.Root().String(), CriteriaHash: c.Commitment.CriteriaHash,
			SetHash: certificate.SetHash(files), ScenarioCount: int64(len(files)),
		}
		if c.Set != nil && *c.Set != set {
			return fmt.Errorf("seal is refused: %s is sealed already, with other files; start a new commitment for these", c.id())
		}
		if c.Set == nil {
			if err := c.refuseSecrets(files); err != nil {
				return err
			}
			sum, err := c.keep(SetRecord, files)
			if err != nil {
				return err
			}
			if err := c.update(func() { c.Set, c.FilesSHA256 = &set, sum; c.add(SetRecord, "", set.Payload()) }); err != nil {
				return err
			}
		}
		return c.deliver(ctx)
	})
}

// refuseSecrets catches a signing key or a chains.json that lies among the tests.
func (s *state) refuseSecrets(files []certificate.SealedFile) error {
	for _, name := range slices.Sorted(maps.Keys(s.Chains)) {
		secrets, err := s.Chains[name].secrets()
		if err != nil {
			return fmt.Errorf("chain %s: %w", name, err)
		}
		for _, file := range files {
			body := strings.ToLower(file.Body)
			if slices.ContainsFunc(secrets, func(secret string) bool { return strings.Contains(body, secret) }) {
				return fmt.Errorf("seal is refused: %s holds the signing key or the full URL of chain %s, which a reveal would publish", file.Path, name)
			}
		}
	}
	return nil
}

func revealSize(files []certificate.SealedFile) int {
	size := len(certificate.MarshalIndent(certificate.Reveal{SealedFiles: files, Proofs: proofsOf(files)}))
	for _, file := range files {
		size += roomPerFile + 2*len(file.ID)
	}
	return size
}

func proofsOf(files []certificate.SealedFile) []certificate.FileProof {
	tree, proofs := certificate.NewTree(files), make([]certificate.FileProof, len(files))
	for i, file := range files {
		proofs[i] = certificate.FileProof{Path: file.Path, Proof: tree.Proof(i)}
	}
	return proofs
}

func (c *certification) sealedFiles() (files []certificate.SealedFile, err error) {
	err = c.kept(SetRecord, c.FilesSHA256, &files)
	return files, err
}
