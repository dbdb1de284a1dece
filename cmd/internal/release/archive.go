//go:build tools

package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"io/fs"
	"maps"
	"os"
	"slices"
	"time"
)

// fixedTime dates every archived file. It is within the range of both formats in any time zone.
var fixedTime = time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC)

// files maps slash-separated names to content.
type files map[string]file

type file struct {
	content    []byte
	executable bool
}

func (f file) mode() fs.FileMode {
	if f.executable {
		return 0o755
	}
	return 0o644
}

// add reads the named files and folders under root, and keeps nothing of their times or modes.
func (all files) add(root string, names ...string) error {
	folder := os.DirFS(root)
	for _, name := range names {
		err := fs.WalkDir(folder, name, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			content, err := fs.ReadFile(folder, path)
			all[path] = file{content: content}
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// addTarball adds a .tar.gz that unpacks to folder.
func (all files) addTarball(tarball, folder string, content files) error {
	var packed bytes.Buffer
	compressor := gzip.NewWriter(&packed)
	archive := tar.NewWriter(compressor)
	for _, name := range slices.Sorted(maps.Keys(content)) {
		f := content[name]
		if err := archive.WriteHeader(&tar.Header{Name: folder + "/" + name, Size: int64(len(f.content)), Mode: int64(f.mode()), ModTime: fixedTime}); err != nil {
			return err
		}
		if _, err := archive.Write(f.content); err != nil {
			return err
		}
	}
	err := errors.Join(archive.Close(), compressor.Close())
	all[tarball] = file{content: packed.Bytes()}
	return err
}

// addZip adds FOLDER.zip, which unpacks to that folder.
func (all files) addZip(folder string, content files) error {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for _, name := range slices.Sorted(maps.Keys(content)) {
		header := &zip.FileHeader{Name: folder + "/" + name, Method: zip.Deflate, Modified: fixedTime}
		header.SetMode(content[name].mode())
		entry, err := archive.CreateHeader(header)
		if err != nil {
			return err
		}
		if _, err := entry.Write(content[name].content); err != nil {
			return err
		}
	}
	err := archive.Close()
	all[folder+".zip"] = file{content: packed.Bytes()}
	return err
}
