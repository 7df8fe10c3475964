package verdict

import (
	_ "embed"
	"sync"

	"go.yaml.in/yaml/v3"
)

// Bands is the number of equal bands into which scores fall.
const Bands = 4

// incompleteConfidence stands for a scan that left code unread, of which no rate can be measured.
const incompleteConfidence = 0.3

//go:embed confidence.yaml
var confidenceFile []byte

var confidences = sync.OnceValue(func() (rates [Bands]float64) {
	if err := yaml.Unmarshal(confidenceFile, &rates); err != nil {
		panic("confidence.yaml: " + err.Error())
	}
	return rates
})

// BandOf returns the band of a score, from 0.
func BandOf(score float64) int { return min(int(score*Bands), Bands-1) }

// confidenceAt returns how often the corpus's packages with a like score were judged rightly.
func confidenceAt(malware float64) float64 { return confidences()[BandOf(malware)] }
