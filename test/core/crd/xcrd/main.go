// Prints the CRDs that Crossplane's own package derives from the XRDs on standard input, one on each line:
//
//	go run . <xrds.yaml >crds.jsonl
package main

import (
	"cmp"
	"encoding/json"
	"io"
	"log"
	"os"

	"github.com/crossplane/crossplane-runtime/v2/pkg/xcrd"
	v1 "github.com/crossplane/crossplane/apis/v2/apiextensions/v1"
	core "github.com/crossplane/crossplane/apis/v2/core/v2"
	"k8s.io/apimachinery/pkg/util/yaml"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

// Descriptions and printer columns play no part in a conversion.
func withoutProse(value any) any {
	switch node := value.(type) {
	case map[string]any:
		if _, text := node["description"].(string); text {
			delete(node, "description")
		}
		delete(node, "additionalPrinterColumns")
		for _, child := range node {
			withoutProse(child)
		}
	case []any:
		for _, item := range node {
			withoutProse(item)
		}
	}
	return value
}

func show(crd any) {
	var plain any
	must(0, json.Unmarshal(must(json.Marshal(crd)), &plain))
	must(0, json.NewEncoder(os.Stdout).Encode(withoutProse(plain)))
}

func main() {
	documents := yaml.NewYAMLOrJSONDecoder(os.Stdin, 4096)
	for {
		var xrd v1.CompositeResourceDefinition
		err := documents.Decode(&xrd)
		if err == io.EOF {
			return
		}
		must(0, err)
		// The defaults that an API server gives an XRD before Crossplane reads it.
		if xrd.APIVersion == "apiextensions.crossplane.io/v2" {
			xrd.Spec.Scope = cmp.Or(xrd.Spec.Scope, new(v1.CompositeResourceScopeNamespaced))
		}
		xrd.Spec.DefaultCompositionUpdatePolicy = cmp.Or(xrd.Spec.DefaultCompositionUpdatePolicy, new(core.UpdateAutomatic))
		xrd.Spec.DefaultCompositeDeletePolicy = cmp.Or(xrd.Spec.DefaultCompositeDeletePolicy, new(core.CompositeDeleteBackground))
		show(must(xcrd.ForCompositeResource(&xrd)))
		if xrd.OffersClaim() {
			show(must(xcrd.ForCompositeResourceClaim(&xrd)))
		}
	}
}
