package llm

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"
)

const (
	keptSamples    = 9
	shortestSample = 100 * time.Millisecond
	fewestRead     = 64 // tokens
	fewestWritten  = 8
	// No hardware reads this many times faster than it writes: such a sample is a
	// prompt that an earlier run left in the server's cache.
	cachedRatio = 150
)

// rates are a model's latest measured speeds, in tokens a second, kept between runs.
type rates struct {
	Read  []float64 `json:"read"`
	Write []float64 `json:"write"`

	mu         sync.Mutex
	path       string
	lastPrompt string
}

// loadRates and save ignore errors: without the file, speeds are measured afresh.
func loadRates(host, model string) *rates {
	r := &rates{}
	if dir, err := os.UserCacheDir(); err == nil {
		r.path = filepath.Join(dir, "darn", "speeds", fmt.Sprintf("%.8x.json", sha256.Sum256([]byte(host+" "+model))))
		if saved, err := os.ReadFile(r.path); err == nil && json.Unmarshal(saved, r) != nil {
			r.Read, r.Write = nil, nil
		}
	}
	return r
}

func (r *rates) save() {
	if saved, err := json.Marshal(r); err == nil && r.path != "" && os.MkdirAll(filepath.Dir(r.path), 0o700) == nil {
		_ = os.WriteFile(r.path, saved, 0o600)
	}
}

func (r *rates) current() (read, write float64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return lowMedian(r.Read), lowMedian(r.Write)
}

// observe learns from a reply, by the server's clock if it gave one.
func (r *rates) observe(c call, out *stream, usage Usage) {
	if usage.FirstToken == 0 {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	shared := 0
	for shared < min(len(c.prompt), len(r.lastPrompt)) && c.prompt[shared] == r.lastPrompt[shared] {
		shared++
	}
	r.lastPrompt = c.prompt
	fresh := cmp.Or(out.freshTokens, usage.PromptTokens*(len(c.prompt)-shared)/max(len(c.prompt), 1))

	write := rate(usage.CompletionTokens, fewestWritten, cmp.Or(out.writeTime, usage.Duration-usage.FirstToken))
	read := rate(fresh, fewestRead, cmp.Or(out.readTime, usage.FirstToken))
	if read > cachedRatio*cmp.Or(write, lowMedian(r.Write), read) {
		read = 0
	}
	if read > 0 || write > 0 {
		r.Read, r.Write = keep(r.Read, read), keep(r.Write, write)
		r.save()
	}
}

// rate is 0 for a sample too small to tell.
func rate(count, fewest int, took time.Duration) float64 {
	if count < fewest || took < shortestSample {
		return 0
	}
	return float64(count) / took.Seconds()
}

func keep(samples []float64, sample float64) []float64 {
	if sample > 0 {
		samples = append(samples, sample)
	}
	return samples[max(0, len(samples)-keptSamples):]
}

func lowMedian(samples []float64) float64 {
	if len(samples) == 0 {
		return 0
	}
	return slices.Sorted(slices.Values(samples))[(len(samples)-1)/2]
}
