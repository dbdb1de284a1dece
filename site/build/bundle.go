package main

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/evanw/esbuild/pkg/api"
)

// The first releases with all of WebAssembly SIMD, DecompressionStream and :has().
var browsers = []api.Engine{
	{Name: api.EngineChrome, Version: "111"},
	{Name: api.EngineFirefox, Version: "121"},
	{Name: api.EngineSafari, Version: "16.4"},
}

// bundle returns the script and styles that entry imports. They are not
// minified, so that an auditor can read the page they were sent.
func bundle(entry string, hosted bool) (script, style string, err error) {
	bundleWorker := func(path string) (string, error) {
		source, _, err := bundle(path, hosted)
		return source, err
	}
	readFile := func(path string) (string, error) {
		content, err := os.ReadFile(path)
		return string(content), err
	}
	result := api.Build(api.BuildOptions{
		EntryPoints: []string{entry},
		Outdir:      "unwritten",
		Bundle:      true,
		Format:      api.FormatIIFE,
		Engines:     browsers,
		Define:      map[string]string{"HOSTED": strconv.FormatBool(hosted)},
		Plugins: []api.Plugin{
			importPrefix("worker", api.LoaderText, bundleWorker),
			importPrefix("bytes", api.LoaderBinary, readFile),
		},
	})
	if problems := slices.Concat(result.Errors, result.Warnings); len(problems) > 0 {
		return "", "", errors.New(strings.Join(api.FormatMessages(problems, api.FormatMessagesOptions{}), ""))
	}
	for _, file := range result.OutputFiles {
		if filepath.Ext(file.Path) == ".css" {
			style = string(file.Contents)
		} else {
			script = string(file.Contents)
		}
	}
	return script, style, nil
}

// importPrefix makes `import value from "prefix:./path"` yield load(path).
func importPrefix(prefix string, loader api.Loader, load func(path string) (string, error)) api.Plugin {
	resolve := func(args api.OnResolveArgs) (api.OnResolveResult, error) {
		here, err := os.Getwd()
		if err != nil {
			return api.OnResolveResult{}, err
		}
		// The path appears in the bundle, which must not depend on where it was built.
		path, err := filepath.Rel(here, filepath.Join(args.ResolveDir, strings.TrimPrefix(args.Path, prefix+":")))
		return api.OnResolveResult{Path: filepath.ToSlash(path), Namespace: prefix}, err
	}
	return api.Plugin{Name: prefix, Setup: func(build api.PluginBuild) {
		build.OnResolve(api.OnResolveOptions{Filter: "^" + prefix + ":"}, resolve)
		build.OnLoad(api.OnLoadOptions{Filter: ".", Namespace: prefix}, func(args api.OnLoadArgs) (api.OnLoadResult, error) {
			contents, err := load(args.Path)
			return api.OnLoadResult{Contents: &contents, Loader: loader}, err
		})
	}}
}
