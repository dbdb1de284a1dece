//go:build tools

// Command shop serves the sample service at the address in ../argus-config.yaml.
package main

import (
	"log"
	"net/http"
	"time"

	"github.com/argus/argus/testdata/testenv/shop"
)

func main() {
	server := http.Server{Addr: "127.0.0.1:8080", Handler: shop.New(false), ReadHeaderTimeout: time.Minute}
	log.Fatal(server.ListenAndServe())
}
