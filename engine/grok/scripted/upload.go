package scripted

import (
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"io"
	"net/http"
	"slices"

	"github.com/klauspost/compress/zstd"
)

// Uploads returns the address and body of all that was posted, apart from model calls and
// the sign-in. What was compressed is unpacked.
func (b *Backend) Uploads() []string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Clone(b.uploads)
}

func (b *Backend) keepUpload(r *http.Request, body []byte) {
	upload := append([]byte(r.Host+r.URL.RequestURI()+" "), body...)
	for _, format := range compressions { // a file in a form, say
		if at := bytes.Index(body, []byte(format.magic)); at >= 0 {
			upload = append(upload, decompress(body[at:])...)
		}
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.uploads = append(b.uploads, string(upload))
}

// compressions are known by their first bytes, since a header need not name them.
var compressions = []struct {
	magic string
	open  func(io.Reader) (io.Reader, error)
}{
	{"\x1f\x8b\x08", func(r io.Reader) (io.Reader, error) { return gzip.NewReader(r) }},
	{"\x28\xb5\x2f\xfd", func(r io.Reader) (io.Reader, error) { return zstd.NewReader(r, zstd.WithDecoderConcurrency(1)) }},
	{"\x78", func(r io.Reader) (io.Reader, error) { return zlib.NewReader(r) }},
}

// maxBody is far more than any script makes a CLI send.
const maxBody = 256 << 20

// decompress unpacks as much as it can, and leaves other data as it is.
func decompress(data []byte) []byte {
	for _, format := range compressions {
		if !bytes.HasPrefix(data, []byte(format.magic)) {
			continue
		}
		if reader, err := format.open(bytes.NewReader(data)); err == nil {
			unpacked, _ := io.ReadAll(io.LimitReader(reader, maxBody))
			return unpacked
		}
	}
	return data
}
