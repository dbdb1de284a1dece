package main

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"text/template"
)

// A page is built from main.ts and page.html in one folder of src.
type page struct {
	Source      string
	Hosted      bool // it is part of the site, and may link to other pages
	readsChains bool // it may connect to endpoints that its user names
	outputs     []string
}

// A packedModule is argus.wasm as the pages carry it.
type packedModule struct {
	GzipBase64 string
	SHA256     string // of the module itself, as SHA256SUMS lists it
}

func packModule(path string) (packedModule, error) {
	wasm, err := os.ReadFile(path)
	if err != nil {
		return packedModule{}, err
	}
	if !bytes.HasPrefix(wasm, []byte("\x00asm")) {
		return packedModule{}, fmt.Errorf("%s is not a WebAssembly module", path)
	}
	var compressed bytes.Buffer
	compressor := gzip.NewWriter(&compressed)
	if _, err := compressor.Write(wasm); err != nil {
		return packedModule{}, err
	}
	if err := compressor.Close(); err != nil {
		return packedModule{}, err
	}
	sum := sha256.Sum256(wasm)
	return packedModule{base64.StdEncoding.EncodeToString(compressed.Bytes()), hex.EncodeToString(sum[:])}, nil
}

func (p page) render(module packedModule) ([]byte, error) {
	script, style, err := bundle(filepath.Join("src", p.Source, "main.ts"), p.Hosted)
	if err != nil {
		return nil, err
	}
	// Not html/template: the policy's hashes need the script and styles byte for byte.
	layout, err := template.ParseFiles("src/ui/layout.html", filepath.Join("src", p.Source, "page.html"))
	if err != nil {
		return nil, err
	}
	var html bytes.Buffer
	err = layout.Execute(&html, struct {
		page
		Policy, Script, Style string
		Module                packedModule
	}{p, p.policy(script, style), script, style, module})
	return html.Bytes(), err
}

// policy returns a Content-Security-Policy that admits this script and these styles alone.
func (p page) policy(script, style string) string {
	directives := []string{
		"default-src 'none'",
		"form-action 'none'",
		"base-uri 'none'",
		"script-src " + hashSource(script) + " 'wasm-unsafe-eval'",
		"style-src " + hashSource(style),
		"worker-src blob:",
		"img-src data:",
	}
	if p.readsChains {
		directives = append(directives, "connect-src https: http:")
	}
	return strings.Join(directives, "; ")
}

func hashSource(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}
