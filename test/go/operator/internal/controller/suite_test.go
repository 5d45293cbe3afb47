package controller

import (
	"path/filepath"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func widget(version string, spec map[string]any) *unstructured.Unstructured {
	return &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": "example.com/" + version,
		"kind":       "Widget",
		"metadata":   map[string]any{"name": "w", "namespace": "default"},
		"spec":       spec,
	}}
}

// startConversion is the manual's, which envtest.test.ts writes beside this file.
func TestAnOldClientKeepsWhatItCannotSee(t *testing.T) {
	env := &envtest.Environment{CRDDirectoryPaths: []string{filepath.Join("..", "..", "config", "crd", "bases")}}
	config, err := env.Start()
	must(t, err)
	t.Cleanup(func() { must(t, env.Stop()) })
	stop, err := startConversion(env, filepath.Join("..", "..", "conversion"))
	must(t, err)
	t.Cleanup(stop)
	k8s, err := client.New(config, client.Options{})
	must(t, err)

	created := widget("v2", map[string]any{"target": map[string]any{"host": "a"}, "retries": int64(3)})
	must(t, k8s.Create(t.Context(), created))
	// This update has none of our annotations, so only admission can keep the hidden field.
	old := widget("v1", map[string]any{"target": []any{map[string]any{"host": "b"}}})
	old.SetResourceVersion(created.GetResourceVersion())
	must(t, k8s.Update(t.Context(), old))

	read := widget("v2", nil)
	must(t, k8s.Get(t.Context(), client.ObjectKeyFromObject(created), read))
	host, _, _ := unstructured.NestedString(read.Object, "spec", "target", "host")
	retries, _, _ := unstructured.NestedInt64(read.Object, "spec", "retries")
	if host != "b" || retries != 3 {
		t.Fatalf("v2 reads %v", read.Object["spec"])
	}
}
