package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"
)

func (in invocation) path(file string) string { return filepath.Join(in.store, in.name, file) }

// load reads the cluster's entry, in the file NAME/config.
func (in invocation) load() (cluster metav1.PartialObjectMetadata, err error) {
	text, err := os.ReadFile(in.path("config"))
	if errors.Is(err, fs.ErrNotExist) {
		return cluster, fmt.Errorf("error reading cluster configuration: Cluster.kops.k8s.io %q not found", in.name)
	} else if err != nil {
		return cluster, err
	}
	return cluster, json.Unmarshal(text, &cluster)
}

func get(in invocation) error {
	if err := in.fault(); err != nil {
		return err
	}
	entries, err := os.ReadDir(in.store)
	if err != nil {
		return err
	}
	var clusters []metav1.PartialObjectMetadata
	for _, entry := range entries {
		if cluster, err := (invocation{store: in.store, name: entry.Name()}).load(); err == nil {
			clusters = append(clusters, cluster)
		}
	}
	if len(clusters) == 0 {
		return errors.New("no clusters found")
	}
	return json.NewEncoder(os.Stdout).Encode(clusters)
}

// create fails only after it has written the entry, as the real one does when its preview fails.
func create(in invocation) error {
	cluster := metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{Name: in.name}}
	for _, set := range in.sets {
		if annotation, is := strings.CutPrefix(set, "metadata.annotations="); is {
			key, value, _ := strings.Cut(annotation, "=")
			metav1.SetMetaDataAnnotation(&cluster.ObjectMeta, key, value)
		}
	}
	text, err := json.Marshal(cluster)
	if err != nil {
		return err
	}
	if err := os.Mkdir(in.path(""), 0o700); err != nil {
		return fmt.Errorf("cluster %q already exists: %w", in.name, err)
	}
	if err := os.WriteFile(in.path("config"), text, 0o600); err != nil {
		return err
	}
	return in.fault()
}

func remove(in invocation) error {
	if !in.yes {
		fmt.Println("Must specify --yes to delete cluster")
		return nil
	}
	if err := in.fault(); err != nil {
		return err
	}
	if err := in.stopServer(); err != nil {
		return err
	}
	if err := os.RemoveAll(in.path("")); err != nil {
		return err
	}
	fmt.Printf("Deleted cluster: %q\n", in.name)

	// The real one rewrites the default kubeconfig too, which a test must be able to notice.
	path := clientcmd.NewDefaultPathOptions().GetDefaultFilename()
	config, err := clientcmd.LoadFromFile(path)
	if err != nil {
		return nil
	}
	delete(config.Contexts, in.name)
	return clientcmd.WriteToFile(*config, path)
}
