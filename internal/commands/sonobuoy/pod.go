package sonobuoy

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

const (
	// subcommand tells the plugin's container from the worker's and from sidecars.
	subcommand    = "sonobuoy"
	answerTimeout = 30 * time.Second
)

// Pod is the one that the plugin runs in.
type Pod struct {
	Namespace, Name string
	// Account is its ServiceAccount's way to the API server.
	Account *rest.Config
}

// ThisPod reads what the kubelet has given this process.
func ThisPod() (Pod, error) {
	account, err := rest.InClusterConfig()
	if err != nil {
		return Pod{}, fmt.Errorf("the plugin needs a pod with a ServiceAccount's token: %w", err)
	}
	namespace, err := os.ReadFile(filepath.Join(filepath.Dir(account.BearerTokenFile), corev1.ServiceAccountNamespaceKey))
	if err != nil {
		return Pod{}, err
	}
	name, err := os.Hostname()
	return Pod{Namespace: strings.TrimSpace(string(namespace)), Name: name, Account: account}, err
}

// Image returns that of the plugin's container, which no variable can tell.
func (p Pod) Image(ctx context.Context) (string, error) {
	client, err := corev1client.NewForConfig(p.Account)
	if err != nil {
		return "", err
	}
	ctx, cancel := context.WithTimeout(ctx, answerTimeout)
	defer cancel()
	pod, err := client.Pods(p.Namespace).Get(ctx, p.Name, metav1.GetOptions{})
	if err != nil {
		return "", err
	}
	for _, container := range pod.Spec.Containers {
		if slices.Contains(slices.Concat(container.Command, container.Args), subcommand) {
			return container.Image, nil
		}
	}
	return "", errors.New("no container of the pod " + p.Name + " has the argument " + subcommand)
}

// WriteKubeconfig names the token's file and copies no token, since the kubelet replaces it during a long run.
func (p Pod) WriteKubeconfig(path string) error {
	const name = "sonobuoy"
	return clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{name: {Server: p.Account.Host, CertificateAuthority: p.Account.CAFile}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{name: {TokenFile: p.Account.BearerTokenFile}},
		Contexts:       map[string]*clientcmdapi.Context{name: {Cluster: name, AuthInfo: name}},
		CurrentContext: name,
	}, path)
}
