//go:build ignore

// Generate writes icon.png, which packaging needs as a file.
package main

import (
	"log"
	"os"

	"gateway/assets"
)

func main() {
	if err := os.WriteFile("icon.png", assets.AppIcon(1024), 0o644); err != nil {
		log.Fatal(err)
	}
}
