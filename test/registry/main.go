// Command registry is an image registry in memory. The kind tests run it inside a node.
package main

import (
	"log"
	"net/http"
	"os"

	"github.com/google/go-containerregistry/pkg/registry"
)

func main() { log.Fatal(http.ListenAndServe(os.Args[1], registry.New())) }
