// Icon turns the PNG on its standard input into a package's icon, on any system:
// "icon icns" for macOS, and "icon png" for a Linux icon theme.
package main

import (
	"bytes"
	"encoding/binary"
	"image"
	"image/png"
	"log"
	"os"
	"slices"

	"golang.org/x/image/draw"
)

// themeSize is the largest that the hicolor theme has a folder for.
const themeSize = 512

// The kinds icp4 and icp5 are left out because Finder scrambles a PNG in them.
var icnsKinds = []struct {
	kind   string
	pixels int
}{
	{"ic07", 128}, {"ic08", 256}, {"ic09", 512},
	{"ic11", 32}, {"ic12", 64}, {"ic13", 256}, {"ic14", 512}, {"ic10", 1024}, // for Retina screens
}

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 || os.Args[1] != "icns" && os.Args[1] != "png" {
		log.Fatal("usage: icon icns|png <icon.png")
	}
	source, err := png.Decode(os.Stdin)
	if err != nil {
		log.Fatal(err)
	}
	if os.Args[1] == "icns" {
		_, err = os.Stdout.Write(icns(source))
	} else {
		_, err = os.Stdout.Write(scaled(source, themeSize))
	}
	if err != nil {
		log.Fatal(err)
	}
}

func icns(source image.Image) []byte {
	var images []byte
	for _, k := range icnsKinds {
		images = append(images, chunk(k.kind, scaled(source, k.pixels))...)
	}
	return chunk("icns", images)
}

// chunk puts a kind and a length before the data. The length counts all three.
func chunk(kind string, data []byte) []byte {
	length := uint32(8 + len(data)) //nolint:gosec // an icon is far below 4 GB
	return slices.Concat([]byte(kind), binary.BigEndian.AppendUint32(nil, length), data)
}

func scaled(source image.Image, pixels int) []byte {
	result := image.NewRGBA(image.Rect(0, 0, pixels, pixels))
	draw.CatmullRom.Scale(result, result.Rect, source, source.Bounds(), draw.Src, nil)
	var encoded bytes.Buffer
	_ = png.Encode(&encoded, result) // a buffer cannot fail
	return encoded.Bytes()
}
